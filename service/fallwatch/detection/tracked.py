"""Method `fall`: each moving thing is followed, and described relative to its own body."""

from collections.abc import Set
from typing import cast

import cv2
import numpy as np

from fallwatch.capture.frame import Frame
from fallwatch.classifiers.methods import FallParameters
from fallwatch.detection.bundling import Resampler
from fallwatch.detection.observation import Body, Bundle, Region, Room
from fallwatch.detection.zones import zone_mask
from fallwatch.tuning import Zones
from fallwatch.vision.arrays import Image
from fallwatch.vision.features import describe
from fallwatch.vision.foreground import Foreground
from fallwatch.vision.history import History
from fallwatch.vision.measures import Measurer
from fallwatch.vision.steadying import Step, steadied
from fallwatch.vision.tracking import Tracker


class TrackedObserver:
    def __init__(self, parameters: FallParameters, ignore: Zones = ()) -> None:
        self._parameters = parameters
        self._ignore = ignore
        self._resampler = Resampler(parameters.rate_hz)
        self._measurer = Measurer()
        self._picture: Image = np.empty((0, 0), np.float32)
        self._picture_s = 0.0
        self._steps: list[Step] = []
        self._slots = 0

    def feed(self, frame: Frame, keep: Set[int] = frozenset()) -> list[Bundle]:
        slots = self._resampler.slots(frame.time_s)
        if not slots.count:
            return []
        grey = frame.grey(frame.size_for(self._parameters.area_px))
        picture = cast(Image, cv2.GaussianBlur(grey.astype(np.float32), (3, 3), 0))
        if picture.shape != self._picture.shape:
            self._start(picture)
        elif slots.after_gap:
            self._steps.append(Step(picture, picture, np.zeros_like(picture), 1 / self._parameters.rate_hz, upset=True))
        else:
            self._steps.append(steadied(self._picture, picture, frame.time_s - self._picture_s))
        self._picture, self._picture_s = picture, frame.time_s
        self._slots += slots.count
        if self._slots < self._parameters.bundle_frames:
            return []
        self._slots %= self._parameters.bundle_frames
        steps, self._steps = self._steps, []
        return [self._describe(frame.time_s, steps, keep)]

    def _start(self, picture: Image) -> None:
        self._foreground = Foreground(picture)
        self._tracker = Tracker(picture.shape)
        self._histories: dict[int | None, History] = {}
        self._watched = ~zone_mask(self._ignore, picture.shape)
        self._steps, self._slots = [], 0

    def _describe(self, time_s: float, steps: list[Step], keep: Set[int]) -> Bundle:
        for step in steps:
            if step.shift:
                self._tracker.shift(step.shift)
        view = self._foreground.view(steps, self._tracker.bodies(), self._watched)
        regions = []
        histories: dict[int | None, History] = {track.id: self._histories[track.id] for track in self._tracker.tracks}
        self._histories = dict(histories)
        for track in self._tracker.update(view.moving, view.silhouette):
            earlier = histories.get(track.id) or histories.get(track.parent, History())
            history = self._histories[track.id] = earlier.then(self._measurer.measure(view, track.mask, track.box))
            regions.append(Region(track.id, describe(history), track.parent, Body(track.mask, history)))
            if track.has_settled and track.id not in keep:
                self._foreground.absorb(track.mask, view)
        return Bundle(time_s, view.mpm, regions, Room(self._picture, view.silhouette))
