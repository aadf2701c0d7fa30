"""Whether a room has changed, by its keyframes alone."""

import math
from dataclasses import replace
from functools import reduce

import numpy as np
from av import VideoFrame

from fallwatch.capture.frame import Frame
from fallwatch.capture.skipping import SHORTEST_INTERVAL_S
from fallwatch.config.camera import Zones
from fallwatch.detection.models.methods import FallParameters
from fallwatch.detection.motion.arrays import Box, Image, Mask, area, despeckled, edge_strength, noise_level, smoothed
from fallwatch.detection.motion.foreground import EDGE_MARGIN_PX, LEAST_CHANGE
from fallwatch.detection.motion.stabilisation import difference
from fallwatch.detection.motion.tracking import LEAST_AREA_PX
from fallwatch.detection.zones import zone_mask

CAPTION_SHARE = 1 / 6  # of the height, at the top and at the bottom, where a camera writes its name and the time
_NOISE_MARGIN = 5.0  # times the median difference, which is the sensor's noise
_LIGHT_CHANGE = 6.0  # grey levels
_TALLEST_CLOCK = 1 / 10  # of the height
_CLOCK_REACH = 1 / 5  # of the width: how far a clock's hours lie from its seconds
_CLOCK_TICKS = 3  # in a row, with no other change


class ChangeDetector:
    """It compares with the first keyframe of a still spell, so even the slowest slide adds up to a change."""

    def __init__(self, ignore: Zones) -> None:
        self.still_s = 0.0  # as of the last keyframe
        self._ignore = ignore
        self._first: Frame | None = None
        self._picture: Image = np.empty((0, 0), np.float32)
        self._noted_s = -math.inf
        self._ticks: list[Mask] = []  # the last changes

    def note(self, keyframe: Frame) -> None:
        if 0 <= keyframe.time_s - self._noted_s < SHORTEST_INTERVAL_S:
            return
        picture, self._noted_s = _small(keyframe), keyframe.time_s
        if picture.shape != self._picture.shape:
            self._watched = self._without_clock = ~zone_mask(self._ignore, picture.shape)
            self._ticks = []
        elif self._first and self._first.time_s < keyframe.time_s:
            if area(change := self._change(picture)) < LEAST_AREA_PX:
                self.still_s = keyframe.time_s - self._first.time_s
                return
            self._learn_clock(self._written(change))
        self._first, self._picture, self.still_s = keyframe, picture, 0.0
        self._margin = LEAST_CHANGE + EDGE_MARGIN_PX * edge_strength(picture)

    def sees_change(self, keyframe: VideoFrame) -> bool:
        if self._first is None:
            return True
        picture = _small(replace(self._first, picture=keyframe))
        if picture.shape != self._picture.shape or area(change := self._change(picture)) >= LEAST_AREA_PX:
            return True
        self._note_faint_tick(self._written(change))
        return False

    def is_clock(self, region: Mask) -> bool:
        return region.shape == self._picture.shape and area(region & self._without_clock) < LEAST_AREA_PX

    def _change(self, picture: Image) -> Mask:
        if abs(picture[::4, ::4].mean() - self._picture[::4, ::4].mean()) > _LIGHT_CHANGE:
            return np.ones_like(self._watched)
        change = difference(self._picture, picture)
        return despeckled((change > self._margin + _NOISE_MARGIN * noise_level(change)) & self._without_clock)

    def _note_faint_tick(self, written: Mask) -> None:
        """A clock is first learnt from ticks too small to count, or it would wake every room at the same moments.

        Something that only grows does not tick.
        """
        is_growing = bool(self._ticks) and not (self._ticks[-1] & ~written).any()
        if self._without_clock is self._watched and written.any() and _is_caption(written) and not is_growing:
            self._learn_clock(written)

    def _written(self, mask: Mask) -> Mask:
        """The way that the camera writes its captions, and back."""
        return np.ascontiguousarray(mask.T) if self._first and self._first.rotate % 180 else mask

    def _learn_clock(self, written: Mask) -> None:
        """A thin strip near the top or the bottom that alone keeps changing is the camera's clock."""
        self._ticks = [*self._ticks[1 - _CLOCK_TICKS :], written]
        if len(self._ticks) == _CLOCK_TICKS and _is_caption(ticks := reduce(np.logical_or, self._ticks)):
            box, reach, clock = Box.around(ticks), round(_CLOCK_REACH * ticks.shape[1]), np.zeros_like(ticks)
            clock[Box(box.left - reach, box.top - 1, box.right + reach, box.bottom + 1).window] = True
            self._without_clock, self._ticks = self._watched & ~self._written(clock), []


def _is_caption(written: Mask) -> bool:
    box, (height, width) = Box.around(written), written.shape
    is_at_edge = box.bottom <= CAPTION_SHARE * height or box.top >= (1 - CAPTION_SHARE) * height
    return bool(is_at_edge and box.height <= _TALLEST_CLOCK * height and box.width <= _CLOCK_REACH * width)


def _small(frame: Frame) -> Image:
    return smoothed(frame.grey(frame.size_for(FallParameters.area_px)))
