"""Holds the evidence to its age and its size, and activities, records and automatic backups to their age."""

from datetime import timedelta
from typing import NoReturn

from anyio import to_thread
from sqlalchemy import Connection

from fallwatch.config.site import Config
from fallwatch.server.polling import WakeUpSignal, poll
from fallwatch.server.store import clock, event_log, evidence, outbox
from fallwatch.server.store.backup import retention
from fallwatch.server.store.database import Database
from fallwatch.server.store.privacy import log, record_retention

_EVERY_S = 30.0


async def run_housekeeping(database: Database, config: Config) -> NoReturn:
    async def tidy() -> bool:
        await to_thread.run_sync(_tidy_folder, database, config)  # each API has a data folder of its own
        return await database.peers.claim("housekeeping") and await database.write(_tidy, config)

    await poll(tidy, WakeUpSignal(), _EVERY_S)


def _tidy_folder(database: Database, config: Config) -> None:
    with database.reading() as connection:
        now = clock.now(connection)
    retention.expire(config.data_dir, timedelta(days=config.evidence.keep_days), now)
    log.copy_to_folder(database, config.data_dir)


def _tidy(connection: Connection, config: Config) -> bool:
    now = clock.now(connection)
    outbox.abandon_stale_activities(connection, now)
    return (
        evidence.expire(connection, timedelta(days=config.evidence.keep_days), now)
        or evidence.evict(connection, config.evidence.max_mb * 2**20)
        or event_log.expire_activities(connection, timedelta(days=config.keep_activities_days), now)
        or record_retention.expire(connection, now)
    )
