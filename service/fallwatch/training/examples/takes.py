"""The frames that a method is trained on, each run of them with its truth."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import cast

import cv2
import numpy as np
from numpy.random import Generator as Random
from numpy.typing import NDArray

from fallwatch.capture.drawn.stories import Story, stage
from fallwatch.capture.frame import Frame, Pixels
from fallwatch.classifiers.methods import FallParameters
from fallwatch.detection.observation import Bundle
from fallwatch.training.examples.augmentation import degraded, frame_times, picture_size, reframing
from fallwatch.training.examples.labelling import (
    DrawnTruth,
    RecordedTruth,
    Span,
    Truth,
    lying_down_truth,
    only_fall,
    only_floor,
    whole_frame_truth,
)
from fallwatch.training.hold import HOLD_S, held
from fallwatch.training.manifest import Clip, Label

_SPEEDS = (0.7, 1.35)
_LONGEST_TAKE_S = 20.0
_CLOSE_SHARE = 0.4  # of drawn takes; in a small room the camera looks steeply down, and cuts people off
_REVERSED_SHARE = 0.12  # of a fall's takes; played backwards, it is someone getting up
_SLOWED_SHARE, _SLOWED = 0.15, 0.3  # and played at that speed, it is someone sinking to the floor


@dataclass(frozen=True)
class Take:
    frames: Iterator[Frame]
    truth: Callable[[Bundle], list[Truth]]  # for each region, called on the bundles in order


@dataclass(frozen=True)
class _Film:
    times_s: NDArray[np.float64]
    pictures: list[Pixels]

    def varied(self, random: Random, start_s: float, end_s: float, speed: float) -> Iterator[Frame]:
        """Beyond its ends, the film holds still."""
        duration_s = (end_s - start_s) / speed
        shown = frame_times(random, duration_s)
        sources = np.abs(self.times_s[:, None] - (start_s + speed * np.array(shown))).argmin(axis=0)
        reframe = reframing(random, (self.pictures[0].shape[1], self.pictures[0].shape[0]))
        return degraded(random, zip(shown, (reframe(self.pictures[at]) for at in sources), strict=True), duration_s)


def plain_take(clip: Clip) -> Take:
    return Take(clip.frames(), partial(whole_frame_truth, fall=clip.fall))


def recorded_takes(clip: Clip, count: int, random: Random) -> Iterator[Take]:
    """The clip as it is, and then that many variations of it."""
    yield Take(held(clip.frames(), HOLD_S), _truth(clip.label, clip.fall))
    stamped = [(frame.time_s, frame.grey(frame.size_for(FallParameters.area_px))) for frame in clip.frames()]
    film = _Film(np.array([time_s for time_s, _ in stamped]), [picture for _, picture in stamped])
    for _ in range(count):
        start_s, end_s = _excerpt(random, clip, film.times_s[-1])
        speed, kind = _speed(random), random.random()
        if clip.fall and kind < _REVERSED_SHARE:
            start_s, end_s = clip.fall[1] + random.uniform(0, 1.5), clip.fall[0] - 3
            yield Take(film.varied(random, start_s, end_s, -speed), only_fall(RecordedTruth(None)))
        elif clip.fall and kind < _REVERSED_SHARE + _SLOWED_SHARE:
            start_s, end_s, speed = max(start_s, clip.fall[0] - 2), clip.fall[1] + 1, _SLOWED * speed
            truth = only_floor(RecordedTruth(_retimed(clip.fall, start_s, speed)))
            yield Take(film.varied(random, start_s, end_s, speed), truth)
        else:
            truth = _truth(clip.label, clip.fall and _retimed(clip.fall, start_s, speed))
            yield Take(film.varied(random, start_s, end_s, speed), truth)


def drawn_take(story: Story, random: Random) -> Take:
    scene = stage(story, int(random.integers(2**20, 2**40)), stay_s=3.5)  # small seeds are left for tests
    if random.random() < _CLOSE_SHARE:
        scene = replace(
            scene, camera=replace(scene.camera, distance_m=scene.camera.distance_m * random.uniform(0.5, 0.9))
        )
    start_s, speed, size = random.choice([0, random.uniform(0, 1.5)]), _speed(random) ** 0.5, picture_size(random)
    duration_s = (scene.duration_s - start_s) / speed
    shown = frame_times(random, duration_s)
    colours = scene.pictures(size, (start_s + speed * time_s for time_s in shown))
    greys = (cast(Pixels, cv2.cvtColor(colour, cv2.COLOR_RGB2GRAY)) for colour in colours)
    return Take(degraded(random, zip(shown, greys, strict=True), duration_s), DrawnTruth(scene, start_s, speed))


def _truth(label: Label, fall: Span | None) -> Callable[[Bundle], list[Truth]]:
    return lying_down_truth if label is Label.FLOOR else RecordedTruth(fall)


def _retimed(fall: Span, start_s: float, speed: float) -> Span:
    return (fall[0] - start_s) / speed, (fall[1] - start_s) / speed


def _speed(random: Random) -> float:
    return math.exp(random.uniform(*np.log(_SPEEDS)))


def _excerpt(random: Random, clip: Clip, length_s: float) -> Span:
    """Takes start anywhere, or the forest would learn that a short history means a fall."""
    if clip.label is Label.FLOOR:
        return 0.0, length_s
    if fall := clip.fall:
        lead_s = random.choice([random.uniform(0, 2), random.uniform(2, 9)])
        return max(0.0, fall[0] - lead_s), fall[1] + random.uniform(2.5, 6)
    start_s = random.uniform(0, max(length_s / 3, length_s - _LONGEST_TAKE_S)) * (random.random() < 0.7)
    end_s = min(start_s + _LONGEST_TAKE_S, length_s)
    return start_s, end_s + HOLD_S * (end_s == length_s)
