"""One tracked region in one bundle, as a row of numbers in pixels and seconds."""

from enum import IntEnum, auto

import cv2
import numpy as np
from numpy.typing import NDArray

from fallwatch.detection.motion.arrays import Box, Image, Mask, Vector, area
from fallwatch.detection.motion.foreground import View
from fallwatch.detection.motion.mpm import strip_histograms
from fallwatch.util.kernels import kernel

STRIP_ROWS, STRIP_COLUMNS, STRIP_BINS = 4, 3, 3
_FLOW_SIZE_PX = 34  # every region's flow is found at one size, so that a far person reads like a near one
_LEAST_MOVING_PX = 6
_GRID = 3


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
    CHANGE = auto()  # the share of the moving pixels that change in one frame
    DOWN_PEAK = auto()  # in the fastest frame


BODY = slice(0, len(Shape))  # first, so a whole row reads as its body's shape
MOTION = slice(BODY.stop, BODY.stop + len(Shape))
FLOW = slice(MOTION.stop, MOTION.stop + len(Flow))
STRIPS = slice(FLOW.stop, FLOW.stop + (STRIP_ROWS + STRIP_COLUMNS) * STRIP_BINS)
CUT_OFF = slice(STRIPS.stop, STRIPS.stop + 3)  # how much of the body lies on the picture's top, sides and bottom
UPSET = CUT_OFF.stop  # whether the camera or the light jumped
OUTLINE = slice(UPSET + 1, UPSET + 1 + _GRID**2)  # how much of each cell of its box the body fills
BEHIND = slice(OUTLINE.stop, OUTLINE.stop + 4)  # the empty room's tone and texture, behind its upper and lower half
WIDTH = BEHIND.stop


class Measurer:
    def __init__(self) -> None:
        self._flow = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
        self._flow.setFinestScale(0)

    def measure(self, view: View, mask: Mask, box: Box) -> Vector:
        row = np.zeros(WIDTH, np.float32)
        moving, body = mask & view.moving, mask & view.silhouette
        is_seen = area(body) >= _LEAST_MOVING_PX
        row[BODY] = _shape(view.contrast, body, *box) if is_seen else _shape(view.mpm, mask, *box)
        row[UPSET] = any(step.upset or step.shift for step in view.steps)
        row[BODY][Shape.AREA] = area(body)
        row[MOTION] = row[BODY]
        row[MOTION][Shape.AREA] = 0
        row[CUT_OFF] = area(body[1]), area(body[:, 1]) + area(body[:, -2]), area(body[-2])
        if is_seen:
            row[OUTLINE.start :] = _setting(view, body, row[BODY])
        if area(moving) >= _LEAST_MOVING_PX:
            row[MOTION] = _shape(view.mpm, moving, *box)
            row[FLOW] = self._flow_of(view, moving)
            row[STRIPS] = _strips(view.mpm[box.window] * moving[box.window])
        return row

    def _flow_of(self, view: View, moving: Mask) -> Vector:
        box = Box.around(moving)
        window = box.grown(2 + max(box.width, box.height) // 10).window
        (height, width), top, left, moving_px = moving[window].shape, window[0].start, window[1].start, area(moving)
        scale = min(2.0, _FLOW_SIZE_PX / (height * width) ** 0.5)
        size = max(20, round(width * scale)), max(20, round(height * scale))
        darkest, brightest = cv2.minMaxLoc(view.steps[-1].after[window])[:2]
        gain = min(4.0, 220 / (brightest - darkest + 1))
        rows, durations = np.zeros((len(view.steps), len(Flow)), np.float32), np.zeros(len(view.steps))
        for index, step in enumerate(view.steps):
            durations[index] = step.duration_s
            change, changed_px = _change_within(step.change, view.threshold, moving, left, top, width, height)
            if changed_px < _LEAST_MOVING_PX:
                continue
            before, after = (
                cv2.convertScaleAbs(cv2.resize(image[window], size), alpha=gain, beta=16 - gain * darkest)
                for image in (step.before, step.after)
            )
            weights = cv2.resize(change, size)
            flow = self._flow.calc(before, after, None)  # type: ignore[call-overload]
            per_s = width / size[0] / step.duration_s, height / size[1] / step.duration_s
            rows[index] = _flow_row(flow, weights, before, after, *per_s)  # type: ignore[arg-type]
            rows[index, Flow.CHANGE] = changed_px / moving_px
        mean: Vector = ((rows * durations[:, None]).sum(axis=0) / durations.sum()).astype(np.float32)
        mean[Flow.DOWN_PEAK] = rows[:, Flow.DOWN].max()
        return mean


def _setting(view: View, body: Mask, shape: Vector) -> Vector:
    """Tone and texture are relative to the room's own, so that they can tell a bed from the floor in any light."""
    left, top, right, bottom = (int(shape[side]) for side in (Shape.LEFT, Shape.TOP, Shape.RIGHT, Shape.BOTTOM))
    outline = cv2.resize(
        body[top : bottom + 1, left : right + 1].astype(np.float32), (_GRID, _GRID), interpolation=cv2.INTER_AREA
    )
    tone, spread = view.tone
    spread += 2
    behind = []
    for rows in (slice(top, (top + bottom) // 2 + 1), slice((top + 3 * bottom) // 4, bottom + 2)):
        mean, deviation = cv2.meanStdDev(view.background[rows, left : right + 1])
        behind += [(mean.item() - tone) / spread, deviation.item() / spread]
    return np.concatenate([outline.ravel(), behind], dtype=np.float32)


def _strips(mpm: Image) -> Vector:
    """The published histograms, over the body's own box and range of change, as shares of each strip."""
    counts = strip_histograms(mpm, STRIP_ROWS, STRIP_COLUMNS, STRIP_BINS + 1, largest=0.8 * float(mpm.max()))
    by_strip = counts.reshape(-1, STRIP_BINS + 1)
    shares: Vector = (by_strip[:, 1:] / np.maximum(by_strip.sum(axis=1, keepdims=True), 1)).astype(np.float32)
    return shares.ravel()


@kernel()
def _change_within(
    change: Image, threshold: Image, moving: Mask, left: int, top: int, width: int, height: int
) -> tuple[Image, int]:
    """One frame's change in a window, where a region moves, and how many pixels that is."""
    result, count = np.empty((height, width), np.float32), 0
    for y in range(height):
        values, limits, moves = change[top + y, left:], threshold[top + y, left:], moving[top + y, left:]
        for x in range(width):
            has_changed = moves[x] & (values[x] > np.float32(0.7) * limits[x])
            result[y, x] = values[x] * has_changed
            count += has_changed
    return result, count


@kernel()
def _shape(strength: Image, mask: Mask, left: int, top: int, right: int, bottom: int) -> Vector:
    """Strong pixels count for more, up to a point, so that shadows and reflections count for little."""
    count = total = 0.0
    for y in range(top, bottom):
        for x in range(left, right):
            count += mask[y, x]
            total += mask[y, x] * strength[y, x]
    cap, product = 1.2 * total / count, 0.0
    by_column, by_row = np.zeros(right - left), np.zeros(bottom - top)
    for y in range(top, bottom):
        for x in range(left, right):
            weight = mask[y, x] * (min(strength[y, x], cap) ** 2 + 1e-6)
            by_column[x - left] += weight
            by_row[y - top] += weight
            product += weight * x * y
    row = np.empty(12, np.float32)
    row[0] = count
    mean_x, row[9] = _profile(by_column, left, np.array([0.04, 0.5, 0.96]), row[1:4])
    mean_y, row[10] = _profile(by_row, top, np.array([0.03, 0.25, 0.5, 0.75, 0.97]), row[4:9])
    row[11] = (product / by_row.sum() - mean_x * mean_y) / (row[9] * row[10])
    return row


@kernel()
def _profile(
    weights: NDArray[np.float64], start: int, shares: NDArray[np.float64], places: Vector
) -> tuple[float, float]:
    """The mean and spread along one axis. Fills in the places that have those shares of the weight before them."""
    total, before, mean, square, found = weights.sum(), 0.0, 0.0, 0.0, 0
    for index in range(len(weights)):
        share = weights[index] / total
        while found < len(shares) and before + share >= shares[found]:
            places[found] = start + index + (shares[found] - before) / share
            found += 1
        before, mean, square = before + share, mean + share * index, square + share * index**2
    return start + mean, (square - mean**2 + 0.1) ** 0.5


@kernel()
def _flow_row(
    flow: Image, strength: Image, before: NDArray[np.uint8], after: NDArray[np.uint8], per_x: float, per_y: float
) -> Vector:
    row = np.zeros(14, np.float32)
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
