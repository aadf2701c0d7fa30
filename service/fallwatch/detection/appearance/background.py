"""The thread on which live cameras take any look that is not a fall's.

After a start or a break in the network, every camera wants to search its room, and all of those looks at once would
leave no time to watch for falls.
"""

import math
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from fallwatch.util.priority import lower_priority

_GIVES_WAY_AT_LAG_S, _GIVES_WAY_FOR_S = 0.3, 1.0

Result = TypeVar("Result")


class BackgroundThread:
    """It takes one job at a time and keeps no queue, since a picture that has waited is out of date."""

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, "background", lower_priority)
        self._is_taken = threading.Lock()
        self._gives_way_until_s, self._taken_s = 0.0, math.inf

    @property
    def busy_for_s(self) -> float:
        """With its present job."""
        return max(time.monotonic() - self._taken_s, 0.0)

    def note_lag(self, lag_s: float) -> None:
        if lag_s > _GIVES_WAY_AT_LAG_S:
            self._gives_way_until_s = time.monotonic() + _GIVES_WAY_FOR_S

    def offer(self, job: Callable[[], Result], is_overdue: bool = False) -> Future[Result] | None:
        """None while it has another job, or while any camera is behind and this one can wait."""
        gives_way = not is_overdue and time.monotonic() < self._gives_way_until_s
        if gives_way or not self._is_taken.acquire(blocking=False):
            return None
        self._taken_s = time.monotonic()
        return self._thread.submit(self._run, job)

    def _run(self, job: Callable[[], Result]) -> Result:
        try:
            return job()
        finally:
            self._taken_s = math.inf
            self._is_taken.release()


BACKGROUND = BackgroundThread()
