"""One tracked region in one bundle, as a row of numbers in pixels and seconds."""

from enum import IntEnum, auto

import cv2
import numpy as np
from numba import njit
from numpy.typing import NDArray

from fallwatch.vision.arrays import Box, Image, Mask, Vector, area
from fallwatch.vision.foreground import View
from fallwatch.vision.mpm import strip_histograms

STRIP_ROWS, STRIP_COLUMNS, STRIP_BINS = 4, 3, 3
_FLOW_SIZE_PX = 48  # every region's flow is found at one size, so that a far person reads like a near one
_LEAST_MOVING_PX = 6


class Shape(IntEnum):
    """Where a patch's weight lies."""

    AREA = 0
    LEFT = auto()
    MIDDLE_X = auto()
    RIGHT = auto()
    TOP = auto()
    UPPER = auto()
    MIDDLE_Y = auto()
    LOWER = auto()
    BOTTOM = auto()
    SPREAD_X = auto()
    SPREAD_Y = auto()
    SLANT = auto()


class Flow(IntEnum):
    """How the moving pixels move, over the bundle."""

    DOWN = 0
    DOWN_LEAST = auto()
    DOWN_MOST = auto()
    DOWN_UPPER_HALF = auto()
    DOWN_LOWER_HALF = auto()
    ACROSS = auto()
    ACROSS_UPPER_HALF = auto()
    SPEED = auto()
    SQUEEZE = auto()
    STRETCH = auto()
    TIPPING = auto()
    COHERENCE = auto()  # how much of the change in the picture the flow explains
    DOWN_PEAK = auto()  # in the fastest frame


BODY = slice(0, len(Shape))
MOTION = slice(BODY.stop, BODY.stop + len(Shape))
FLOW = slice(MOTION.stop, MOTION.stop + len(Flow))
STRIPS = slice(FLOW.stop, FLOW.stop + (STRIP_ROWS + STRIP_COLUMNS) * STRIP_BINS)
CUT_OFF = slice(STRIPS.stop, STRIPS.stop + 3)  # how much of the body lies on the picture's top, sides and bottom
WIDTH = CUT_OFF.stop


class Measurer:
    def __init__(self) -> None:
        self._flow = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
        self._flow.setFinestScale(0)

    def measure(self, view: View, mask: Mask, box: Box) -> Vector:
        row = np.zeros(WIDTH, np.float32)
        moving, body = mask & view.moving, mask & view.silhouette
        row[BODY] = _shape(view.contrast, body) if area(body) >= _LEAST_MOVING_PX else _shape(view.mpm + 1, mask)
        row[BODY][Shape.AREA] = area(body)
        row[MOTION] = row[BODY]
        row[MOTION][Shape.AREA] = 0
        row[CUT_OFF] = area(body[1]), area(body[:, 1]) + area(body[:, -2]), area(body[-2])
        if area(moving) >= _LEAST_MOVING_PX:
            row[MOTION] = _shape(view.mpm, moving)
            row[FLOW] = self._flow_of(view, moving)
            row[STRIPS] = _strips(view.mpm[box.window] * moving[box.window])
        return row

    def _flow_of(self, view: View, moving: Mask) -> Vector:
        box = Box.around(moving)
        window = box.grown(2 + max(box.width, box.height) // 10).window
        height, width = moving[window].shape
        scale = min(2.0, _FLOW_SIZE_PX / (height * width) ** 0.5)
        size = max(24, round(width * scale)), max(24, round(height * scale))
        darkest, brightest = cv2.minMaxLoc(view.steps[-1].after[window])[:2]
        gain = min(4.0, 220 / (brightest - darkest + 1))
        rows, durations = np.zeros((len(view.steps), len(Flow)), np.float32), np.zeros(len(view.steps))
        for index, step in enumerate(view.steps):
            durations[index] = step.duration_s
            changed = moving[window] & (step.change[window] > 0.7 * view.threshold[window])
            if area(changed) < _LEAST_MOVING_PX:
                continue
            before, after = (
                cv2.convertScaleAbs(cv2.resize(image[window], size), alpha=gain, beta=16 - gain * darkest)
                for image in (step.before, step.after)
            )
            weights = cv2.resize(step.change[window] * changed, size)
            flow = self._flow.calc(before, after, None)  # type: ignore[call-overload]
            per_s = width / size[0] / step.duration_s, height / size[1] / step.duration_s
            rows[index] = _flow_row(flow, weights, before, after, *per_s)  # type: ignore[arg-type]
        mean: Vector = np.average(rows, axis=0, weights=durations).astype(np.float32)
        mean[Flow.DOWN_PEAK] = rows[:, Flow.DOWN].max()
        return mean


def _strips(mpm: Image) -> Vector:
    """The published histograms, over the body's own box and range of change, as shares of each strip."""
    counts = strip_histograms(mpm, STRIP_ROWS, STRIP_COLUMNS, STRIP_BINS + 1, largest=0.8 * float(mpm.max()))
    by_strip = counts.reshape(-1, STRIP_BINS + 1)
    shares: Vector = (by_strip[:, 1:] / np.maximum(by_strip.sum(axis=1, keepdims=True), 1)).astype(np.float32)
    return shares.ravel()


@njit(cache=True, nogil=True)
def _shape(strength: Image, mask: Mask) -> Vector:
    """Strong pixels count for more, up to a point, so that shadows and reflections count for little."""
    ys, xs = np.nonzero(mask)
    weights = np.array([strength[ys[i], xs[i]] for i in range(len(ys))])
    weights = np.minimum(weights, 1.2 * weights.mean()) ** 2 + 1e-6
    weights /= weights.sum()
    by_column, by_row = np.cumsum(np.bincount(xs, weights)), np.cumsum(np.bincount(ys, weights))
    x, y = xs - (weights * xs).sum(), ys - (weights * ys).sum()
    spread_x, spread_y = np.sqrt((weights * x * x).sum() + 0.1), np.sqrt((weights * y * y).sum() + 0.1)
    row = np.empty(12, np.float32)
    row[0] = len(ys)
    row[1:4] = np.interp(np.array([0.04, 0.5, 0.96]), by_column, np.arange(len(by_column)))
    row[4:9] = np.interp(np.array([0.03, 0.25, 0.5, 0.75, 0.97]), by_row, np.arange(len(by_row)))
    row[9], row[10], row[11] = spread_x, spread_y, (weights * x * y).sum() / (spread_x * spread_y)
    return row


@njit(cache=True, nogil=True)
def _flow_row(
    flow: Image, strength: Image, before: NDArray[np.uint8], after: NDArray[np.uint8], per_x: float, per_y: float
) -> Vector:
    row = np.zeros(13, np.float32)
    ys, xs = np.nonzero(strength > 0)
    if len(ys) < 4:
        return row
    weights, across, down = np.empty(len(ys)), np.empty(len(ys)), np.empty(len(ys))
    plain_misfit = flow_misfit = 1e-6
    for i in range(len(ys)):
        y, x = ys[i], xs[i]
        weights[i], across[i], down[i] = strength[y, x], flow[y, x, 0] * per_x, flow[y, x, 1] * per_y
        to_y = min(max(round(y + flow[y, x, 1]), 0), len(after) - 1)
        to_x = min(max(round(x + flow[y, x, 0]), 0), after.shape[1] - 1)
        plain_misfit += abs(float(after[y, x]) - float(before[y, x]))
        flow_misfit += abs(float(after[to_y, to_x]) - float(before[y, x]))
    weights /= weights.sum()
    x_off, y_off = xs - (weights * xs).sum(), ys - (weights * ys).sum()
    x_off, y_off = x_off / np.sqrt((weights * x_off**2).sum() + 1), y_off / np.sqrt((weights * y_off**2).sum() + 1)
    upper, lower = weights * (y_off < 0), weights * (y_off >= 0)
    ranked = np.sort(down[:: len(down) // 64 + 1])
    row[0] = (weights * down).sum()
    row[1], row[2] = ranked[len(ranked) // 10], ranked[len(ranked) * 9 // 10]
    row[3], row[4] = (upper * down).sum() / (upper.sum() + 1e-6), (lower * down).sum() / (lower.sum() + 1e-6)
    row[5], row[6] = (weights * across).sum(), (upper * across).sum() / (upper.sum() + 1e-6)
    row[7] = (weights * np.sqrt(across**2 + down**2)).sum()
    row[8], row[9] = -(weights * down * y_off).sum(), (weights * across * x_off).sum()
    row[10] = (weights * (down * x_off - across * y_off)).sum()
    row[11] = max(0.0, 1 - flow_misfit / plain_misfit)
    return row
