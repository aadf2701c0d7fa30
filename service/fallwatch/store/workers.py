"""Each worker's latest heartbeat."""

from sqlalchemy import Connection, delete, select

from fallwatch.alarms.coverage import Sighting
from fallwatch.heartbeat import Heartbeat
from fallwatch.store.tables import workers
from fallwatch.store.upsert import upsert


def sightings(connection: Connection, name: str | None = None) -> dict[str, Sighting]:
    """Of every worker, or of the one that is named."""
    query = select(workers) if name is None else select(workers).where(workers.c.name == name)
    return {
        row.name: Sighting(Heartbeat.model_validate(row.heartbeat), row.seen_at) for row in connection.execute(query)
    }


def note(connection: Connection, name: str, sighting: Sighting) -> None:
    upsert(connection, workers, name=name, seen_at=sighting.at, heartbeat=sighting.heartbeat.model_dump(mode="json"))


def forget(connection: Connection, name: str) -> None:
    """Once a worker is known to have ended, its last word must not pass for fresh."""
    connection.execute(delete(workers).where(workers.c.name == name))
