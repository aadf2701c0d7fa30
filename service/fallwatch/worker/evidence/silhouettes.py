"""Evidence with no camera pixels: the shapes that the detector followed, drawn on a plain ground."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Self, cast

import cv2
import numpy as np
from numpy.typing import NDArray

from fallwatch.capture.frame import Pixels, Size
from fallwatch.config.camera import Zones
from fallwatch.detection.motion.arrays import Box
from fallwatch.detection.rules.assessment import Assessment

Mask = NDArray[np.bool_]
Field = NDArray[np.float32]

_RATE_HZ = 15
_LONGEST_TWEEN_S = 1.0
_TRAIL_S = (2.4, 1.6, 0.8)  # a still shows where the body was this long before
_SMOOTHING_PX = 0.9
_MOTION_LEVELS = 20.0  # for a method that follows no bodies, the change that is drawn
_LEAST_VISIBLE_SHARE = 0.35
_GROUND, _ZONE, _ZONE_EDGE, _TEXT = (24, 31, 42), (38, 49, 66), (84, 102, 128), (190, 200, 214)
_BODY, _ALARMED = (232, 238, 245), (255, 176, 92)


@dataclass(frozen=True, slots=True)
class Silhouettes:
    """One bundle's bodies by track, at a bit a pixel."""

    time_s: float
    shape: tuple[int, ...]
    bodies: dict[int, bytes]

    @classmethod
    def of(cls, assessment: Assessment) -> Self:
        masks, bundle = body_masks(assessment), assessment.bundle
        return cls(
            bundle.time_s, bundle.mpm.shape, {track: np.packbits(mask).tobytes() for track, mask in masks.items()}
        )

    def forms(self) -> dict[int, "_Form"]:
        count = self.shape[0] * self.shape[1]
        return {
            track: _Form.of(np.unpackbits(np.frombuffer(bits, np.uint8), count=count).reshape(self.shape))
            for track, bits in self.bodies.items()
        }


def body_masks(assessment: Assessment) -> dict[int, Mask]:
    """A tracked region includes the smear of its motion, so the part that stands out from the room is preferred."""
    masks, bundle = {}, assessment.bundle
    for region in (scored.region for scored in assessment.shown):
        if region.body and bundle.room:
            visible = region.body.mask & bundle.room.silhouette
            is_enough = np.count_nonzero(visible) > _LEAST_VISIBLE_SHARE * np.count_nonzero(region.body.mask)
            masks[region.track] = visible if is_enough else region.body.mask
        else:
            masks[region.track] = cv2.blur(bundle.mpm, (7, 7)) > _MOTION_LEVELS
    return {track: mask for track, mask in masks.items() if mask.any()}


@dataclass(frozen=True)
class _Form:
    """A shape as each pixel's depth inside it, which can be blended and enlarged with no steps."""

    depth: Field
    centre: NDArray[np.float64]

    @classmethod
    def of(cls, mask: NDArray[np.uint8]) -> Self:
        closed = cv2.morphologyEx(mask, cv2.MORPH_CLOSE, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (3, 3)))
        inside, outside = (
            cv2.distanceTransform(part, cv2.DIST_L2, 3) for part in (closed, cast(Pixels, closed == 0).view(np.uint8))
        )
        depth = cv2.GaussianBlur(np.clip(inside, 0, 30) - np.clip(outside, 0, 3), (0, 0), _SMOOTHING_PX)
        return cls(cast(Field, depth), np.argwhere(mask).mean(axis=0)[::-1])

    def towards(self, other: Self, share: float) -> Field:
        """Both are moved to where the body is at that moment, and then blended."""
        way = other.centre - self.centre
        return cast(Field, (1 - share) * self._moved(share * way) + share * other._moved((share - 1) * way))

    def _moved(self, by: NDArray[np.float64]) -> Field:
        shift = np.array([[1, 0, by[0]], [0, 1, by[1]]])
        return cast(Field, cv2.warpAffine(self.depth, shift, self.depth.shape[::-1], borderValue=(-3,)))


def still(outlines: Sequence[Silhouettes], rest: Zones, size: Size, is_alarm: bool) -> Pixels:
    """The last sketch. For an alarm, fainter shapes behind it show how the body got there."""
    pixels, last = _ground(rest, size), outlines[-1]
    for number, before_s in enumerate(_TRAIL_S if is_alarm else (), 1):
        earlier = min(outlines, key=lambda outline: abs(last.time_s - before_s - outline.time_s))
        _paint(pixels, [form.depth for form in earlier.forms().values()], _BODY, opacity=0.12 * number)
    _paint(pixels, [form.depth for form in last.forms().values()], _ALARMED if is_alarm else _BODY)
    return pixels


def clip(
    outlines: Sequence[Silhouettes], rest: Zones, size: Size, alarm_s: float, is_alarm: bool = True
) -> Iterator[tuple[float, Pixels]]:
    """The detector looks three times a second; the pictures in between are blended from those."""
    ground = _ground(rest, size)
    for (start, before), (end, after) in pairwise((outline, outline.forms()) for outline in outlines):
        span_s = end.time_s - start.time_s
        steps = max(1, round(span_s * _RATE_HZ)) if span_s <= _LONGEST_TWEEN_S and start.shape == end.shape else 1
        for share in (step / steps for step in range(steps)):
            nearer, time_s = before if share < 0.5 else after, start.time_s + share * span_s
            depths = [
                before[track].towards(after[track], share)
                if share and track in before and track in after
                else form.depth
                for track, form in nearer.items()
            ]
            pixels = ground.copy()
            _paint(pixels, depths, _ALARMED if time_s >= alarm_s else _BODY)
            label = f"{time_s - alarm_s:+.1f} s" + ("  ALARM" if is_alarm and time_s >= alarm_s else "")
            cv2.putText(pixels, label, (8, 18), cv2.FONT_HERSHEY_SIMPLEX, 0.45, _TEXT, 1, cv2.LINE_AA)
            yield time_s, pixels


def _ground(rest: Zones, size: Size) -> Pixels:
    """Beds and chairs are drawn from their zones, so that one can tell where in the room it was."""
    pixels = np.full((size[1], size[0], 3), _GROUND, np.uint8)
    for polygon in rest:
        corners = [np.rint(np.array(polygon) * size).astype(np.int32)]
        cv2.fillPoly(pixels, corners, _ZONE, cv2.LINE_AA)
        cv2.polylines(pixels, corners, True, _ZONE_EDGE, 1, cv2.LINE_AA)
    return pixels


def _paint(pixels: Pixels, depths: Sequence[Field], colour: tuple[int, int, int], opacity: float = 1) -> None:
    if depths:
        depth = cv2.resize(np.maximum.reduce(depths), pixels.shape[1::-1], interpolation=cv2.INTER_CUBIC)
        if (box := Box.around(depth > -0.5)).width:
            part, cover = pixels[box.window], opacity * np.clip(2 * depth[box.window] + 1, 0, 1)
            part[:] = cv2.blendLinear(part, cv2.add(np.zeros_like(part), np.array(colour, float)), 1 - cover, cover)
