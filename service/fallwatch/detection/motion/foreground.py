"""What moves in a room, and what stands in front of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from typing import cast

import cv2
import numpy as np
from numpy.typing import NDArray

from fallwatch.detection.motion.arrays import Box, Image, Mask, despeckled, dilated, edge_strength, noise_level, shifted
from fallwatch.detection.motion.stabilisation import FramePair, fit_light, lit
from fallwatch.util.kernels import kernel

LEAST_CHANGE = 2.5  # grey levels
_NOISE_MARGIN = 2.6  # times the MPM's median, which is the sensor's noise
EDGE_MARGIN_PX = 0.25  # compression and vibration move an edge by about this much
_SHADOW_SHARE = 0.12  # a soft shadow darkens by less than this
_BUSY_SHARE = 0.65  # a pixel that changes in this share of bundles shows a screen or a clock
_BUSY_MEMORY = 30  # bundles
_BACKGROUND_RATE = 0.15  # per bundle
_GHOST_SHARPNESS = 0.9  # a patch whose outline is fainter than this share of the background's is dropped at once
_REAL_SHARPNESS = 1.15  # and below this it fades, as a change of light should


@dataclass(frozen=True)
class View:
    """One bundle of the room."""

    steps: Sequence[FramePair]
    mpm: Image
    threshold: Image  # the change that counts as motion, for each pixel
    moving: Mask
    active: Mask  # that, and what creeps too slowly to show between two frames
    contrast: Image  # how far the last picture is from the empty room
    silhouette: Mask
    background: Image

    @property
    def tone(self) -> tuple[np.float32, np.float32]:
        """The empty room's mean grey, and its standard deviation."""
        sample = self.background[::8, ::8]
        return sample.mean(), sample.std()


class Foreground:
    """Learns the empty room and its restless pixels as it goes, from a first picture that may hold people."""

    def __init__(self, first: Image, watched: Mask) -> None:
        self.watched = watched
        self._last_threshold = np.zeros_like(first)
        self._background = first.copy()
        self._busy_share = np.zeros_like(first)
        self._usual_change = np.zeros_like(first)
        self._bundles = 0

    def view(self, steps: Sequence[FramePair], bodies: Mask) -> View:
        """`bodies` is where things were being tracked after the last bundle."""
        picture = steps[-1].after
        for step in steps:
            if step.shift:
                self._background = shifted(self._background, step.shift)
        mpm = reduce(np.maximum, (step.change for step in steps))
        edges = edge_strength(picture)
        threshold = self._last_threshold = self._threshold(mpm, edges)
        moving = despeckled((mpm > threshold) & self.watched)

        gain, offset = fit_light(self._background, picture)
        expected = lit(self._background, gain, offset)
        if any(step.upset or step.shift for step in steps) or not 0.7 < gain < 1.4:
            expected = self._background = np.where(bodies | moving, expected, picture)
            gain = 1.0
        difference, contrast, stands_out, rate = _against_background(picture, expected, threshold, moving)
        silhouette, active = despeckled(stands_out & self.watched), moving.copy()
        if silhouette.any():
            near = Box.around(silhouette).grown(3).window
            sharpness = _outline_sharpness(silhouette[near], difference[near], edges[near], expected[near])
            stirring = reduce(np.maximum, (step.change[near] for step in steps[-2:])) > threshold[near]
            ghosts = (sharpness < _GHOST_SHARPNESS) & ~dilated(despeckled(stirring), 1)
            silhouette[near] &= ~ghosts
            drift = reduce(np.add, (step.after[near] - step.before[near] for step in steps))
            active[near] |= silhouette[near] & despeckled(np.abs(drift) > threshold[near])
            rate[near][
                dilated(silhouette[near] & (dilated(bodies[near], 1) | active[near]) & (sharpness > _REAL_SHARPNESS), 1)
            ] = 0
            rate[near][dilated(ghosts, 1) & ~silhouette[near]] = 1
        _blend(self._background, difference, rate, np.float32(gain))
        return View(steps, mpm, threshold, moving, active, contrast, silhouette, expected)

    def stirs(self, step: FramePair) -> bool:
        """Whether anything moved, by the thresholds of the last view."""
        changed = (step.change > self._last_threshold) & self.watched
        return step.upset or step.shift is not None or bool(despeckled(changed).any())

    def absorb(self, mask: Mask, view: View) -> None:
        """Take something that has long been still as part of the room."""
        self._background[dilated(mask, 1)] += (view.steps[-1].after - view.background)[dilated(mask, 1)]

    def _threshold(self, mpm: Image, edges: Image) -> Image:
        plain = np.float32(LEAST_CHANGE + _NOISE_MARGIN * noise_level(mpm)) + EDGE_MARGIN_PX * edges
        self._bundles += 1
        rate = 1 / min(self._bundles + 4, _BUSY_MEMORY)
        cv2.accumulateWeighted((mpm > plain).astype(np.float32), self._busy_share, rate)
        cv2.accumulateWeighted(mpm, self._usual_change, rate)
        busy = self._busy_share > _BUSY_SHARE
        if not busy.any():
            return plain
        return cast(Image, plain + 3 * cv2.dilate(self._usual_change * busy, np.ones((3, 3), np.uint8)))


def _outline_sharpness(silhouette: Mask, difference: Image, edges: Image, background: Image) -> Image:
    """For each patch, how much sharper its outline is in the picture than in the background.

    A real thing has its outline in the picture. A ghost, left where someone stood when the background was learnt, has
    it in the background. Darker and brighter patches are judged apart, since a ghost often touches its owner.
    """
    sharpness, background_edges = np.full(silhouette.shape, np.inf, np.float32), edge_strength(background.copy())
    for side in (silhouette & (difference > 0), silhouette & (difference < 0)):
        count, patches = cv2.connectedComponents(side.view(np.uint8), connectivity=4)
        _fill_in_sharpness(
            sharpness, cast(NDArray[np.int32], patches), count, np.ascontiguousarray(edges), background_edges
        )
    return sharpness


@kernel()
def _fill_in_sharpness(sharpness: Image, patches: NDArray[np.int32], count: int, edges: Image, behind: Image) -> None:
    height, width = patches.shape
    in_picture, in_background = np.zeros(count), np.zeros(count)
    for y in range(height):
        for x in range(width):
            if patches[y, x]:
                is_on_outline = False
                for near_y in range(max(y - 1, 0), min(y + 2, height)):
                    for near_x in range(max(x - 1, 0), min(x + 2, width)):
                        is_on_outline |= patches[near_y, near_x] == 0
                if is_on_outline:
                    in_picture[patches[y, x]] += edges[y, x]
                    in_background[patches[y, x]] += behind[y, x]
    ratios = in_picture / (in_background + 1e-3)
    for y in range(height):
        for x in range(width):
            if patches[y, x]:
                sharpness[y, x] = ratios[patches[y, x]]


@kernel()
def _against_background(
    picture: Image, background: Image, threshold: Image, moving: Mask
) -> tuple[Image, Image, Mask, Image]:
    """The difference, its size, where that is more than a shadow makes, and the rate at which to learn each pixel."""
    difference, contrast, rate = np.empty_like(picture), np.empty_like(picture), np.empty_like(picture)
    stands_out = np.empty_like(moving)
    for y in range(len(picture)):
        for x in range(picture.shape[1]):
            difference[y, x] = picture[y, x] - background[y, x]
            contrast[y, x] = abs(difference[y, x])
        for x in range(picture.shape[1]):
            shadow = np.float32(_SHADOW_SHARE) * min(background[y, x], picture[y, x])
            stands_out[y, x] = contrast[y, x] > threshold[y, x] + shadow
        for x in range(picture.shape[1]):
            rate[y, x] = np.float32(0 if moving[y, x] else _BACKGROUND_RATE)
    return difference, contrast, stands_out, rate


@kernel(error_model="numpy")
def _blend(background: Image, difference: Image, rate: Image, gain: np.float32) -> None:
    for y in range(len(background)):
        for x in range(background.shape[1]):
            background[y, x] += rate[y, x] * difference[y, x] / gain
