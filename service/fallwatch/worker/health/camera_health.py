"""One camera's counts, and what they say of its health. Times are passed in, from a monotonic clock."""

import math
from bisect import bisect_left

from fallwatch.protocol.heartbeat import FRAME_TIME_BOUNDS_S, CameraReport, CameraStatus, Health

BLIND_AFTER_S = 8.0  # longer than the decoder's own time-out, whose message says more
DEGRADED_FOR_S = 10.0  # after the latest lost frame
UNBROKEN_FOR_S = 3.0  # what it takes to see a fall, after the detector has started afresh or missed a stretch
SHED = "its worker is overloaded, and has given it up so that other rooms stay watched"
AWAITS_KEYFRAME = "it is connected, and waits for a first keyframe; if this lasts, shorten its keyframe interval"
STUCK_AFTER_S = 20.0  # longer than any time-out of a source that has been sending pictures
STUCK_CONNECTING_AFTER_S = 60.0  # which may take a name's look-up, that nothing can interrupt, and then a keyframe
_HARMLESS_LOSS = 5  # frames in a row, which the detector bridges
_CRASHES_FOR_DISTRUST = 2
_LONGEST_REASON = 1000


class CameraHealth:
    """Only the camera's own thread writes, so nothing needs a lock."""

    def __init__(self, now_s: float) -> None:
        self.picture_fault: str | None = None
        self.orientation_fault: str | None = None
        self.has_lost_depth = False
        self.encoder_fault: str | None = None  # set by the worker
        self._is_connected = self._awaits_keyframe = False
        self._read_at_s = self._watched_at_s = now_s
        self._has_scored = False
        self._crashes_in_a_row = 0  # since it last scored something that moves
        self._analysing_since_s = math.inf
        self._dropped_at_s = self._damaged_at_s = self._crashed_at_s = self._broken_at_s = -math.inf
        self._failed_at_s: dict[str, float] = {}  # by part, of those that detection does not need
        self._failure: str | None = None
        self._dropped = self._dropped_in_a_row = self._crashes = self._connection_failures = 0
        self._analysis_s = 0.0
        self._frames_by_time = [0] * (len(FRAME_TIME_BOUNDS_S) + 1)

    def frame_read(self, now_s: float, dropped: int, damaged: int = 0) -> None:
        self._read_at_s, self._is_connected = now_s, True
        if dropped:
            self._dropped += dropped
            self._dropped_in_a_row += dropped
            self._dropped_at_s = now_s
            if self._dropped_in_a_row > _HARMLESS_LOSS:
                self._broken_at_s = now_s
        if damaged:
            self._dropped += damaged
            self._damaged_at_s = now_s

    def connected(self, now_s: float) -> None:
        """Data comes, so the last failure is over. The room is not watched yet."""
        self._read_at_s, self._awaits_keyframe, self._failure = now_s, True, None

    def disconnected(self, now_s: float) -> None:
        self._read_at_s, self._is_connected, self._awaits_keyframe = now_s, False, False

    def paused(self, now_s: float) -> None:
        """One that awaits its turn to start has not failed. The server allows only so long for a first report."""
        self.disconnected(now_s)
        if not (self._has_scored or self._failure):
            self._watched_at_s = now_s

    def connection_failed(self, now_s: float, reason: str) -> None:
        self._failure, self._watched_at_s = reason[:_LONGEST_REASON], -math.inf
        self.disconnected(now_s)
        self._connection_failures += 1

    def analysis_began(self, now_s: float) -> None:
        self._analysing_since_s = now_s

    def analysis_ended(self, now_s: float) -> None:
        took_s = now_s - self._analysing_since_s
        self._analysis_s += took_s
        self._frames_by_time[bisect_left(FRAME_TIME_BOUNDS_S, took_s)] += 1
        self._analysing_since_s, self._dropped_in_a_row = math.inf, 0

    def bundle_scored(self, now_s: float, has_regions: bool = True) -> None:
        """Nothing else makes a room count as watched. An empty bundle cannot show that a failing detector is mended."""
        is_trusted = has_regions or self._crashes_in_a_row < _CRASHES_FOR_DISTRUST
        if is_trusted and now_s - self._broken_at_s >= UNBROKEN_FOR_S:
            self._watched_at_s, self._has_scored = now_s, True
            if has_regions:
                self._crashes_in_a_row = 0
        self._failure, self._awaits_keyframe = None, False

    def model_changed(self) -> None:
        self._crashes_in_a_row = 0

    def analysis_crashed(self, now_s: float) -> None:
        self._failure = None
        self._crashes += 1
        self._crashes_in_a_row += 1
        self._crashed_at_s = self._broken_at_s = now_s
        self._analysing_since_s = math.inf

    def crashed_lately(self, now_s: float) -> bool:
        return now_s - self._crashed_at_s < DEGRADED_FOR_S

    def part_failed(self, now_s: float, part: str) -> None:
        self._failed_at_s = self._failed_at_s | {part: now_s}  # a new one, since another thread may be reading

    def parts_failed_lately(self, now_s: float) -> list[str]:
        return [part for part, at_s in self._failed_at_s.items() if now_s - at_s < DEGRADED_FOR_S]

    def is_stuck(self, now_s: float) -> bool:
        """A thread hangs in a library, and only a new process can end that."""
        return now_s - self._read_at_s > (STUCK_AFTER_S if self._is_connected else STUCK_CONNECTING_AFTER_S)

    def report(self, now_s: float, is_shed: bool = False, someone_is_down: bool | None = None) -> CameraReport:
        return CameraReport(
            health=Health(status=CameraStatus.OFFLINE, reason=SHED) if is_shed else self._health(now_s),
            is_shed=is_shed,
            someone_is_down=someone_is_down,
            dropped_frames=self._dropped + self._crashes,
            connection_failures=self._connection_failures,
            analysis_s=self._analysis_s,
            frames_by_time=self._frames_by_time,
        )

    def _health(self, now_s: float) -> Health | None:
        if failure := self._failure:
            return Health(status=CameraStatus.OFFLINE, reason=failure)
        if now_s - self._watched_at_s > BLIND_AFTER_S:
            return Health(status=CameraStatus.OFFLINE, reason=self._why_unscored(now_s))
        if fault := self.picture_fault:
            return Health(status=CameraStatus.DEGRADED, reason=fault, is_blind=True)
        if not self._has_scored:
            return None
        if fault := self.orientation_fault:
            return Health(status=CameraStatus.DEGRADED, reason=fault)
        if self.crashed_lately(now_s):
            return Health(status=CameraStatus.DEGRADED, reason="the detector failed on a picture; see the worker's log")
        if now_s - self._dropped_at_s < DEGRADED_FOR_S:
            return Health(status=CameraStatus.DEGRADED, reason="analysis cannot keep up, so frames are dropped")
        if now_s - self._damaged_at_s < DEGRADED_FOR_S:
            return Health(status=CameraStatus.DEGRADED, reason="pictures arrive damaged, and are left out")
        if self.has_lost_depth:
            return Health(status=CameraStatus.DEGRADED, reason="depth has stopped, so only colour is watched")
        if parts := self.parts_failed_lately(now_s):
            return Health(status=CameraStatus.DEGRADED, reason=f"{parts[0]} failed on a picture; see the worker's log")
        if fault := self.encoder_fault:
            return Health(status=CameraStatus.DEGRADED, reason=f"watched by motion alone: {fault}"[:_LONGEST_REASON])
        return Health(status=CameraStatus.ONLINE)

    def _why_unscored(self, now_s: float) -> str:
        if self.crashed_lately(now_s) or self._crashes_in_a_row >= _CRASHES_FOR_DISTRUST:
            return "the detector keeps failing; see the worker's log"
        if now_s - self._dropped_at_s < DEGRADED_FOR_S:
            return "analysis cannot keep up, and too many frames are dropped to see a fall"
        return AWAITS_KEYFRAME if self._awaits_keyframe else f"no picture was analysed for {BLIND_AFTER_S:g} s"
