"""A region's history as the forests see it: in body sizes, with nothing that says where in the picture it is."""

import numpy as np
from numpy.typing import ArrayLike

from fallwatch.vision.arrays import Vector
from fallwatch.vision.history import History
from fallwatch.vision.measures import BODY, CUT_OFF, FLOW, MOTION, STRIPS, UPSET, WIDTH, Flow, Shape
from fallwatch.vision.posture import posture
from fallwatch.vision.shapes import relative, sizes

_SIDEWAYS = [Flow.ACROSS, Flow.ACROSS_UPPER_HALF, Flow.TIPPING]
_AROUND_PEAK = np.arange(-3, 5)  # in bundles before it


def describe(history: History) -> Vector:
    """The first POSTURE_COUNT features are all that the forest for `person.down` sees."""
    return np.concatenate([posture(history), _motion(history.recent)])


def _motion(recent: Vector) -> Vector:
    """Lined up on the fastest descent, so that a fall reads the same in each of the bundles that follow it."""
    count, body = len(recent), recent[0, BODY]
    size = np.sort(np.maximum(sizes(recent[:, BODY]), sizes(recent[:, MOTION])))[count * 3 // 4]
    flows = recent[:, FLOW] / size
    flows[:, [Flow.COHERENCE, Flow.CHANGE]] *= size
    moving = recent[:, MOTION][:, Shape.AREA] / size**2
    weight = np.sqrt(moving / (moving.max() + 1e-6))
    descent = weight * (flows[:, Flow.DOWN] + flows[:, Flow.DOWN_UPPER_HALF]) / 2
    peak = int(np.argmax(np.convolve(descent, [0.25, 0.5, 0.25])[1:-1]))
    flows[:, _SIDEWAYS] *= np.copysign(1, flows[max(peak - 1, 0) : peak + 2, Flow.ACROSS_UPPER_HALF].sum())

    rows = np.hstack(
        [
            flows,
            relative(recent[:, MOTION], body, size),
            relative(recent[:, BODY], body, size),
            recent[:, CUT_OFF] / size,
        ]
    )
    lined_up = np.clip(peak + _AROUND_PEAK, 0, count - 1)
    weighted = flows * weight[:, None]
    after, around = weighted[: max(peak - 1, 0)], weighted[max(peak - 3, 0) : peak + 4]
    middles = recent[:, MOTION][:, [Shape.TOP, Shape.UPPER, Shape.MIDDLE_Y]] / size
    parts: list[ArrayLike] = [
        [recent[:, UPSET].sum(), recent[lined_up[2:6], UPSET].sum()],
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


_BLANK = History().then(np.ones(WIDTH, np.float32))
POSTURE_COUNT = len(posture(_BLANK))
FEATURE_COUNT = len(describe(_BLANK))
