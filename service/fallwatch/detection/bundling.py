"""A camera's frames, at whatever rate they come, resampled by their timestamps into bundles."""

import math
from dataclasses import dataclass

LONGEST_GAP_S = 2.0  # across a longer one, pictures say nothing about the motion between them


@dataclass(frozen=True)
class Slots:
    """What one frame does for the bundles."""

    count: int  # how many ticks of the method's clock it stands for: none on a fast camera, several on a slow one
    after_gap: bool = False


class Resampler:
    def __init__(self, rate_hz: float) -> None:
        self._rate_hz = rate_hz
        self._origin_s = 0.0
        self._last_s = -math.inf
        self._ticks = 0

    def slots(self, time_s: float) -> Slots:
        after_gap = not 0 <= time_s - self._last_s <= LONGEST_GAP_S
        if after_gap:
            self._origin_s, self._ticks = time_s, 0
        self._last_s = time_s
        # A quarter of a tick early is on time, or a camera at the method's own rate would lose frames to its jitter.
        due = math.floor((time_s - self._origin_s) * self._rate_hz + 0.25) + 1
        count, self._ticks = due - self._ticks, due
        return Slots(count, after_gap)
