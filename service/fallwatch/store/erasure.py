"""Forgetting what happened in a room."""

from sqlalchemy import Connection, delete, func, select

from fallwatch.alarms.alarm import AlarmState
from fallwatch.store.period import Period
from fallwatch.store.tables import alarms, events, gaps

_AT_ONCE = 20  # alarms in one transaction, for which new ones must wait
_EVENTS_AT_ONCE = 500


def erase_some_alarms(connection: Connection, camera: str, period: Period) -> int:
    """With their events, deliveries and evidence. One that still rings is left for a person to close."""
    is_silent = (alarms.c.state == AlarmState.RESOLVED) | alarms.c.trial
    query = select(alarms.c.id).where(alarms.c.camera == camera, is_silent, *period.holds(alarms.c.raised_at))
    ids = connection.scalars(query.limit(_AT_ONCE)).all()
    connection.execute(delete(alarms).where(alarms.c.id.in_(ids)))
    connection.execute(delete(events).where(events.c.alarm_id.in_(ids)))
    return len(ids)


def erase_some_events(connection: Connection, camera: str, period: Period) -> int:
    """Those that belong to no alarm."""
    query = select(events.c.cursor).filter_by(camera=camera, alarm_id=None).where(*period.holds(events.c.timestamp))
    return connection.execute(delete(events).where(events.c.cursor.in_(query.limit(_EVENTS_AT_ONCE)))).rowcount


def erase_gaps(connection: Connection, camera: str, period: Period) -> int:
    ended = delete(gaps).where(gaps.c.camera == camera, gaps.c.ended_at.is_not(None))
    return connection.execute(ended.where(*period.holds(gaps.c.began_at))).rowcount


def alarms_left(connection: Connection, camera: str, period: Period) -> int:
    return (
        connection.scalar(select(func.count()).where(alarms.c.camera == camera, *period.holds(alarms.c.raised_at))) or 0
    )
