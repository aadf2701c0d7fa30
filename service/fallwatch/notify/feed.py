"""The event log, live. One reader serves every follower, and each follower goes at its own pace."""

from collections import deque
from collections.abc import AsyncIterator
from itertools import islice
from typing import NoReturn

from fallwatch.events import Envelope, Event, utc_now
from fallwatch.notify.bell import Bell
from fallwatch.notify.rounds import keep_doing
from fallwatch.store import event_log
from fallwatch.store.database import Database

_BATCH = 256


class Feed:
    def __init__(self, database: Database) -> None:
        self.written = Bell()  # to be rung after any commit that adds an event
        self._database = database
        self._grown = Bell()
        self._recent: deque[Envelope] = deque(maxlen=_BATCH)
        with database.reading() as connection:
            self.head = event_log.head(connection)

    async def publish(self, event: Event) -> tuple[Envelope, bool]:
        """The event as it is in the log, and whether it is new there."""
        recorded = await self._database.write(event_log.record, event, utc_now())
        self.written.ring()
        return recorded

    async def follow(self, cursor: int) -> AsyncIterator[Envelope]:
        """Every event after that cursor, in order and without end."""
        while True:
            behind = self.head - cursor  # cursors leave no gaps
            if behind <= 0:
                await self._grown.next_ring.wait()
                continue
            if behind <= len(self._recent):
                batch = list(islice(self._recent, len(self._recent) - behind, None))
            else:
                batch = await self._database.read(event_log.after, cursor, _BATCH)
            for envelope in batch:
                yield envelope
                cursor = envelope.cursor

    async def run(self) -> NoReturn:
        await keep_doing(self._read, self.written)

    async def _read(self) -> bool:
        batch = await self._database.read(event_log.after, self.head, _BATCH)
        if batch:
            self._recent.extend(batch)
            self.head = batch[-1].cursor
            self._grown.ring()
        return len(batch) == _BATCH
