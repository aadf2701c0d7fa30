"""Tells subscribers when a camera's status changes. It runs beside the API, since a dead worker can tell nobody."""

import time
from datetime import datetime
from typing import NoReturn

from sqlalchemy import Connection
from sqlalchemy.exc import SQLAlchemyError

from fallwatch.alarms.coverage import camera_health, reported_health
from fallwatch.api.site import Site
from fallwatch.events import Event, EventType, utc_now
from fallwatch.heartbeat import CameraStatus, Health
from fallwatch.notify.bell import Bell
from fallwatch.notify.rounds import keep_doing
from fallwatch.store import cameras, event_log, workers
from fallwatch.store.database import cause_of

START_GRACE_S = 45.0  # a worker's first start compiles the detector


class Watchdog:
    def __init__(self, site: Site) -> None:
        self._site = site
        self._grace_ends_s = time.monotonic() + START_GRACE_S
        self._heard_of: set[str] = set()
        self._is_blind = False

    async def run(self) -> NoReturn:
        await keep_doing(self._look_or_warn, Bell())

    async def sign_off(self) -> None:
        stopped = Health(status=CameraStatus.OFFLINE, reason="the service was stopped")
        await self._tell(dict.fromkeys(self._site.config.cameras, stopped))

    async def _look_or_warn(self) -> None:
        try:
            await self._look()
        except SQLAlchemyError as error:
            if not self._is_blind:
                reason = f"the database failed ({cause_of(error)}), so a camera may be offline unnoticed"
                self._site.lifeline.send(Event.new(EventType.SYSTEM_FAULT, utc_now(), reason=reason))
            self._is_blind = True
            raise
        self._is_blind = False

    async def _look(self) -> None:
        sightings, now = await self._site.database.read(workers.sightings), utc_now()
        healths = {}
        for camera_id, worker in self._site.config.camera_workers.items():
            if reported_health(camera_id, sightings.get(worker), now):
                self._heard_of.add(camera_id)
            if camera_id in self._heard_of or time.monotonic() > self._grace_ends_s:
                healths[camera_id] = camera_health(camera_id, worker, sightings.get(worker), now)
        await self._tell(healths)

    async def _tell(self, healths: dict[str, Health]) -> None:
        if await self._site.database.write(self._record_changes, healths, utc_now()):
            self._site.feed.written.ring()

    def _record_changes(self, connection: Connection, healths: dict[str, Health], now: datetime) -> bool:
        announced = cameras.announced(connection)
        changes = {camera: health for camera, health in healths.items() if health.status != announced.get(camera)}
        for camera_id, health in changes.items():
            data = self._site.config.cameras[camera_id].event_data(camera_id) | {"reason": health.reason}
            event_log.append(connection, Event.new(EventType(f"camera.{health.status}"), now, **data), now)
            cameras.note(connection, camera_id, health.status)
        return bool(changes)
