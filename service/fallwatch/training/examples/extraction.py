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
from fallwatch.training.examples.labelling import UNKNOWN, Truth
from fallwatch.training.examples.takes import Take, drawn_take, plain_take, recorded_takes
from fallwatch.training.manifest import Clip, Label
from fallwatch.training.parallel import in_parallel
from fallwatch.training.recipe import Recipe

UNTAUGHT = -1
_CACHE_LIMIT = "4G"
_SOURCES = (
    "capture/**/*",
    "vision/*",
    "detection/bundling",
    "detection/tracked",
    "detection/whole_frame",
    "training/examples/*",
    "training/hold",
)
# Of the rows that say little, since they are many and alike.
_KEPT_UNLESS_IT_CAME_DOWN = 0.12
_KEPT_IF_STILL, _KEPT_IF_MOVING = 0.4, 0.1
# What is rare among the clips, or easily mistaken, is shown more often.
_RECORDED_REPEATS = {Label.FALL: 1.0, Label.DAILY: 1.5, Label.FLOOR: 0.5}
_DRAWN_REPEATS = {
    Story.FALL: 8,
    Story.FALL_FROM_CHAIR: 3,
    Story.FALL_FROM_BED: 3,
    Story.FALL_BESIDE_WALKER: 4,
    Story.SLIDE_FROM_CHAIR: 6,
    Story.LIE_ON_FLOOR: 4,
    Story.SIT: 4,
    Story.LIE_ON_BED: 3,
    Story.LIE_ON_SOFA: 3,
    Story.RESTLESS_IN_BED: 12,
    Story.RESTLESS_IN_CHAIR: 3,
    Story.CROSSING: 2,
    Story.PET: 4,
    Story.DROPPED_OBJECT: 3,
    Story.MOVED_CHAIR: 2,
}


@dataclass(frozen=True)
class Examples:
    site: str | None  # None for a drawn scene
    source: Label | Story | None  # None for a site's own alarms
    features: NDArray[np.float32]
    truth: NDArray[np.int8]  # a column for each field of Truth: 1, 0 or UNTAUGHT


def extract(clips: Sequence[Clip], recipe: Recipe, cache: Path | None, jobs: int | None) -> list[Examples]:
    memory, code = Memory(cache, verbose=0), _code_digest()
    recorded, drawn = memory.cache(_recorded), memory.cache(_drawn)
    is_tracked = not isinstance(recipe.parameters, MpmParameters)
    tasks = [
        partial(recorded, clip, recipe.parameters, recipe.variations, recipe.seed, (code, _file_state(clip.path)))
        for clip in clips
        if is_tracked or clip.label is not Label.FLOOR  # whole frames cannot tell when the person is down
    ]
    if is_tracked:
        stories = [(story, number) for story in Story for number in range(recipe.drawn * _DRAWN_REPEATS.get(story, 1))]
        tasks += [partial(drawn, story, number, recipe.parameters, recipe.seed, code) for story, number in stories]
    examples = in_parallel("Extracting features", tasks, jobs)
    memory.reduce_size(bytes_limit=_CACHE_LIMIT)
    return examples


def _recorded(clip: Clip, parameters: Parameters, variations: int, seed: int, cache_key: object) -> Examples:
    random = np.random.default_rng([seed, zlib.crc32(clip.file.encode())])
    count = round(variations * _RECORDED_REPEATS[clip.label])
    takes = [plain_take(clip)] if isinstance(parameters, MpmParameters) else recorded_takes(clip, count, random)
    return _examples(clip.site, clip.label, takes, parameters, random)


def _drawn(story: Story, number: int, parameters: Parameters, seed: int, cache_key: object) -> Examples:
    random = np.random.default_rng([seed, zlib.crc32(story.encode()), number])
    return _examples(None, story, [drawn_take(story, random)], parameters, random)


def _examples(
    site: str | None, source: Label | Story, takes: Iterable[Take], parameters: Parameters, random: Random
) -> Examples:
    rows, truths = [], []
    for take in takes:
        observer = observer_for(parameters)
        for bundle in (bundle for frame in take.frames for bundle in observer.feed(frame)):
            for region, truth in zip(bundle.regions, take.truth(bundle), strict=True):
                if (truth := _thinned(truth, region, random)) != UNKNOWN:
                    rows.append(region.features)
                    truths.append([UNTAUGHT if answer is None else answer for answer in truth])
    features = np.array(rows, np.float32).reshape(-1, parameters.feature_count)
    return Examples(site, source, features, np.array(truths, np.int8).reshape(-1, len(Truth._fields)))


def _thinned(truth: Truth, region: Region, random: Random) -> Truth:
    if region.body is None:
        return truth
    history, draw = region.body.history, random.random()
    keeps_fall = truth.fall or history.has_come_down or draw < _KEPT_UNLESS_IT_CAME_DOWN
    keeps_floor = draw < (_KEPT_IF_STILL if history.is_still else _KEPT_IF_MOVING)
    return Truth(truth.fall if keeps_fall else None, truth.floor if keeps_floor else None)


def _file_state(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_size, status.st_mtime_ns


def _code_digest() -> str:
    """Cached features must not outlive the code that made them."""
    package = Path(__file__).parents[2]
    files = sorted(file for pattern in _SOURCES for file in package.glob(f"{pattern}.py"))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()
