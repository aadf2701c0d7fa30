"""Cameras: their settings, their worker, and the state of their room."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache
from typing import Any

from pydantic import BaseModel
from sqlalchemy import Connection, Result, Text, bindparam, cast, delete, exists, func, select, update

from fallwatch.config.camera import LOCAL_WORKER_PREFIX, CameraConfig
from fallwatch.config.values import REVEAL, Privacy
from fallwatch.protocol.event_types import CameraSwitchedOff
from fallwatch.protocol.events import Event, utc_now
from fallwatch.server.alarms.rules.room import ConsentState, Decision, Mode, Room
from fallwatch.server.store import accounts, alarms, event_log, stays, tables, wards
from fallwatch.server.store.audit import MODE_SET
from fallwatch.server.store.privacy import switch_offs
from fallwatch.server.store.sql import upsert
from fallwatch.server.store.tables import audit, cameras, events, gaps
from fallwatch.util.errors import Conflict

NOBODY = ""  # the worker of a camera that has none
_MOST_REMEMBERED = 20_000


class StoredCamera(BaseModel, frozen=True):
    id: str
    read_only: bool
    worker: str
    successor: str | None = None  # watches it too, and takes it over once it has a picture
    config: CameraConfig
    room: Room

    @property
    def title(self) -> str:
        return self.config.title(self.id)

    @property
    def privacy(self) -> Privacy:
        """The level in force."""
        return self.room.privacy(self.config.privacy)


_ALL = select(
    *cameras.c["id", "read_only", "worker", "successor"], cast(cameras.c.config, Text), cast(cameras.c.room, Text)
).order_by(cameras.c.id)
_OF_WORKER = _ALL.where((cameras.c.worker == bindparam("name")) | (cameras.c.successor == bindparam("name")))
_AMONG = _ALL.where(cameras.c.id.in_(bindparam("ids", expanding=True)))


def list_all(connection: Connection, worker: str | None = None) -> list[StoredCamera]:
    """Or those that this worker is to watch."""
    return _read(connection.execute(_ALL) if worker is None else connection.execute(_OF_WORKER, {"name": worker}))


def among(connection: Connection, ids: Collection[str]) -> list[StoredCamera]:
    return _read(connection.execute(_AMONG, {"ids": list(ids)}))


def find(connection: Connection, camera_id: str) -> StoredCamera | None:
    return next(iter(among(connection, [camera_id])), None)


def is_known(connection: Connection, camera_id: str) -> bool:
    """Whether there is such a camera, or any record of one that was removed."""
    set_up = audit.c.action.in_(["camera.added", "camera.removed", MODE_SET])
    traces = (
        cameras.c.id == camera_id,
        events.c.camera == camera_id,
        gaps.c.camera == camera_id,
        (audit.c.subject == camera_id) & set_up,
    )
    return any(connection.scalar(select(exists().where(trace))) for trace in traces)


def has_had_alarms(connection: Connection, camera_id: str) -> bool:
    own, shared = (exists().where(table.c.camera == camera_id) for table in (tables.alarms, tables.alarm_rooms))
    return bool(connection.scalar(select(own | shared)))


def _loads(connection: Connection) -> Counter[str]:
    """Cameras by worker."""
    return Counter(dict(connection.execute(select(cameras.c.worker, func.count()).group_by(cameras.c.worker)).all()))


def put(
    connection: Connection, camera_id: str, config: CameraConfig, local: Sequence[str], read_only: bool = False
) -> None:
    """A camera that names no worker stays where it is, or goes to the least busy of `local`, or waits for a lease."""
    old, ward = find(connection, camera_id), wards.ensure(connection, config.ward)
    config = config.model_copy(update={"ward": ward.name})
    if accounts.without_carer(connection, [ward.name]) and not _has_room(connection, ward.name):
        accounts.warn_of_no_carer(connection, ward.name, utc_now())
    room = old.room if old else Room()
    worker = old.worker if old and old.config.worker is None and old.config.is_movable == config.is_movable else None
    upsert(
        connection,
        cameras,
        id=camera_id,
        read_only=read_only,
        worker=config.worker or worker or _least_busy(connection, local),
        successor=None,
        config=config.model_dump(mode="json", context=REVEAL),
        room=room.model_dump(mode="json"),
    )
    if old and (old.title, old.config.ward) != (config.title(camera_id), ward.name):
        stays.follow_room(connection, camera_id, config.title(camera_id), ward.id)
        alarms.move_falls(connection, camera_id, ward.id)
    if decision := room.administrators_switch_off:
        switch_offs.begin(connection, camera_id, config, decision)  # its source may be a new one
    elif not old or switch_offs.digest_of(old.config) != switch_offs.digest_of(config):
        _keep_off(connection, camera_id, config)


def set_mode(connection: Connection, camera: StoredCamera, mode: Mode, decision: Decision) -> None:
    """Everyone is told of a room that is switched off, but not why: that may say much about a resident."""
    if mode is not Mode.OFF and camera.room.consent is ConsentState.WITHDRAWN:
        raise Conflict(f"consent was withdrawn for {camera.title}; record new consent first")
    room = camera.room.set_to(mode, decision)
    save_room(connection, camera.id, room)
    if room.administrators_switch_off:
        switch_offs.begin(connection, camera.id, camera.config, decision)
    elif camera.room.administrators_switch_off:
        switch_offs.end(connection, camera.id, camera.config)
    if mode is Mode.OFF and camera.room.mode is not Mode.OFF:
        data = CameraSwitchedOff(**camera.config.event_data(camera.id), by=decision.by)
        event_log.append(connection, Event.new(data, now := utc_now()), now)


def save_room(connection: Connection, camera_id: str, room: Room) -> None:
    save_rooms(connection, {camera_id: room})


def save_rooms(connection: Connection, rooms: Mapping[str, Room]) -> None:
    rows = [{"camera": camera_id, "room": room.model_dump(mode="json")} for camera_id, room in rooms.items()]
    connection.execute(update(cameras).where(cameras.c.id == bindparam("camera")), rows)


def move(connection: Connection, camera_id: str, worker: str, successor: str | None = None) -> None:
    connection.execute(update(cameras).where(cameras.c.id == camera_id), {"worker": worker, "successor": successor})


def remove(connection: Connection, camera_id: str) -> None:
    connection.execute(delete(cameras).where(cameras.c.id == camera_id))
    stays.end_in_removed_rooms(connection, utc_now())


def declare(
    connection: Connection, declared: Mapping[str, CameraConfig], local: Sequence[str], running: Collection[str] = ()
) -> None:
    """Makes the read-only cameras those of the configuration.

    A service that has workers of its own assigns them, afresh, the cameras of local workers that are not `running`.
    """
    connection.execute(delete(cameras).where(cameras.c.read_only, cameras.c.id.not_in(declared)))
    stays.end_in_removed_rooms(connection, utc_now())
    if local:
        is_free = cameras.c.worker.startswith(LOCAL_WORKER_PREFIX) & cameras.c.worker.not_in(running)
        connection.execute(update(cameras).where(is_free).values(worker=NOBODY))
    known = {camera.id: camera for camera in list_all(connection)}
    for camera_id, config in ({key: camera.config for key, camera in known.items()} | dict(declared)).items():
        old, read_only = known.get(camera_id), camera_id in declared
        if not old or (old.config, old.read_only) != (config, read_only) or old.worker == NOBODY:
            put(connection, camera_id, config, local, read_only)


def _keep_off(connection: Connection, camera_id: str, config: CameraConfig) -> None:
    """A room that an administrator switched off is not watched again by adding its camera anew, under any id."""
    if standing := switch_offs.standing(connection, camera_id, config):
        (camera,) = among(connection, [camera_id])
        set_mode(connection, camera, Mode.OFF, switch_offs.decision_for(connection, camera_id, standing[0]))


def _has_room(connection: Connection, ward: str) -> bool:
    return bool(connection.scalar(select(exists().where(cameras.c.config["ward"].as_string() == ward))))


def _least_busy(connection: Connection, local: Sequence[str]) -> str:
    return min(local, key=_loads(connection).__getitem__) if local else NOBODY


def _read(rows: Result[*tuple[Any, ...]]) -> list[StoredCamera]:
    return [_parsed(*row) for row in rows]


@lru_cache(_MOST_REMEMBERED)  # every row is read several times a second, and few of them change
def _parsed(id: str, read_only: bool, worker: str, successor: str | None, config: str, room: str) -> StoredCamera:
    return StoredCamera(
        id=id,
        read_only=read_only,
        worker=worker,
        successor=successor,
        config=CameraConfig.model_validate_json(config),
        room=Room.model_validate_json(room),
    )
