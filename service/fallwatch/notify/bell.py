"""Wakes tasks that wait for news."""

import asyncio
from contextlib import suppress


class Bell:
    """Take `next_ring` before looking for work, and wait on it after: a ring in between is then not missed."""

    def __init__(self) -> None:
        self.next_ring = asyncio.Event()

    def ring(self) -> None:
        self.next_ring.set()
        self.next_ring = asyncio.Event()


async def wait_at_most(event: asyncio.Event, seconds: float) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()
