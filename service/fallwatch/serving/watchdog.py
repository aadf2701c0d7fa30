"""Keeps time, and makes the rounds. It runs beside the API, since a dead worker can tell nobody."""

import time
from collections.abc import Mapping, Sequence
from typing import NoReturn

from sqlalchemy import Connection
from sqlalchemy.exc import SQLAlchemyError

from fallwatch.alarms.clock import Now, jump_s, resumed
from fallwatch.alarms.coverage import LONGEST_SILENCE, MOST_SKEW_S, Sighting, reported_health
from fallwatch.alarms.room import Mode
from fallwatch.api.site import Site
from fallwatch.care import patrol, responses
from fallwatch.care.board import health_of
from fallwatch.errands import Errand, Task
from fallwatch.events import Event, EventType, utc_now
from fallwatch.notify.bell import Bell
from fallwatch.notify.rounds import keep_doing
from fallwatch.store import cameras, clock, event_log, workers
from fallwatch.store.cameras import Camera
from fallwatch.store.database import cause_of

START_GRACE_S = 45.0  # a worker's first start compiles the detector
_CHANGES_A_ROUND = 5  # of status: when a whole site's cameras go at once, a fall must still get through quickly


class Watchdog:
    def __init__(self, site: Site) -> None:
        self._site = site
        self._grace_ends_s: dict[str, float] = {}  # by the monotonic clock
        self._skewed: set[str] = set()
        self._is_blind = False
        with site.database.writing() as connection:
            last = clock.last_tick(connection)
            self._last = resumed(last, utc_now())
            self._origin_s = self._last.steady_s - time.monotonic()
            clock.tick(connection, self._last)
            was_alone = abs(self._last.at - last.at) > LONGEST_SILENCE
            stopped = [each for each in cameras.every(connection) if was_alone or each.config.worker is None]
            patrol.note_stop(connection, stopped, min(last.at, self._last.at))

    async def run(self) -> NoReturn:
        await keep_doing(self._look_or_warn, Bell())

    async def sign_off(self) -> None:
        await self._site.database.write(lambda connection: patrol.sign_off(connection, clock.now(connection)))
        self._site.feed.written.ring()

    async def _look_or_warn(self) -> bool:
        try:
            errands, revision, is_behind = await self._site.database.write(self._look)
        except SQLAlchemyError as error:
            if not self._is_blind:
                reason = f"the database failed ({cause_of(error)}), so a camera may be offline unnoticed"
                await self._site.lifeline.publish(Event.new(EventType.SYSTEM_FAULT, utc_now(), reason=reason))
            self._is_blind = True
            raise
        self._is_blind = False
        for worker, errand in errands:
            self._site.dispatch.tell(worker, errand)
        if revision != self._site.feed.revision:
            self._site.feed.written.ring()
        return is_behind

    def _look(self, connection: Connection) -> tuple[list[tuple[str, Errand]], int, bool]:
        event_log.lock(connection)
        now = self._tick(connection)
        every, sightings = cameras.every(connection), workers.sightings(connection)
        self._compare_clocks(connection, sightings, now)
        starting = self._starting(every, sightings, now)
        changed = [
            camera.id
            for camera in every
            if camera.room.mode is not Mode.OFF
            and camera.id not in starting
            and health_of(camera, sightings, now).status is not camera.room.status
        ]
        repeats = patrol.patrol(connection, every, sightings, starting.union(changed[_CHANGES_A_ROUND:]), now)
        is_behind = responses.escalate_due(connection, now)
        errands = [
            (camera.worker, Errand(id=event.id, task=Task.RECORD, camera=camera.id)) for camera, event in repeats
        ]
        return errands, event_log.revision(connection), is_behind

    def _tick(self, connection: Connection) -> Now:
        """Each API adds its own monotonic time, and follows another that is ahead."""
        self._origin_s = max(self._origin_s, clock.last_tick(connection).steady_s - time.monotonic())
        last, now = self._last, Now(utc_now(), self._origin_s + time.monotonic())
        clock.tick(connection, now)
        self._last = now
        if moved_s := jump_s(last, now):
            _fault(
                connection, now, f"the clock jumped by {moved_s:+.0f} s; timers are unaffected, but times may mislead"
            )
        return now

    def _compare_clocks(self, connection: Connection, sightings: Mapping[str, Sighting], now: Now) -> None:
        skewed = {worker for worker, sighting in sightings.items() if sighting.is_skewed}
        for worker in skewed - self._skewed:
            if sightings[worker].is_fresh(now.at):
                reason = f"the clock of worker {worker} is more than {MOST_SKEW_S:g} s from the service's"
                _fault(connection, now, reason, worker=worker)
        self._skewed = skewed

    def _starting(self, every: Sequence[Camera], sightings: Mapping[str, Sighting], now: Now) -> set[str]:
        """Cameras that have just been added, switched on or started, and of which nothing has been heard yet."""
        now_s = time.monotonic()
        self._grace_ends_s = {
            camera.id: now_s
            if reported_health(camera.id, sightings.get(camera.worker), now.at)
            else self._grace_ends_s.get(camera.id, now_s + START_GRACE_S)
            for camera in every
            if camera.room.mode is not Mode.OFF
        }
        return {camera_id for camera_id, ends_s in self._grace_ends_s.items() if ends_s > now_s}


def _fault(connection: Connection, now: Now, reason: str, **data: str) -> None:
    event_log.append(connection, Event.new(EventType.SYSTEM_FAULT, now.at, reason=reason, **data), now.at)
