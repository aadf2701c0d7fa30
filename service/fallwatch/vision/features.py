"""A region's history as the forests see it: in body sizes, with nothing that says where in the picture it is.

A vector has two parts. The posture part holds no speeds, so that a person who slid to the floor reads like one who
fell there. The motion part is lined up on the bundle of the fastest descent, so that a fall reads the same at each of
the bundles that follow it.
"""

import numpy as np
from numpy.typing import ArrayLike

from fallwatch.vision.arrays import Vector
from fallwatch.vision.history import History
from fallwatch.vision.measures import BODY, CUT_OFF, FLOW, MOTION, STRIPS, WIDTH, Flow, Shape

_HEIGHTS = slice(Shape.TOP, Shape.BOTTOM + 1)
_SIDEWAYS = [Flow.ACROSS, Flow.ACROSS_UPPER_HALF, Flow.TIPPING]
_AROUND_PEAK = np.arange(-3, 5)  # in bundles before it
_FADING = (0.93, 0.99)  # per moving bundle: how fast an upright posture is forgotten, briefly and at length


def describe(history: History) -> Vector:
    return np.concatenate([_posture(history), _motion(history.recent)], dtype=np.float32)


def _posture(history: History) -> Vector:
    now, moves = history.recent[0], history.moves
    body = now[BODY]
    own_size = float(_sizes(body))
    parts = [[np.log(own_size)], _relative(body[None], body, own_size)[0], now[CUT_OFF] / own_size]
    heights = moves[:, BODY][:, Shape.BOTTOM] - moves[:, BODY][:, Shape.TOP] + 1
    for fading in _FADING:
        tallest = int(np.argmax(heights * fading ** np.arange(len(moves))))
        upright, since = moves[tallest, BODY], moves[: tallest + 1]
        size = max(float(_sizes(upright)), 0.5 * own_size)
        travel = since[:, FLOW][:, [Flow.DOWN, Flow.DOWN_UPPER_HALF, Flow.DOWN_LOWER_HALF, Flow.SQUEEZE]].sum(axis=0)
        parts += [
            _relative(upright[None], body, size)[0],
            (body[_HEIGHTS] - upright[_HEIGHTS]) / size,
            (body[_HEIGHTS] - upright[Shape.BOTTOM]) / size,
            body[[Shape.SPREAD_X, Shape.SPREAD_Y]] / upright[[Shape.SPREAD_X, Shape.SPREAD_Y]],
            [own_size / size, body[Shape.AREA] / size**2],
            moves[tallest, CUT_OFF] / size,
            travel / size,
        ]
    return np.concatenate(parts, dtype=np.float32)


def _motion(recent: Vector) -> Vector:
    count, body = len(recent), recent[0, BODY]
    sizes = np.maximum(_sizes(recent[:, BODY].T), _sizes(recent[:, MOTION].T))
    size = np.sort(sizes)[count * 3 // 4]
    flows = recent[:, FLOW] / size
    flows[:, Flow.COHERENCE] *= size
    moving = recent[:, MOTION][:, Shape.AREA] / size**2
    weight = np.sqrt(moving / (moving.max() + 1e-6))
    descent = weight * (flows[:, Flow.DOWN] + flows[:, Flow.DOWN_UPPER_HALF]) / 2
    peak = int(np.argmax(np.convolve(descent, [0.25, 0.5, 0.25])[1:-1]))
    flows[:, _SIDEWAYS] *= np.copysign(1, flows[max(peak - 1, 0) : peak + 2, Flow.ACROSS_UPPER_HALF].sum())

    rows = np.hstack(
        [
            flows,
            _relative(recent[:, MOTION], body, size),
            _relative(recent[:, BODY], body, size),
            recent[:, CUT_OFF] / size,
        ]
    )
    lined_up = np.clip(peak + _AROUND_PEAK, 0, count - 1)
    weighted = flows * weight[:, None]
    after, around = weighted[: max(peak - 1, 0)], weighted[max(peak - 3, 0) : peak + 4]
    middles = recent[:, MOTION][:, [Shape.TOP, Shape.UPPER, Shape.MIDDLE_Y]] / size
    parts: list[ArrayLike] = [
        [peak, np.log(size), weight[: max(peak - 1, 1)].mean()],
        rows[lined_up].ravel(),
        recent[lined_up[2:5], STRIPS].ravel(),
        rows[0],
        rows[min(1, count - 1), : len(Flow)],
        weight[np.minimum(np.arange(4), count - 1)],
        weighted.max(axis=0),
        weighted.min(axis=0),
        around.sum(axis=0),
        after.sum(axis=0),
        weighted[max(peak - 1, 0) : peak + 2].sum(axis=0),
        *(_largest_drop(middles, lag) for lag in (1, 2, 3, 5)),
    ]
    return np.concatenate(parts, dtype=np.float32)


def _largest_drop(heights: Vector, lag: int) -> Vector:
    drop: Vector = (heights - heights[np.minimum(np.arange(len(heights)) + lag, len(heights) - 1)]).max(axis=0)
    return drop


def _sizes(shapes: Vector) -> Vector:
    """About the length of a body, whichever way it lies."""
    sizes: Vector = 3.5 * np.hypot(shapes[Shape.SPREAD_X], shapes[Shape.SPREAD_Y]) + 2
    return sizes


def _relative(shapes: Vector, body: Vector, size: float) -> Vector:
    """Shapes in body sizes, from the middle of the body as it is now."""
    rows = np.empty((len(shapes), 13), np.float32)
    rows[:, :5] = (shapes[:, _HEIGHTS] - body[Shape.MIDDLE_Y]) / size
    rows[:, 5] = np.abs(shapes[:, Shape.MIDDLE_X] - body[Shape.MIDDLE_X]) / size
    rows[:, 6] = (shapes[:, Shape.RIGHT] - shapes[:, Shape.LEFT]) / size
    rows[:, 7] = (shapes[:, Shape.BOTTOM] - shapes[:, Shape.TOP]) / size
    rows[:, 8] = np.sqrt(shapes[:, Shape.AREA]) / size
    rows[:, 9:11] = shapes[:, Shape.SPREAD_X : Shape.SPREAD_Y + 1] / size
    rows[:, 11] = np.log(shapes[:, Shape.SPREAD_Y] / shapes[:, Shape.SPREAD_X])
    rows[:, 12] = np.abs(shapes[:, Shape.SLANT])
    return rows


_BLANK = History().then(np.ones(WIDTH, np.float32))
POSTURE_COUNT = len(_posture(_BLANK))
FEATURE_COUNT = len(describe(_BLANK))
