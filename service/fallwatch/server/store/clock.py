"""Steady time, as all APIs share it."""

from sqlalchemy import Connection, insert, select, update

from fallwatch.protocol.events import utc_now
from fallwatch.server.alarms.rules.clock import Now
from fallwatch.server.store.tables import clock

_READ, _WRITE = select(clock), update(clock)


def last_tick(connection: Connection) -> Now:
    row = connection.execute(_READ).first()
    return Now(row.at, row.steady_s) if row else Now(utc_now(), 0)


def now(connection: Connection) -> Now:
    """Steady time is that of the last tick, about 2 s ago at most."""
    return Now(utc_now(), last_tick(connection).steady_s)


def tick(connection: Connection, time: Now) -> None:
    """Under the event log's lock."""
    if not connection.execute(_WRITE, time._asdict()).rowcount:
        connection.execute(insert(clock).values(time._asdict()))
