"""What a method makes of frames."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from fallwatch.capture.frame import Frame


@dataclass(frozen=True)
class Region:
    """Something that is classified by itself."""

    track: int  # the same from one bundle to the next
    features: NDArray[np.float32]


@dataclass(frozen=True)
class Bundle:
    time_s: float  # of its last frame
    mpm: NDArray[np.float32]
    regions: list[Region]


class Observer(Protocol):
    def feed(self, frame: Frame) -> list[Bundle]:
        """The bundles that this frame completes."""
