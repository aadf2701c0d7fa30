"""Checks rooms, workers and unanswered alarms.

It runs beside the API, since a dead worker can tell nobody. Of several APIs, one does this.
"""

import asyncio
import time
from collections.abc import Mapping, Sequence, Set
from contextlib import suppress
from functools import partial
from itertools import zip_longest
from typing import NoReturn

from sqlalchemy import Connection
from sqlalchemy.exc import SQLAlchemyError

from fallwatch.detection.models.header import FORMAT_VERSION
from fallwatch.protocol.event_types import SystemFault
from fallwatch.protocol.events import Event, utc_now
from fallwatch.protocol.heartbeat import CameraStatus
from fallwatch.server.alarms import responses, room_monitor
from fallwatch.server.alarms.room_monitor import Write
from fallwatch.server.alarms.rules.clock import Now
from fallwatch.server.alarms.rules.coverage import LONGEST_SILENCE, ReceivedHeartbeat, reported_health
from fallwatch.server.cluster import leases
from fallwatch.server.cluster.liveness import PRESENT_WITHIN_S, WorkerLiveness
from fallwatch.server.cluster.scheduler import CameraScheduler
from fallwatch.server.cluster.timekeeper import Timekeeper
from fallwatch.server.polling import POLL_S, WakeUpSignal, poll
from fallwatch.server.state import AppState
from fallwatch.server.store import alarms, cameras, clock, event_log, models, workers
from fallwatch.server.store.cameras import NOBODY, StoredCamera
from fallwatch.server.store.database import cause_of

START_GRACE_S = 45.0  # a worker's first start compiles the detector
HUNG_AFTER_S = 20
_JOB = "watchdog"
_MOVES_AT_ONCE = 16  # in one transaction, for which a fall must wait
_LONGEST_PASS_S = 1.0
_QUIET_POLL_S = 1.0  # while every camera is online, no alarm rings and nothing needs doing
_ONE_WORKER_POLL_S = 2.0  # the same, with no other worker that could take over
_TOO_OLD = "is too old for the active model, and runs an earlier or a weaker one; upgrade the worker"


class Watchdog:
    def __init__(self, state: AppState) -> None:
        self._state = state
        self._liveness = WorkerLiveness()
        self._scheduler = CameraScheduler(self._liveness)
        self._grace_ends_s: dict[str, float] = {}  # by the monotonic clock
        self._stale_since_s: dict[str, float] = {}  # by the clock of worker liveness
        self._outdated: set[str] = set()  # as staff have been told
        self._has_warned = self._has_resumed = self._takes_over = False
        self._poll_s = POLL_S
        with state.database.reading() as connection:
            self._time = Timekeeper(clock.last_tick(connection))

    async def start(self) -> None:
        """Before the first request, which must find steady time up to date."""
        with suppress(SQLAlchemyError):  # the first round tries again, and tells of it
            if await self._state.database.peers.claim(_JOB):
                await self._resume()

    async def run(self) -> NoReturn:
        await poll(self._look_or_warn, WakeUpSignal(), lambda: self._poll_s)

    async def shut_down(self) -> None:
        """While another API runs on, the site has not stopped, and other workers can take this one's cameras."""
        database = self._state.database
        if await database.peers.leave():
            await database.write(self._close_site)
        else:
            for name in self._state.local_workers:
                await database.write(leases.hand_back, name, await database.read(clock.now))
        self._state.feed.written.notify()

    def _close_site(self, connection: Connection) -> None:
        room_monitor.shut_down(connection, clock.now(connection))
        for name in self._state.local_workers:  # or a quick restart without them would leave them their cameras
            workers.forget(connection, name)

    async def _look_or_warn(self) -> bool:
        hung, self._poll_s = asyncio.create_task(self._warn_when_hung()), POLL_S
        try:
            is_behind = await (self._lead() if await self._state.database.peers.claim(_JOB) else self._follow())
        except SQLAlchemyError as error:
            self._warn(cause_of(error))
            raise
        finally:
            hung.cancel()
        self._has_warned = False
        return is_behind

    async def _warn_when_hung(self) -> None:
        for _ in range(HUNG_AFTER_S):  # of which a pause of this process is only one
            await asyncio.sleep(1)
        self._warn("it does not answer")

    def _warn(self, cause: str) -> None:
        if not self._has_warned:
            self._has_warned = True
            reason = f"the database failed ({cause}), so a camera may be offline unnoticed"
            self._state.fallback.send_unrecorded(Event.new(SystemFault(reason=reason), utc_now()))

    async def _follow(self) -> bool:
        for fault in self._time.follow(await self._state.database.read(clock.last_tick)):
            await self._state.fallback.publish(fault)
        if self._time.has_followed:
            self._takes_over = self._has_resumed = True
        return False

    async def _lead(self) -> bool:
        database, feed = self._state.database, self._state.feed
        await self._resume()
        now, faults, steps = await database.read(self._look)
        for fault in faults:
            await self._state.fallback.publish(fault)
        is_due, revision = await database.write(_tick, now)
        if revision != feed.revision:
            feed.written.notify()
        is_behind = is_due and await self._escalate(now)
        ends_s = time.monotonic() + _LONGEST_PASS_S
        for step in steps:
            await database.write(step)
            feed.written.notify()
            if time.monotonic() > ends_s:  # timers must not wait, and the next look finds the rest again
                return True
        return is_behind

    async def _escalate(self, now: Now) -> bool:
        """True if it ran out of time."""
        ends_s = time.monotonic() + _LONGEST_PASS_S
        while await self._state.database.write(responses.escalate_next, now):
            self._state.feed.written.notify()
            if time.monotonic() > ends_s:
                return True
        return False

    async def _resume(self) -> None:
        if not self._has_resumed:
            await self._state.database.write(self._note_stop)
            self._has_resumed = True

    def _note_stop(self, connection: Connection) -> None:
        event_log.lock(connection)
        last, local = clock.last_tick(connection), self._state.config.local_workers
        now, _ = self._time.read(last, {})
        clock.tick(connection, now)
        was_alone = abs(now.at - last.at) > LONGEST_SILENCE
        stopped = [each for each in cameras.list_all(connection) if was_alone or each.worker in local]
        room_monitor.note_stop(connection, stopped, min(last.at, now.at))

    def _look(self, connection: Connection) -> tuple[Now, list[Event], list[Write]]:
        all_cameras, heartbeats = cameras.list_all(connection), workers.heartbeats(connection)
        now, faults = self._time.read(clock.last_tick(connection), heartbeats)
        holders = {camera.worker for camera in all_cameras} - {NOBODY}
        beats = dict.fromkeys(holders) | {name: received.at for name, received in heartbeats.items()}
        self._liveness.update(beats, time.monotonic())

        fresh = {name: received for name, received in heartbeats.items() if received.is_fresh(now.at)}
        faults += self._newly_outdated(connection, fresh, now)
        moves = self._scheduler.moves(all_cameras, fresh)
        moving: list[Write] = [
            partial(leases.carry_out, moves=moves[start : start + _MOVES_AT_ONCE], heartbeats=heartbeats, now=now)
            for start in range(0, len(moves), _MOVES_AT_ONCE)
        ]
        excused = self._starting(all_cameras, heartbeats, now) | self._unheard(
            all_cameras, heartbeats.keys() - fresh.keys()
        )
        # In turn, so that in a round that is cut short neither kind keeps the other out.
        pairs = zip_longest(room_monitor.check_rooms(connection, all_cameras, heartbeats, excused, now), moving)
        steps = [step for pair in pairs for step in pair if step]
        gone = (name for name in heartbeats.keys() - holders if self._liveness.has_lapsed(name))
        is_all_online = all(each.room.status is CameraStatus.ONLINE or each.room.is_off for each in all_cameras)
        has_work = steps or self._state.known.stored.ringing
        if is_all_online and not has_work and all(map(self._liveness.is_present, holders)):
            self._poll_s = _QUIET_POLL_S if len(heartbeats) > 1 else _ONE_WORKER_POLL_S
        return now, faults, steps + [partial(workers.forget, name=name) for name in gone]

    def _newly_outdated(self, connection: Connection, fresh: Mapping[str, ReceivedHeartbeat], now: Now) -> list[Event]:
        """A fault for each worker that cannot read the active model. One that drops out and returns gets no other."""
        formats = {name: each.heartbeat.model_format for name, each in fresh.items()}
        is_any_older = min(formats.values(), default=FORMAT_VERSION) < FORMAT_VERSION
        needed = models.active_format(connection) if is_any_older else 0
        told, outdated = self._outdated, {name for name, newest in formats.items() if newest < needed}
        self._outdated = outdated | (told - formats.keys())
        return [
            Event.new(SystemFault(worker=name, reason=f"worker {name} {_TOO_OLD}"), now.at)
            for name in sorted(outdated - told)
        ]

    def _starting(
        self, all_cameras: Sequence[StoredCamera], heartbeats: Mapping[str, ReceivedHeartbeat], now: Now
    ) -> set[str]:
        """Cameras that have just been added, switched on or started, and of which nothing has been heard yet."""
        now_s = time.monotonic()
        if self._takes_over:
            self._grace_ends_s, self._takes_over = {each.id: now_s for each in all_cameras if each.room.status}, False
        self._grace_ends_s = {
            camera.id: now_s
            if reported_health(camera.id, heartbeats.get(camera.worker), now.at)
            else self._grace_ends_s.get(camera.id, now_s + START_GRACE_S)
            for camera in all_cameras
            if not camera.room.is_off
        }
        return {camera_id for camera_id, ends_s in self._grace_ends_s.items() if ends_s > now_s}

    def _unheard(self, all_cameras: Sequence[StoredCamera], stale: Set[str]) -> set[str]:
        """Cameras whose worker has had no time to report since the database came back."""
        now_s = self._liveness.now_s
        self._stale_since_s = {name: self._stale_since_s.get(name, now_s) for name in stale}
        lately = (name for name, since_s in self._stale_since_s.items() if now_s - since_s < PRESENT_WITHIN_S)
        awaited = set(filter(self._liveness.is_present, lately))
        return {camera.id for camera in all_cameras if camera.worker in awaited}


def _tick(connection: Connection, now: Now) -> tuple[bool, int]:
    """Whether an escalation is due, and the revision."""
    event_log.lock(connection)
    clock.tick(connection, now)
    workers.expire_commands(connection, now.steady_s)
    return bool(alarms.due(connection, now.steady_s, 1)), event_log.revision(connection)
