"""The kinds of array that the stages hand to each other, and boxes within them."""

from functools import cache
from typing import Any, NamedTuple, Self, cast

import cv2
import numpy as np
from numpy.typing import NDArray

from fallwatch.util.kernels import kernel

Image = NDArray[np.float32]  # grey levels, 0 to 255
Mask = NDArray[np.bool_]
Vector = NDArray[np.float32]


class Box(NamedTuple):
    left: int
    top: int
    right: int  # one past the last column
    bottom: int

    @classmethod
    def around(cls, mask: Mask) -> Self:
        x, y, width, height = cv2.boundingRect(mask.view(np.uint8))
        return cls(x, y, x + width, y + height)

    @property
    def width(self) -> int:
        return self.right - self.left

    @property
    def height(self) -> int:
        return self.bottom - self.top

    @property
    def window(self) -> tuple[slice, slice]:
        return slice(max(self.top, 0), self.bottom), slice(max(self.left, 0), self.right)

    def grown(self, margin: int) -> "Box":
        return Box(self.left - margin, self.top - margin, self.right + margin, self.bottom + margin)

    def gaps(self, other: "Box") -> tuple[int, int]:
        """The space between two boxes, across and down. It is negative where they overlap."""
        return (
            max(self.left, other.left) - min(self.right, other.right),
            max(self.top, other.top) - min(self.bottom, other.bottom),
        )


def area(mask: Mask) -> int:
    return int(np.count_nonzero(mask))


def overlap(a: Mask, b: Mask) -> float:
    """As a share of the smaller."""
    return area(a & b) / max(1, min(area(a), area(b)))


def dilated(mask: Mask, radius: int) -> Mask:
    return cv2.dilate(mask.view(np.uint8), _square(radius)).view(np.bool_)


@cache
def _square(radius: int) -> NDArray[np.uint8]:
    return np.ones((2 * radius + 1,) * 2, np.uint8)


@kernel()
def _rows_around(rows: NDArray[Any], y: int) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
    """That row, between the one above and the one below. Every filter here is mirrored at the borders."""
    last = len(rows) - 1
    return rows[min(abs(y - 1), last)], rows[y], rows[y + 1 if y < last else max(y - 1, 0)]


@kernel()
def _mirror_ends(padded: NDArray[Any]) -> None:
    width = len(padded) - 2
    padded[0], padded[width + 1] = padded[min(2, width)], padded[max(width - 1, 1)]


@kernel()
def despeckled(mask: Mask) -> Mask:
    """Without the pixels that have few neighbours, which are noise."""
    height, width = mask.shape
    result, counts = np.empty((height, width), np.bool_), np.empty(width + 2, np.uint8)
    for y in range(height):
        (above, row, below), target = _rows_around(mask.view(np.uint8), y), result[y].view(np.uint8)
        for x in range(width):
            counts[x + 1] = above[x] + row[x] + below[x]
        _mirror_ends(counts)
        for x in range(width):
            target[x] = row[x] & (np.uint8(counts[x] + counts[x + 1] + counts[x + 2]) >= 5)
    return result


@kernel()
def smoothed(grey: NDArray[np.uint8]) -> Image:
    """A Gaussian blur of 3 by 3. In whole numbers it is exact, and quicker than OpenCV's."""
    height, width = grey.shape
    result, sums = np.empty((height, width), np.float32), np.empty(width + 2, np.int32)
    for y in range(height):
        (above, row, below), target = _rows_around(grey, y), result[y]
        for x in range(width):
            sums[x + 1] = np.int32(above[x]) + 2 * np.int32(row[x]) + np.int32(below[x])
        _mirror_ends(sums)
        for x in range(width):
            target[x] = np.float32(np.int32(sums[x] + 2 * sums[x + 1] + sums[x + 2])) * np.float32(1 / 16)
    return result


def noise_level(change: Image) -> np.float32:
    """The median, since most of a picture shows nothing that moves."""
    sample = change[::6, ::6]
    return cast(np.float32, np.sort(sample, axis=None)[sample.size // 2])


@kernel()
def edge_strength(image: Image) -> Image:
    """Sobel's, in grey levels per pixel."""
    height, width = image.shape
    result = np.empty((height, width), np.float32)
    sums, slopes = np.empty(width + 2, np.float32), np.empty(width + 2, np.float32)
    for y in range(height):
        (above, row, below), target = _rows_around(image, y), result[y]
        for x in range(width):
            sums[x + 1], slopes[x + 1] = above[x] + below[x] + (row[x] + row[x]), below[x] - above[x]
        _mirror_ends(sums)
        _mirror_ends(slopes)
        for x in range(width):
            across, down = sums[x + 2] - sums[x], slopes[x] + slopes[x + 2] + (slopes[x + 1] + slopes[x + 1])
            target[x] = np.sqrt(across * across + down * down) * np.float32(1 / 8)
    return result


def shifted(image: Image, shift: tuple[float, float]) -> Image:
    matrix = np.array([[1, 0, shift[0]], [0, 1, shift[1]]], np.float32)
    return cast(Image, cv2.warpAffine(image, matrix, image.shape[::-1], borderMode=cv2.BORDER_REPLICATE))
