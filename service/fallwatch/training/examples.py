"""Feature rows with their truth, extracted in parallel and cached."""

import hashlib
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from joblib import Memory
from numpy.random import Generator as Random
from numpy.typing import NDArray

from fallwatch.capture.drawn.stories import Story
from fallwatch.classifiers.methods import MpmParameters, Parameters
from fallwatch.detection.observation import Region
from fallwatch.detection.observers import observer_for
from fallwatch.training.labelling import UNKNOWN, Truth
from fallwatch.training.manifest import Clip, Label
from fallwatch.training.parallel import in_parallel
from fallwatch.training.recipe import Recipe
from fallwatch.training.takes import Take, drawn_take, plain_take, recorded_takes

UNTAUGHT = -1
_CACHE_LIMIT = "4G"
_KEPT_IF_IT_CAME_DOWN, _KEPT_OTHERWISE = 0.6, 0.15  # of the rows that are no fall, which are many and alike


@dataclass(frozen=True)
class Examples:
    site: str | None  # None for a drawn scene
    features: NDArray[np.float32]
    truth: NDArray[np.int8]  # a column for each field of Truth: 1, 0 or UNTAUGHT


def extract(clips: Sequence[Clip], recipe: Recipe, cache: Path | None, jobs: int | None) -> list[Examples]:
    """`floor` clips are left out: they do not say when the person is down."""
    memory, code = Memory(cache, verbose=0), _code_digest()
    recorded, drawn = memory.cache(_recorded), memory.cache(_drawn)
    tasks = [
        partial(recorded, clip, recipe.parameters, recipe.variations, recipe.seed, (code, _file_state(clip.path)))
        for clip in clips
        if clip.label is not Label.FLOOR
    ]
    if not isinstance(recipe.parameters, MpmParameters):
        stories = [(story, number) for story in Story for number in range(recipe.drawn)]
        tasks += [partial(drawn, story, number, recipe.parameters, recipe.seed, code) for story, number in stories]
    examples = in_parallel("Extracting features", tasks, jobs)
    memory.reduce_size(bytes_limit=_CACHE_LIMIT)
    return examples


def _recorded(clip: Clip, parameters: Parameters, variations: int, seed: int, cache_key: object) -> Examples:
    random = np.random.default_rng([seed, zlib.crc32(clip.file.encode())])
    takes = [plain_take(clip)] if isinstance(parameters, MpmParameters) else recorded_takes(clip, variations, random)
    return _examples(clip.site, takes, parameters, random)


def _drawn(story: Story, number: int, parameters: Parameters, seed: int, cache_key: object) -> Examples:
    random = np.random.default_rng([seed, zlib.crc32(story.encode()), number])
    return _examples(None, [drawn_take(story, random)], parameters, random)


def _examples(site: str | None, takes: Iterable[Take], parameters: Parameters, random: Random) -> Examples:
    rows, truths = [], []
    for take in takes:
        observer = observer_for(parameters)
        for bundle in (bundle for frame in take.frames for bundle in observer.feed(frame)):
            for region, truth in zip(bundle.regions, take.truth(bundle), strict=True):
                if random.random() < _chance_to_keep(region, truth):
                    rows.append(region.features)
                    truths.append([UNTAUGHT if answer is None else answer for answer in truth])
    features = np.array(rows, np.float32).reshape(-1, parameters.feature_count)
    return Examples(site, features, np.array(truths, np.int8).reshape(-1, len(Truth._fields)))


def _chance_to_keep(region: Region, truth: Truth) -> float:
    if truth == UNKNOWN:
        return 0.0
    if truth.fall or region.body is None:
        return 1.0
    return _KEPT_IF_IT_CAME_DOWN if region.body.history.has_come_down else _KEPT_OTHERWISE


def _file_state(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_size, status.st_mtime_ns


def _code_digest() -> str:
    """Cached features must not outlive the code that made them."""
    package = Path(__file__).parents[1]
    folders = ("capture", "vision", "detection", "training")
    files = sorted(file for folder in folders for file in (package / folder).rglob("*.py"))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()
