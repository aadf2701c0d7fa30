"""The frames that a method is trained on, each run of them with its truth."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import cast

import cv2
import numpy as np
from numpy.random import Generator as Random

from fallwatch.capture.drawn.stories import Story, stage
from fallwatch.capture.frame import Frame, Pixels
from fallwatch.classifiers.methods import FallParameters
from fallwatch.detection.observation import Bundle
from fallwatch.errors import FallwatchError
from fallwatch.training.augmentation import degraded, frame_times, picture_size, reframing
from fallwatch.training.hold import HOLD_S, held
from fallwatch.training.labelling import DrawnTruth, RecordedTruth, Span, Truth, whole_frame_truth
from fallwatch.training.manifest import Clip

_SPEEDS = (0.7, 1.35)
_LONGEST_TAKE_S = 20.0
_REVERSED_SHARE = 0.12  # of a fall's takes; played backwards, it is someone getting up


@dataclass(frozen=True)
class Take:
    frames: Iterator[Frame]
    truth: Callable[[Bundle], list[Truth]]  # for each region, called on the bundles in order


def plain_take(clip: Clip) -> Take:
    return Take(_checked(clip), partial(whole_frame_truth, fall=clip.fall))


def recorded_takes(clip: Clip, count: int, random: Random) -> Iterator[Take]:
    """The clip as it is, and then that many variations of it."""
    yield Take(held(clip.frames(), HOLD_S), RecordedTruth(clip.fall))
    stamped = [(frame.time_s, frame.grey(frame.size_for(FallParameters.area_px))) for frame in _checked(clip)]
    times, pictures = np.array([time_s for time_s, _ in stamped]), [picture for _, picture in stamped]
    for _ in range(count):
        start_s, end_s = _excerpt(random, clip.fall, times[-1])
        speed = _speed(random)
        fall = clip.fall and ((clip.fall[0] - start_s) / speed, (clip.fall[1] - start_s) / speed)
        if clip.fall and random.random() < _REVERSED_SHARE:
            start_s, end_s, speed, fall = clip.fall[1] + random.uniform(0, 1.5), clip.fall[0] - 3, -speed, None
        duration_s = (end_s - start_s) / speed
        shown = frame_times(random, duration_s)
        sources = np.abs(times[:, None] - (start_s + speed * np.array(shown))).argmin(axis=0)
        reframe = reframing(random, (pictures[0].shape[1], pictures[0].shape[0]))
        reframed = map(reframe, (pictures[source] for source in sources))
        yield Take(degraded(random, zip(shown, reframed, strict=True), duration_s), RecordedTruth(fall))


def drawn_take(story: Story, random: Random) -> Take:
    scene = stage(story, int(random.integers(2**20, 2**40)), stay_s=3.5)  # small seeds are left for tests
    start_s, speed, size = random.choice([0, random.uniform(0, 1.5)]), _speed(random) ** 0.5, picture_size(random)
    duration_s = (scene.duration_s - start_s) / speed
    shown = frame_times(random, duration_s)
    colours = scene.pictures(size, (start_s + speed * time_s for time_s in shown))
    greys = (cast(Pixels, cv2.cvtColor(colour, cv2.COLOR_RGB2GRAY)) for colour in colours)
    return Take(degraded(random, zip(shown, greys, strict=True), duration_s), DrawnTruth(scene, start_s, speed))


def _checked(clip: Clip) -> Iterator[Frame]:
    last_s = 0.0
    for frame in clip.frames():
        last_s = frame.time_s
        yield frame
    if clip.fall and clip.fall[0] > last_s:
        raise FallwatchError(f"{clip.file}: ends at {last_s:.1f} s, before its fall starts; times are in seconds")


def _speed(random: Random) -> float:
    return math.exp(random.uniform(*np.log(_SPEEDS)))


def _excerpt(random: Random, fall: Span | None, length_s: float) -> Span:
    """Takes start anywhere, or the forest would learn that a short history means a fall. Past its end, a clip holds."""
    if fall:
        lead_s = random.choice([random.uniform(0, 2), random.uniform(2, 9)])
        return max(0.0, fall[0] - lead_s), fall[1] + random.uniform(2.5, 6)
    start_s = random.uniform(0, max(length_s / 3, length_s - _LONGEST_TAKE_S)) * (random.random() < 0.7)
    end_s = min(start_s + _LONGEST_TAKE_S, length_s)
    return start_s, end_s + HOLD_S * (end_s == length_s)
