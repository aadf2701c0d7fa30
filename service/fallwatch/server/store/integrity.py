"""A database that is lost or damaged must not pass for a healthy one."""

import asyncio
import math
import sqlite3
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import NoReturn

from sqlalchemy import Connection, event
from sqlalchemy.engine import ExceptionContext
from sqlalchemy.exc import SQLAlchemyError

from fallwatch.config.camera import LOCAL_WORKER_PREFIX
from fallwatch.config.site import Config
from fallwatch.protocol.event_types import SystemFault
from fallwatch.protocol.events import Event, utc_now
from fallwatch.server.store import schema
from fallwatch.server.store.database import Database, cause_of, name_of
from fallwatch.server.store.engines import engine_of, is_postgres, sqlite_file
from fallwatch.util.errors import FallwatchError

_MARK = "in-use"
_ADVICE = "bring back its latest backup with `fallwatch restore FILE.zip`"
_POLL_S = 4.0
_CHECK_EVERY_S = 86400
_CHECK_DAMAGED_EVERY_S = 60


def check_not_lost(config: Config) -> None:
    """An empty database in place of a site's would watch nothing, and look well."""
    signs = [*config.data_dir.glob(_MARK), *config.data_dir.glob(f"worker-{LOCAL_WORKER_PREFIX}*.id")]
    if signs and not _has_tables(config):
        raise FallwatchError(
            f"{name_of(config)} is missing or empty, though the data folder {config.data_dir} has been used; "
            f"{_ADVICE}, or begin a new site in an empty data folder"
        )


def _has_tables(config: Config) -> bool:
    file = sqlite_file(config)
    if not config.database and not (file.exists() and file.stat().st_size):  # to open it would delete its log
        return False
    engine = engine_of(config)
    try:
        with engine.connect() as connection:
            return schema.revision_of(connection) is not None
    except SQLAlchemyError as error:
        advice = f"; {_ADVICE}" if is_damage(getattr(error, "orig", error)) else ""
        raise FallwatchError(f"cannot open {name_of(config)}: {cause_of(error)}{advice}") from None
    finally:
        engine.dispose()


def mark_as_used(config: Config) -> None:
    with suppress(OSError):  # on a full disk, the next start does it
        (config.data_dir / _MARK).touch()


class Integrity:
    """Hears of damage from any query. It also looks for it at the start and daily, before a fall meets it."""

    def __init__(self, database: Database) -> None:
        self.is_damaged = False
        self._database = database
        event.listen(database.engine, "handle_error", self._note)

    async def run(self, report: Callable[[Event], Awaitable[object]]) -> NoReturn:
        """Damage lasts until a check passes, as after a restore. PostgreSQL has none, so there until a restart."""
        is_reported, checked_at_s = False, -math.inf
        while True:
            if self.is_damaged and not is_reported:
                await report(Event.new(SystemFault(reason=f"the database is damaged; {_ADVICE}"), utc_now()))
            is_reported = self.is_damaged
            is_due = time.monotonic() - checked_at_s > (_CHECK_DAMAGED_EVERY_S if self.is_damaged else _CHECK_EVERY_S)
            if is_due and not is_postgres(self._database.engine):
                with suppress(SQLAlchemyError):
                    self.is_damaged = not await self._check()
                checked_at_s = time.monotonic()
            await asyncio.sleep(_POLL_S)

    async def _check(self) -> bool:
        """It may take minutes, so a stop interrupts it."""
        is_stopping = False

        def is_sound(connection: Connection) -> bool:
            sqlite = connection.connection.driver_connection
            assert sqlite
            sqlite.set_progress_handler(lambda: is_stopping, 1_000_000)
            try:
                return bool(connection.exec_driver_sql("PRAGMA integrity_check(1)").scalar() == "ok")
            finally:
                sqlite.set_progress_handler(None, 0)

        try:
            return await self._database.read(is_sound)
        finally:
            is_stopping = True

    def _note(self, context: ExceptionContext) -> None:
        self.is_damaged |= is_damage(context.original_exception)


def is_damage(error: BaseException) -> bool:
    primary_code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    is_corrupt_on_postgres = getattr(error, "sqlstate", None) in {"XX001", "XX002"}
    return primary_code in {sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB} or is_corrupt_on_postgres
