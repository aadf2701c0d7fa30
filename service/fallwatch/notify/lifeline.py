"""The way out when the database fails: straight to the webhooks that were last known, from memory."""

import asyncio
import logging
from collections.abc import Sequence
from itertools import count

import httpx

from fallwatch.events import Envelope, Event
from fallwatch.notify.console import describe
from fallwatch.notify.feed import Feed
from fallwatch.notify.retries import wait_after
from fallwatch.notify.webhook import post
from fallwatch.store.webhooks import Webhook

log = logging.getLogger(__name__)


class Lifeline:
    def __init__(self, feed: Feed, client: httpx.AsyncClient) -> None:
        self.webhooks: Sequence[Webhook] = ()
        self._feed = feed
        self._client = client
        self._taken: set[str] = set()
        self._waiting: asyncio.Queue[Envelope] = asyncio.Queue()

    def send(self, event: Event) -> None:
        """Once for each id, however often it is reported. With no cursor of its own, it repeats the latest."""
        if event.id not in self._taken:
            self._taken.add(event.id)
            self._waiting.put_nowait(Envelope(**dict(event), cursor=self._feed.head))

    async def run(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            while True:
                envelope = await self._waiting.get()
                log.error("%s (not recorded)", describe(envelope))
                for webhook in self.webhooks:
                    if webhook.wants(envelope.type):
                        tasks.create_task(self._deliver(webhook, envelope))

    async def _deliver(self, webhook: Webhook, envelope: Envelope) -> None:
        for attempts in count(1):
            failure = await post(self._client, webhook, envelope)
            if failure is None or (wait := wait_after(attempts, failure.retry_after_s)) is None:
                return
            await asyncio.sleep(wait.total_seconds())
