"""How a body lies now, against how it stood.

No feature here holds a speed, so a person who slid to the floor reads like one who fell there.
"""

import numpy as np
from numpy.typing import ArrayLike

from fallwatch.vision.arrays import Vector
from fallwatch.vision.history import History
from fallwatch.vision.measures import BEHIND, BODY, CUT_OFF, FLOW, OUTLINE, Flow, Shape
from fallwatch.vision.shapes import HEIGHTS, SPREADS, relative, sizes

_FADING = np.array([[0.93], [0.99]])  # per moving bundle: how fast a tall posture is forgotten, briefly and at length
_SLENDER = 2.5  # times as tall as wide; no one is more upright than that
_TRAVEL = [Flow.DOWN, Flow.DOWN_UPPER_HALF, Flow.DOWN_LOWER_HALF, Flow.SQUEEZE]


def posture(history: History) -> Vector:
    """Three moments stand for standing. No one of them is sure, since a person also grows by nearing the camera."""
    now, moves = history.recent[0], history.moves
    body, shapes = now[BODY], moves[:, BODY]
    heights = shapes[:, Shape.BOTTOM] - shapes[:, Shape.TOP] + 1
    last = _last_upright(shapes, heights)
    moments = [*np.argmax(heights * _FADING ** np.arange(len(moves)), axis=1), last]
    stood, own_size = shapes[moments], float(sizes(body))
    size = np.maximum(sizes(stood), 0.5 * own_size)[:, None]
    tones, textures, ground = now[BEHIND][0::2], now[BEHIND][1::2], moves[moments, BEHIND][:, 2:]
    against_standing = [
        relative(stood, body, size),
        (body[HEIGHTS] - stood[:, HEIGHTS]) / size,
        (body[HEIGHTS] - stood[:, Shape.BOTTOM, None]) / size,
        body[SPREADS] / stood[:, SPREADS],
        own_size / size,
        body[Shape.AREA] / size**2,
        moves[moments, CUT_OFF] / size,
        moves[:, FLOW][:, _TRAVEL].cumsum(axis=0)[moments] / size,
        np.abs(tones - ground[:, :1]),
        textures - ground[:, 1:],
    ]
    parts: list[ArrayLike] = [
        [np.log(own_size), abs(tones[0] - tones[1]), heights[last] / heights.max()],
        relative(body[None], body, own_size)[0],
        now[CUT_OFF] / own_size,
        now[OUTLINE],
        textures,
        np.hstack(against_standing).ravel(),
        _way_down(moves[: last + 1], body, float(size[-1, 0])),
    ]
    return np.concatenate(parts, dtype=np.float32)


def _last_upright(shapes: Vector, heights: Vector) -> int:
    slenderness = np.minimum(heights / (shapes[:, Shape.RIGHT] - shapes[:, Shape.LEFT] + 1), _SLENDER)
    is_whole = heights > 0.4 * heights.max()
    last = int(np.argmax(is_whole & (slenderness >= 0.85 * slenderness[is_whole].max())))
    return last + int(np.argmax(heights[last : last + 4]))


def _way_down(moves: Vector, body: Vector, size: float) -> Vector:
    """Someone who goes to bed sits first, and then lifts their feet."""
    shapes = moves[:, BODY]
    stood, heights = shapes[-1], np.sort(shapes[:, HEIGHTS], axis=0)
    halfway = int(np.argmin(np.abs(shapes[:, Shape.TOP] - (stood[Shape.TOP] + body[Shape.TOP]) / 2)))
    lifted = np.minimum(moves[: halfway + 1, FLOW][:, Flow.DOWN_LOWER_HALF], 0).sum()
    tall = stood[Shape.BOTTOM] - stood[Shape.TOP] + 1
    parts: list[ArrayLike] = [
        relative(shapes[[halfway, len(shapes) // 2]], body, size).ravel(),
        (heights[[-1, len(shapes) // 2]] - body[HEIGHTS]).ravel() / size,
        [lifted / size, (body[Shape.TOP] - stood[Shape.TOP]) / tall, (body[Shape.BOTTOM] - body[Shape.TOP]) / tall],
    ]
    return np.concatenate(parts, dtype=np.float32)
