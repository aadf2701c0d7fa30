"""Measured shapes, in units of a body's size."""

from typing import cast

import numpy as np
from numba import njit

from fallwatch.vision.arrays import Vector
from fallwatch.vision.measures import Shape

HEIGHTS = slice(Shape.TOP, Shape.BOTTOM + 1)
SPREADS = slice(Shape.SPREAD_X, Shape.SPREAD_Y + 1)
_LENGTHS = 11  # of the columns of a relative shape; the rest are ratios


def sizes(shapes: Vector) -> Vector:
    """About the length of a body, whichever way it lies."""
    return cast(Vector, 3.5 * np.hypot(shapes[..., Shape.SPREAD_X], shapes[..., Shape.SPREAD_Y]) + 2)


def relative(shapes: Vector, body: Vector, size: float | Vector) -> Vector:
    """From the middle of the body as it is now. `size` is one for all shapes, or a column with one for each."""
    rows = _relative(np.ascontiguousarray(shapes), np.ascontiguousarray(body))
    rows[:, :_LENGTHS] /= size
    return rows


@njit(cache=True, nogil=True)
def _relative(shapes: Vector, body: Vector) -> Vector:
    rows = np.empty((len(shapes), _LENGTHS + 4), np.float32)
    body_along, body_across = _axis(body)
    for index in range(len(shapes)):
        row, shape = rows[index], shapes[index]
        for level in range(5):
            row[level] = shape[Shape.TOP.value + level] - body[Shape.MIDDLE_Y.value]
        row[5] = abs(shape[Shape.MIDDLE_X.value] - body[Shape.MIDDLE_X.value])
        row[6], row[7] = shape[Shape.RIGHT.value] - shape[Shape.LEFT.value], row[4] - row[0]
        row[8], row[9], row[10] = (
            shape[Shape.AREA.value] ** 0.5,
            shape[Shape.SPREAD_X.value],
            shape[Shape.SPREAD_Y.value],
        )
        along, across = _axis(shape)
        row[11], row[12] = np.log(row[10] / row[9]), abs(shape[Shape.SLANT.value])
        row[13], row[14] = along * body_along + across * body_across, np.hypot(along, across)
    return rows


@njit(cache=True, nogil=True)
def _axis(shape: Vector) -> tuple[float, float]:
    """The long axis at twice its angle, and longer for a thinner shape, so that a product tells how far it turned."""
    x, y = shape[Shape.SPREAD_X.value], shape[Shape.SPREAD_Y.value]
    return (y * y - x * x) / (x * x + y * y), 2 * shape[Shape.SLANT.value] * x * y / (x * x + y * y)
