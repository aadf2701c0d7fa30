"""Whether people keep appearing upside down or sideways."""

import math
from collections import Counter, deque
from concurrent.futures import Future

from fallwatch.capture.frame import Frame
from fallwatch.config.camera import Rotation
from fallwatch.detection.appearance.background import BACKGROUND
from fallwatch.detection.motion.arrays import Box, area
from fallwatch.detection.motion.observation import Bundle
from fallwatch.detection.orientation import Shares, advice_for, needed_rotation, view_of
from fallwatch.detection.zones import in_shares

VOTES, MAJORITY = 6, 5
UPRIGHT_VOTES = 2  # most cameras hang right, and each vote costs four looks
LOOK_EVERY_S, ONCE_SETTLED_S = 10.0, 600.0
_LEAST_BODY_SHARE = 0.01  # of the picture


class OrientationMonitor:
    """It looks at whoever moves: often until its votes agree or after one that differs, and else seldom."""

    def __init__(self) -> None:
        self.fault: str | None = None
        self._votes: deque[Rotation | None] = deque(maxlen=VOTES)
        self._pending: Future[Rotation | None] | None = None
        self._due_s = -math.inf

    def look(self, frame: Frame, bundle: Bundle) -> None:
        if self._pending and self._pending.done():
            done, self._pending = self._pending, None
            self._count(done.result(), frame)
        if not self._pending and frame.time_s >= self._due_s and (person := where_someone_moves(bundle)):
            self._pending = BACKGROUND.offer(lambda: needed_rotation(view_of(frame, person)))
            if self._pending:
                self._due_s = frame.time_s + LOOK_EVERY_S

    def _count(self, vote: Rotation | None, frame: Frame) -> None:
        self._votes.append(vote)
        ((needed, count),) = Counter(self._votes).most_common(1)
        if needed is not None and count >= MAJORITY:
            told = f"people appear {advice_for(needed, frame.rotate)}, or next to no fall is found"
            self.fault = told if needed else None
        is_upright = count == len(self._votes) >= UPRIGHT_VOTES and needed is Rotation.NONE
        if is_upright or (len(self._votes) == VOTES and vote in (needed, None)):
            self._due_s = frame.time_s + ONCE_SETTLED_S


def where_someone_moves(bundle: Bundle) -> Shares | None:
    """The largest thing that moves, if that is large enough and there is light."""
    moving = [region.body.mask for region in bundle.regions if region.body and region.body.history.stirs]
    if not moving or not bundle.room or bundle.room.is_depth:
        return None
    mask = max(moving, key=area)
    return in_shares(Box.around(mask), mask.shape) if area(mask) > _LEAST_BODY_SHARE * mask.size else None
