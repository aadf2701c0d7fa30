"""Which worker is to watch which camera. It only decides: `leases` carries it out."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

from fallwatch.config.camera import LOCAL_WORKER_PREFIX
from fallwatch.protocol.heartbeat import CameraStatus, Heartbeat
from fallwatch.server.alarms.rules.coverage import ReceivedHeartbeat
from fallwatch.server.cluster.liveness import WorkerLiveness
from fallwatch.server.store.cameras import NOBODY, StoredCamera

WARM_AFTER_FRAMES = 30  # until then a successor's detector could miss a fall that has begun
LONGEST_HAND_OVER_S = 30.0
PASSED_OVER_FOR_S = 600.0
_UNEVEN_BY = 0.1  # of a worker's capacity, even after the move
_MOST_AT_ONCE = 256
_MOST_EVENED_AT_ONCE = 32


@dataclass(frozen=True)
class Move:
    camera: StoredCamera
    worker: str
    successor: str | None = None


class CameraScheduler:
    def __init__(self, liveness: WorkerLiveness) -> None:
        self._liveness = liveness
        self._offered_s: dict[str, float] = {}  # by camera, for hand-overs that are under way
        self._failed_s: dict[str, float] = {}  # by worker: it shed a camera, or could not open one that another could
        self._overloaded: dict[str, float] = {}  # by worker that has shed a camera since it started: when it started

    def moves(self, all_cameras: Sequence[StoredCamera], heartbeats: Mapping[str, ReceivedHeartbeat]) -> list[Move]:
        now_s = self._liveness.now_s
        self._offered_s = {each.id: self._offered_s.get(each.id, now_s) for each in all_cameras if each.successor}
        self._failed_s = {name: at_s for name, at_s in self._failed_s.items() if now_s - at_s < PASSED_OVER_FOR_S}
        present = {name: each.heartbeat for name, each in heartbeats.items() if self._liveness.is_present(name)}
        self._note_overloads(present)
        loads = _Workloads(present, all_cameras)
        movable = [camera for camera in all_cameras if camera.config.is_movable]
        # Cameras that have just lost their worker have the first claim on what room there is.
        urgent = sorted(movable, key=lambda camera: camera.worker == NOBODY)
        moves = list(islice(filter(None, (self._needed(camera, loads) for camera in urgent)), _MOST_AT_ONCE))
        return moves if moves or self._offered_s else list(self._evening_out(movable, loads))

    def _note_overloads(self, present: Mapping[str, Heartbeat]) -> None:
        for name, heartbeat in present.items():
            if any(report.is_shed for report in heartbeat.cameras.values()):
                self._failed_s[name], self._overloaded[name] = self._liveness.now_s, heartbeat.started_at_s
            elif self._overloaded.get(name) != heartbeat.started_at_s:
                self._overloaded.pop(name, None)

    def _needed(self, camera: StoredCamera, loads: "_Workloads") -> Move | None:
        if camera.room.is_off:
            return Move(camera, NOBODY) if camera.worker != NOBODY else None
        is_orphan = camera.worker == NOBODY or self._liveness.has_lapsed(camera.worker)
        if camera.successor:
            return self._hand_over(camera, camera.successor, is_orphan, loads)
        if is_orphan:
            taker = loads.emptiest(excluding=self._failed_s) or loads.emptiest()
            # Failing that it stays with a silent worker, which may only be cut off and is then still watching.
            if taker := taker or (loads.last_resort() if camera.worker == NOBODY else None):
                loads.shift(camera.worker, taker)
                return Move(camera, taker)
        elif loads.must_give_up(camera) and (taker := loads.emptiest(excluding=self._failed_s)):
            loads.shift(camera.worker, taker)
            return Move(camera, camera.worker, taker)
        return None

    def _hand_over(self, camera: StoredCamera, successor: str, is_orphan: bool, loads: "_Workloads") -> Move | None:
        heartbeat = loads.present.get(successor)
        if heartbeat is None or heartbeat.is_leaving:
            return Move(camera, camera.worker)
        report = heartbeat.cameras.get(camera.id)
        sees = report and report.health and not report.health.is_unwatched
        if is_orphan or (report and sees and sum(report.frames_by_time) >= WARM_AFTER_FRAMES):
            if is_orphan or loads.is_shed(camera) or not camera.room.down:
                return Move(camera, successor)
            # Only the detector that saw someone go down can see them get up, so it watches for as long as it can.
            return None if loads.must_give_up(camera) else Move(camera, camera.worker)
        if self._liveness.now_s - self._offered_s[camera.id] > LONGEST_HAND_OVER_S:
            if camera.room.status is CameraStatus.OFFLINE and not loads.is_shed(camera):  # nothing can be lost
                return Move(camera, successor)
            self._failed_s[successor] = self._liveness.now_s
            return Move(camera, camera.worker)
        return None

    def _evening_out(self, movable: Sequence[StoredCamera], loads: "_Workloads") -> Iterator[Move]:
        """So that a worker that has been added takes its share. One that was overloaded has less room than it says."""
        calm = defaultdict(list)
        for camera in movable:
            if camera.worker in loads.takers and camera.room.status is CameraStatus.ONLINE and not camera.room.down:
                calm[camera.worker].append(camera)
        for _ in range(_MOST_EVENED_AT_ONCE):
            giver = max((name for name in calm if calm[name]), key=lambda name: loads.share(name, -1), default=None)
            taker = loads.emptiest(excluding=self._failed_s.keys() | self._overloaded.keys())
            if not (giver and taker and loads.share(giver, -1) - loads.share(taker, +1) >= _UNEVEN_BY):
                return
            loads.shift(giver, taker)
            yield Move(calm[giver].pop(), giver, taker)


class _Workloads:
    """The workers that are present, and how full each will be once the hand-overs are done."""

    def __init__(self, present: Mapping[str, Heartbeat], all_cameras: Sequence[StoredCamera]) -> None:
        self.present = present
        self.takers = {
            name: each.capacity
            for name, each in present.items()
            if each.capacity and each.model and not each.is_leaving
        }
        self._cameras = Counter(each.successor or each.worker for each in all_cameras if not each.room.is_off)
        self._with_room = {name for name in self.takers if self.share(name, +1) <= 1}

    def share(self, name: str, more: int) -> float:
        return (self._cameras[name] + more) / self.takers[name]

    def emptiest(self, excluding: Collection[str] = ()) -> str | None:
        names = self._with_room.difference(excluding)
        return min(names, key=lambda name: (self.share(name, +1), name), default=None)

    def last_resort(self) -> str | None:
        """A service's own workers go past their capacity rather than leave a room unwatched."""
        own = (name for name in self.takers if name.startswith(LOCAL_WORKER_PREFIX))
        return min(own, key=lambda name: (self.share(name, +1), name), default=None)

    def is_shed(self, camera: StoredCamera) -> bool:
        heartbeat = self.present.get(camera.worker)
        report = heartbeat.cameras.get(camera.id) if heartbeat else None
        return report is not None and report.is_shed

    def must_give_up(self, camera: StoredCamera) -> bool:
        if (heartbeat := self.present.get(camera.worker)) is None:
            return False
        is_surplus = self._cameras[camera.worker] > heartbeat.capacity and not camera.room.down
        return heartbeat.is_leaving or is_surplus or self.is_shed(camera)

    def shift(self, giver: str, taker: str) -> None:
        self._cameras[giver] -= 1
        self._cameras[taker] += 1
        if self.share(taker, +1) > 1:
            self._with_room.discard(taker)
