"""Opening the database, and its transactions."""

import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from pathlib import Path
from typing import TypeVar, TypeVarTuple

from alembic import command
from alembic.config import Config as AlembicConfig
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from anyio import to_thread
from sqlalchemy import URL, Connection, Engine, create_engine, event
from sqlalchemy.exc import ArgumentError, DBAPIError, SQLAlchemyError

from fallwatch.config import Config
from fallwatch.errors import FallwatchError

_LOCK_WAIT_MS = 10_000
_PRAGMAS = ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON", "secure_delete=ON")

Arguments = TypeVarTuple("Arguments")
Result = TypeVar("Result")


class Database:
    def __init__(self, engine: Engine) -> None:
        self._reader = engine
        self._writer = engine.execution_options(writes=True)
        self._is_sqlite = engine.dialect.name == "sqlite"
        # SQLite's own waiting for a lock sleeps in growing steps, which would add up to 100 ms to an alarm.
        self._turn = threading.Lock() if self._is_sqlite else nullcontext()

    def reading(self) -> AbstractContextManager[Connection]:
        return self._reader.connect()

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """One transaction, on disk once the block has ended."""
        with self._turn, self._writer.begin() as connection:
            yield connection

    def scrub(self) -> None:
        """Empties SQLite's write-ahead log, which still holds what was deleted."""
        if self._is_sqlite:
            with self._turn, closing(self._reader.raw_connection()) as connection:
                cursor = connection.cursor()
                cursor.execute("PRAGMA busy_timeout=100")  # a long export must not make alarms wait behind this
                try:
                    cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
                finally:
                    cursor.execute(f"PRAGMA busy_timeout={_LOCK_WAIT_MS}")

    async def read(self, query: Callable[[Connection, *Arguments], Result], *arguments: *Arguments) -> Result:
        return await _on_a_thread(self.reading, lambda connection: query(connection, *arguments))

    async def write(self, query: Callable[[Connection, *Arguments], Result], *arguments: *Arguments) -> Result:
        return await _on_a_thread(self.writing, lambda connection: query(connection, *arguments))


async def _on_a_thread(
    connect: Callable[[], AbstractContextManager[Connection]], query: Callable[[Connection], Result]
) -> Result:
    def run() -> Result:
        with connect() as connection:
            return query(connection)

    # Not asyncio's own few threads, which a slow look-up of receivers' names could fill.
    return await to_thread.run_sync(run)


@contextmanager
def open_database(config: Config) -> Iterator[Database]:
    """With its tables brought up to date."""
    file = config.data_dir / "fallwatch.db"
    engine = _engine(config.database.get_secret_value() if config.database else _private_sqlite(file))
    database = Database(engine)
    try:
        try:
            with database.writing() as connection:
                _migrate(connection)
        except SQLAlchemyError as error:
            name = "the database" if config.database else file
            raise FallwatchError(f"cannot open {name}: {cause_of(error)}") from None
        yield database
    finally:
        engine.dispose()


def cause_of(error: SQLAlchemyError) -> str:
    """The driver's first line, without the statement."""
    return str(error.orig if isinstance(error, DBAPIError) else error).partition("\n")[0]


def _private_sqlite(file: Path) -> URL:
    try:
        if not file.exists():
            file.touch(mode=0o600)  # it holds the cameras' and channels' secrets
    except OSError as error:
        raise FallwatchError(f"cannot open {file}: {error.strerror}") from None
    return URL.create("sqlite", database=str(file))


def _engine(url: str | URL) -> Engine:
    try:
        engine = create_engine(url, hide_parameters=True, pool_pre_ping=True, pool_size=10, max_overflow=30)
    except (ArgumentError, ValueError):
        raise FallwatchError("database: must be a URL such as postgresql://user:password@host/name") from None
    except ImportError as error:
        raise FallwatchError(f"database: its driver is missing; pip install {error.name}") from None
    if engine.dialect.name == "sqlite":
        if engine.url.database in {None, "", ":memory:"}:
            raise FallwatchError("database: SQLite needs a file, or alarms would be lost at every restart")
        event.listen(engine, "connect", _set_up_sqlite)
        event.listen(engine, "begin", _begin_sqlite)
    return engine


def _set_up_sqlite(connection: sqlite3.Connection, _record: object) -> None:
    connection.isolation_level = None  # the driver's own BEGIN leaves out reads and changes of tables
    for pragma in (f"busy_timeout={_LOCK_WAIT_MS}", *_PRAGMAS):
        connection.execute(f"PRAGMA {pragma}")


def _begin_sqlite(connection: Connection) -> None:
    # A writer that took its lock late would fail at once on meeting another, where this one waits its turn.
    connection.exec_driver_sql("BEGIN IMMEDIATE" if connection.get_execution_options().get("writes") else "BEGIN")


def _migrate(connection: Connection) -> None:
    alembic = AlembicConfig(attributes={"connection": connection})
    alembic.set_main_option("script_location", "fallwatch.store:migrations")
    known = {script.revision for script in ScriptDirectory.from_config(alembic).walk_revisions()}
    found = MigrationContext.configure(connection).get_current_revision()
    if found is not None and found not in known:
        raise FallwatchError(f"the database is from a newer release of Fallwatch (schema {found}); upgrade to use it")
    command.upgrade(alembic, "head")
