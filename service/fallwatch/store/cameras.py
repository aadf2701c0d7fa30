"""Cameras: their settings, their worker, and the state of their room."""

from collections import Counter
from collections.abc import Mapping, Sequence

from pydantic import BaseModel
from sqlalchemy import Connection, delete, func, select, update

from fallwatch.alarms.room import Room
from fallwatch.config import CameraConfig
from fallwatch.store.tables import cameras
from fallwatch.store.upsert import upsert
from fallwatch.values import REVEAL


class Camera(BaseModel, frozen=True):
    id: str
    read_only: bool
    worker: str
    config: CameraConfig
    room: Room

    @property
    def title(self) -> str:
        return self.config.title(self.id)


def every(connection: Connection, worker: str | None = None) -> list[Camera]:
    query = select(cameras) if worker is None else select(cameras).where(cameras.c.worker == worker)
    return [Camera.model_validate(row) for row in connection.execute(query.order_by(cameras.c.id)).mappings()]


def find(connection: Connection, camera_id: str) -> Camera | None:
    row = connection.execute(select(cameras).where(cameras.c.id == camera_id)).mappings().first()
    return Camera.model_validate(row) if row else None


def loads(connection: Connection) -> Counter[str]:
    """Cameras by worker."""
    return Counter(dict(connection.execute(select(cameras.c.worker, func.count()).group_by(cameras.c.worker)).all()))


def put(
    connection: Connection, camera_id: str, config: CameraConfig, local: Sequence[str], read_only: bool = False
) -> None:
    """A camera that names no worker stays with its local one, or else goes to the least busy."""
    old = find(connection, camera_id)
    stays = old.worker if old and old.worker in local else None
    upsert(
        connection,
        cameras,
        id=camera_id,
        read_only=read_only,
        worker=config.worker or stays or min(local, key=loads(connection).__getitem__),
        config=config.model_dump(mode="json", context=REVEAL),
        room=(old.room if old else Room()).model_dump(mode="json"),
    )


def save_room(connection: Connection, camera_id: str, room: Room) -> None:
    connection.execute(update(cameras).where(cameras.c.id == camera_id).values(room=room.model_dump(mode="json")))


def remove(connection: Connection, camera_id: str) -> None:
    connection.execute(delete(cameras).where(cameras.c.id == camera_id))


def declare(connection: Connection, declared: Mapping[str, CameraConfig], local: Sequence[str]) -> None:
    """Makes the read-only cameras those of the configuration, and deals all out afresh to the local workers."""
    connection.execute(delete(cameras).where(cameras.c.read_only, cameras.c.id.not_in(declared)))
    connection.execute(update(cameras).values(worker=""))
    added = {camera.id: camera.config for camera in every(connection) if not camera.read_only}
    for camera_id, config in (added | dict(declared)).items():
        put(connection, camera_id, config, local, read_only=camera_id in declared)
