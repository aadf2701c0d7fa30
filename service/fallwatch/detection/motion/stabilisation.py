"""Comparing two pictures as if the light and the camera had stayed as they were."""

from dataclasses import dataclass
from typing import cast

import cv2
import numpy as np

from fallwatch.detection.motion.arrays import Image, area, noise_level, shifted
from fallwatch.util.kernels import kernel

_SAMPLE_STEP_PX = 5
_TILE_PX = 16
_WIDESPREAD = 0.6  # the share of textured tiles that one person does not change at once
_LIGHT_JUMP = 12.0  # grey levels
_UNEXPLAINED_AFTER_JUMP = 0.08  # the share of the picture that a moving person may account for


@dataclass(frozen=True)
class FramePair:
    """From one picture to the next."""

    before: Image  # the earlier picture, in the later one's light and framing
    after: Image
    change: Image
    duration_s: float
    shift: tuple[float, float] | None = None  # how far the camera moved, in pixels
    upset: bool = False  # the whole scene changed, so nothing can be said of motion

    @classmethod
    def upset_at(
        cls, after: Image, duration_s: float = 1 / 15, shift: tuple[float, float] | None = None
    ) -> "FramePair":
        return cls(after, after, np.zeros_like(after), duration_s, shift, upset=True)

    @classmethod
    def still(cls, before: Image, after: Image) -> "FramePair":
        """Of two pictures that are known to differ only by noise, and perhaps by the camera's clock."""
        return cls(after, after, np.full_like(after, noise_level(cast(Image, cv2.absdiff(before, after)))), 1 / 15)


def stabilised(before: Image, after: Image, duration_s: float) -> FramePair:
    (expected, change), shift = _compared(before, after), None
    if _is_widespread(change, after):
        window = cv2.createHanningWindow(after.shape[::-1], cv2.CV_32F)
        (across, down), _ = cv2.phaseCorrelate(expected * window, after * window)
        shift = (across, down)
        expected, _ = _compared(shifted(before, shift), after)
        _copy_new_border(after, expected, shift)
        change = cast(Image, cv2.absdiff(expected, after))
        if _is_widespread(change, after):
            return FramePair.upset_at(after, duration_s)
    is_unexplained = area(change > _LIGHT_JUMP) > _UNEXPLAINED_AFTER_JUMP * change.size
    if is_unexplained and abs(cv2.mean(after)[0] - cv2.mean(before)[0]) > _LIGHT_JUMP:
        return FramePair.upset_at(after, duration_s, shift)
    return FramePair(expected, after, change, duration_s, shift)


def difference(before: Image, now: Image) -> Image:
    """In grey levels, apart from a change of light."""
    return _compared(before, now)[1]


@kernel()
def _compared(before: Image, after: Image) -> tuple[Image, Image]:
    """The earlier picture in the later one's light, and how far the two then differ."""
    gain, offset = fit_light(before, after)
    expected, change = lit(before, gain, offset), np.empty(after.shape, np.float32)
    old, new, target = expected.ravel(), after.ravel(), change.ravel()
    for i in range(target.size):
        target[i] = abs(old[i] - new[i])
    return expected, change


@kernel()
def lit(image: Image, gain: float, offset: float) -> Image:
    result = np.empty_like(image)
    source, target = image.ravel(), result.ravel()
    for i in range(source.size):
        target[i] = min(max(source[i] * np.float32(gain) + np.float32(offset), np.float32(0)), np.float32(255))
    return result


@kernel()
def fit_light(image: Image, like: Image) -> tuple[float, float]:
    """The gain and offset that turn most of one picture into the other, whatever has moved in the rest."""
    x = image[::_SAMPLE_STEP_PX, ::_SAMPLE_STEP_PX].flatten()
    y = like[::_SAMPLE_STEP_PX, ::_SAMPLE_STEP_PX].flatten()
    gain, offset = 1.0, float(np.median((y - x)[::3]))
    for _ in range(3):
        misfit = np.abs(y - gain * x - offset)
        per_tolerance = 1 / (3 * np.median(misfit[::7]) + 0.5)
        total = sum_x = sum_y = sum_xx = sum_xy = 1e-6
        for i in range(len(x)):
            weight = max(0.0, 1 - (misfit[i] * per_tolerance) ** 2)
            total += weight
            sum_x += weight * x[i]
            sum_y += weight * y[i]
            sum_xx += weight * x[i] * x[i]
            sum_xy += weight * x[i] * y[i]
        mean_x, mean_y = sum_x / total, sum_y / total
        # The added variance draws the gain to 1 in a picture too flat to tell it.
        gain = max(0.05, (sum_xy / total - mean_x * mean_y + 4) / (sum_xx / total - mean_x * mean_x + 4))
        offset = mean_y - gain * mean_x
    return gain, offset


@kernel()
def _is_widespread(change: Image, image: Image) -> bool:
    """Whether most tiles with any texture changed by as much as a shift of half a pixel would change them."""
    rows, columns = (len(image) - 1) // _TILE_PX, (image.shape[1] - 1) // _TILE_PX
    texture, grain, changes = np.zeros((3, rows * columns))
    for y in range(1, rows * _TILE_PX, 4):
        for x in range(1 + y // 4 % 2, columns * _TILE_PX, 2):
            tile = y // _TILE_PX * columns + x // _TILE_PX
            texture[tile] += abs(image[y, x + 1] - image[y, x]) + abs(image[y + 1, x] - image[y, x])
            grain[tile] += 2 * abs(image[y, x + 1] - 2 * image[y, x] + image[y, x - 1])
            changes[tile] += change[y, x]
    if len(texture) == 0:
        return False
    # What the flattest tiles show is the sensor's noise, by each of these figures.
    flat = np.argsort(texture)[: len(texture) // 5 + 1]
    noise = min(np.median(changes[flat]), np.median(texture[flat]), np.median(grain[flat]))
    textured = texture > max(np.median(texture), 2 * noise, _TILE_PX**2 / 16)
    changed = textured & (changes > 1.3 * noise + 0.25 * texture)
    if changed.sum() <= _WIDESPREAD * max(textured.sum(), 8):
        return False
    # In a bare or dark room a person may hold all the texture, but does not reach across the picture.
    ys, xs = np.nonzero(changed.reshape(rows, columns))
    return bool(np.ptp(xs) + 1 > _WIDESPREAD * columns and np.ptp(ys) + 1 > _WIDESPREAD * rows)


def _copy_new_border(source: Image, target: Image, shift: tuple[float, float]) -> None:
    """What a moved camera brings into view has no earlier picture to differ from."""
    new = shifted(np.pad(np.ones_like(source[2:, 2:]), 1), shift) < 1
    target[new] = source[new]
