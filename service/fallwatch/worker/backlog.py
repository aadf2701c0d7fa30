"""Frames between decoding and analysis. When analysis falls behind the oldest go, so an alarm is never stale."""

import threading
from collections import deque

from fallwatch.capture.frame import Frame

LONGEST_WAIT_S = 3.0
MOST_PIXELS = 50_000_000  # 75 MB: 160 frames of 640x480, or 24 of 1080p


class Backlog:
    def __init__(self) -> None:
        self._frames: deque[tuple[float, Frame]] = deque()
        self._changed = threading.Condition()
        self._closed = False

    def put(self, frame: Frame, now_s: float) -> int:
        """How many frames were dropped to make room."""
        room = max(1, MOST_PIXELS // (frame.picture.width * frame.picture.height))
        dropped = 0
        with self._changed:
            self._frames.append((now_s, frame))
            while len(self._frames) > room or now_s - self._frames[0][0] > LONGEST_WAIT_S:
                self._frames.popleft()
                dropped += 1
            self._changed.notify()
        return dropped

    def take(self) -> Frame | None:
        """Waits for a frame. None once the backlog is closed and empty."""
        with self._changed:
            self._changed.wait_for(lambda: self._frames or self._closed)
            return self._frames.popleft()[1] if self._frames else None

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify()
