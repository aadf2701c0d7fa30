"""Whether a camera that sends frames still shows its room."""

import math
import zlib
from collections import deque
from statistics import median

import cv2
import numpy as np

from fallwatch.capture.frame import Frame, Pixels
from fallwatch.vision.arrays import Image

BLANK_FOR_S = 10.0
FROZEN_FOR_S = 30.0
_LOOK_EVERY_S = 1.0
_LEAST_RATE_HZ, _FRAMES_TIMED = 2.5, 10
_AREA_PX = 160 * 120
_KEY_FRAMES_KEPT, _REPEATS = 30, 2
_MOTION, _MOVING_SHARE = 8, 0.01  # grey levels; a clock in the corner changes less of the picture
_LEAST_DETAIL = 0.8  # grey levels that a tenth of a room's patches stand out by, even in the dark
_BLACK = 30  # grey levels


class PictureWatch:
    """An encoder repeats a quiet room exactly between key frames, but sensor noise keeps any two of those apart."""

    def __init__(self) -> None:
        self._looked_s = self._key_s = -math.inf
        self._moved_s = self._shown_s = 0.0
        self._last: Image = np.empty((0, 0), np.float32)
        self._steps_s: deque[float] = deque(maxlen=_FRAMES_TIMED)
        self._frame_s = 0.0
        self._keys: deque[int] = deque(maxlen=_KEY_FRAMES_KEPT)  # their checksums, since the last motion

    def look(self, frame: Frame) -> None:
        self._steps_s.append(frame.time_s - self._frame_s)
        self._frame_s = frame.time_s
        is_key = frame.packets is None or frame.picture.key_frame
        if is_key and abs(frame.time_s - self._key_s) >= _LOOK_EVERY_S:
            self._key_s = frame.time_s
            self._keys.append(zlib.crc32(_small(frame).tobytes()))
        if abs(frame.time_s - self._looked_s) < _LOOK_EVERY_S:
            return
        picture = _small(frame).astype(np.float32)
        if picture.shape != self._last.shape or np.mean(np.abs(picture - self._last) > _MOTION) > _MOVING_SHARE:
            self._moved_s = self._shown_s = frame.time_s
            self._keys.clear()
        elif _has_detail(picture):
            self._shown_s = frame.time_s
        self._looked_s, self._last = frame.time_s, picture

    @property
    def fault(self) -> str | None:
        if len(self._steps_s) == _FRAMES_TIMED and median(self._steps_s) > 1 / _LEAST_RATE_HZ:
            return f"fewer than {_LEAST_RATE_HZ:g} pictures come a second, too few to see a fall"
        if self._looked_s - self._shown_s >= BLANK_FOR_S:
            return "the picture is black" if self._last.mean() < _BLACK else "the lens is covered, or sees nothing"
        if self._looked_s - self._moved_s >= FROZEN_FOR_S and len(self._keys) - len(set(self._keys)) >= _REPEATS:
            return "the picture is frozen"
        return None


def _small(frame: Frame) -> Pixels:
    return frame.grey(frame.size_for(_AREA_PX))


def _has_detail(picture: Image) -> bool:
    """Averaging takes out the noise of a dark picture, and the blur the glow through a cloth."""
    coarse = cv2.resize(picture, (20, 15), interpolation=cv2.INTER_AREA)
    return bool(np.quantile(np.abs(coarse - cv2.blur(coarse, (3, 3)))[1:-1, 1:-1], 0.9) > _LEAST_DETAIL)
