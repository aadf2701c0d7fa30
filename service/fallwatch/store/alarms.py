"""Alarms."""

from sqlalchemy import Connection, func, insert, select

from fallwatch.alarms.alarm import Alarm
from fallwatch.store.tables import alarms


def add(connection: Connection, alarm: Alarm, cursor: int) -> None:
    connection.execute(insert(alarms).values(**alarm.model_dump(), cursor=cursor))


def find(connection: Connection, alarm_id: str) -> Alarm | None:
    row = connection.execute(select(alarms).where(alarms.c.id == alarm_id)).mappings().first()
    return Alarm.model_validate(row) if row else None


def newest(
    connection: Connection, limit: int, before: int | None = None, camera: str | None = None
) -> tuple[list[Alarm], int | None]:
    """A page of alarms, and the `before` of the next page if there is one."""
    query = select(alarms).order_by(alarms.c.cursor.desc()).limit(limit + 1)
    if before is not None:
        query = query.where(alarms.c.cursor < before)
    if camera is not None:
        query = query.where(alarms.c.camera == camera)
    rows = connection.execute(query).mappings().all()
    page = [Alarm.model_validate(row) for row in rows[:limit]]
    return page, rows[limit - 1]["cursor"] if len(rows) > limit else None


def counts(connection: Connection) -> dict[tuple[str, str], int]:
    """By camera and type."""
    query = select(alarms.c.camera, alarms.c.type, func.count()).group_by(alarms.c.camera, alarms.c.type)
    return {(camera, type): count for camera, type, count in connection.execute(query)}
