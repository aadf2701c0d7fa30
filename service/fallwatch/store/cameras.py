"""What subscribers were last told of each camera."""

from sqlalchemy import Connection, select

from fallwatch.heartbeat import CameraStatus
from fallwatch.store.tables import camera_statuses
from fallwatch.store.upsert import upsert


def announced(connection: Connection) -> dict[str, CameraStatus]:
    return {row.camera: CameraStatus(row.status) for row in connection.execute(select(camera_statuses))}


def note(connection: Connection, camera_id: str, status: CameraStatus) -> None:
    upsert(connection, camera_statuses, camera=camera_id, status=status)
