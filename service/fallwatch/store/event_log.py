"""Every event, in the order of its commit."""

from datetime import datetime

from sqlalchemy import Connection, insert, select, update

from fallwatch.alarms.alarm import alarm_for
from fallwatch.events import Envelope, Event, new_id
from fallwatch.store import alarms, outbox
from fallwatch.store.tables import events, log_head


def head(connection: Connection) -> int:
    """The latest event's cursor, or 0."""
    return int(connection.execute(select(log_head.c.cursor)).scalar_one())


def record(connection: Connection, event: Event, now: datetime) -> tuple[Envelope, bool]:
    """Appends an event unless its id is known, and says whether it was new."""
    connection.execute(update(log_head).values(cursor=log_head.c.cursor))  # locks out a second report of it
    row = connection.execute(select(events).where(events.c.id == event.id)).mappings().first()
    return (Envelope.model_validate(row), False) if row else (append(connection, event, now), True)


def append(connection: Connection, event: Event, now: datetime) -> Envelope:
    """The event goes in with its alarm and its deliveries, so that none can exist without the others."""
    cursor = connection.scalar(update(log_head).values(cursor=log_head.c.cursor + 1).returning(log_head.c.cursor))
    alarm = alarm_for(event, new_id())
    data = event.data | {"alarm_id": alarm.id} if alarm else event.data
    envelope = Envelope(id=event.id, cursor=cursor, type=event.type, timestamp=event.timestamp, data=data)
    connection.execute(insert(events).values(**envelope.model_dump(), received_at=now))
    if alarm:
        alarms.add(connection, alarm, envelope.cursor)
    outbox.add(connection, envelope, now)
    return envelope


def after(connection: Connection, cursor: int, limit: int) -> list[Envelope]:
    query = select(events).where(events.c.cursor > cursor).order_by(events.c.cursor).limit(limit)
    return [Envelope.model_validate(row) for row in connection.execute(query).mappings()]
