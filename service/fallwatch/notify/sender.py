"""Empties the outbox. Each receiver has a lane of its own, so a slow one delays no other."""

import asyncio
import logging
from functools import partial
from typing import NoReturn

import httpx
from prometheus_client import CollectorRegistry, Counter, Histogram

from fallwatch.events import Event, EventType, utc_now
from fallwatch.notify import webhook
from fallwatch.notify.feed import Feed
from fallwatch.notify.lifeline import Lifeline
from fallwatch.notify.retries import LONGEST_WAIT, wait_after
from fallwatch.notify.rounds import keep_doing
from fallwatch.store import outbox, webhooks
from fallwatch.store.database import Database
from fallwatch.store.outbox import Delivery

FAULT_AFTER_ATTEMPTS = 3
_DELAY_BOUNDS_S = (0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60, 600)

log = logging.getLogger(__name__)


class Sender:
    def __init__(self, database: Database, feed: Feed, client: httpx.AsyncClient, registry: CollectorRegistry) -> None:
        self.lifeline = Lifeline(feed, client)
        self._database = database
        self._feed = feed
        self._client = client
        self._lanes: dict[str, asyncio.Task[NoReturn]] = {}
        self._failing: set[str] = set()
        self._delay = Histogram(
            "fallwatch_delivery_delay_seconds",
            "From an event to its receiver's answer.",
            buckets=_DELAY_BOUNDS_S,
            registry=registry,
        )
        self._failures = Counter("fallwatch_delivery_failures", "Attempts at delivery that failed.", registry=registry)

    async def run(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self.lifeline.run())
            await keep_doing(partial(self._match_lanes, tasks), self._feed.written)

    async def _match_lanes(self, tasks: asyncio.TaskGroup) -> None:
        self.lifeline.webhooks = await self._database.read(webhooks.every)
        wanted = {hook.id for hook in self.lifeline.webhooks}
        for webhook_id in self._lanes.keys() - wanted:
            self._lanes.pop(webhook_id).cancel()
        for webhook_id in wanted - self._lanes.keys():
            lane = keep_doing(partial(self._deliver_next, webhook_id), self._feed.written)
            self._lanes[webhook_id] = tasks.create_task(lane)

    async def _deliver_next(self, webhook_id: str) -> bool:
        delivery = await self._database.read(outbox.next_due, webhook_id, utc_now(), LONGEST_WAIT)
        if delivery is None:
            return False
        if failure := await webhook.post(self._client, delivery.webhook, delivery.envelope):
            await self._note_failure(delivery, failure)
        else:
            self._delay.observe(max(0.0, (utc_now() - delivery.envelope.timestamp).total_seconds()))
            self._failing.discard(webhook_id)
            await self._database.write(outbox.mark_sent, delivery, utc_now())
        return True

    async def _note_failure(self, delivery: Delivery, failure: webhook.Failure) -> None:
        self._failures.inc()
        hook, attempts = delivery.webhook, delivery.attempts + 1
        wait = wait_after(attempts, failure.retry_after_s)
        await self._database.write(outbox.mark_failed, delivery, utc_now(), failure.reason, wait)
        if wait is None:
            log.error("gave up on event %s for %s: %s", delivery.envelope.id, hook.origin, failure.reason)
        # A fault that cannot be delivered raises no other, or each would breed the next.
        is_news = hook.id not in self._failing and delivery.envelope.type is not EventType.SYSTEM_FAULT
        if is_news and attempts >= FAULT_AFTER_ATTEMPTS:
            reason = f"the webhook to {hook.origin} keeps failing: {failure.reason}"
            await self._feed.publish(Event.new(EventType.SYSTEM_FAULT, utc_now(), webhook_id=hook.id, reason=reason))
            self._failing.add(hook.id)
