"""Empties the outbox, by keeping one queue running for each channel."""

import asyncio
from collections.abc import Collection
from weakref import WeakValueDictionary

import httpx
from prometheus_client import CollectorRegistry

from fallwatch.protocol.event_types import ChannelTest
from fallwatch.protocol.events import Envelope, Event, utc_now
from fallwatch.server.alarms.room_answers import RoomAnswer, answer_room
from fallwatch.server.delivery.channel_queue import ChannelQueue, DeliveryMetrics
from fallwatch.server.delivery.channels.transport import ChannelContext, Failure, Transport, transport_class
from fallwatch.server.delivery.feed import Feed
from fallwatch.server.delivery.last_known import LastKnown
from fallwatch.server.polling import poll
from fallwatch.server.store import channels, clock
from fallwatch.server.store.channels import Channel
from fallwatch.server.store.database import Database
from fallwatch.util.errors import found


class Sender:
    def __init__(
        self,
        database: Database,
        feed: Feed,
        known: LastKnown,
        client: httpx.AsyncClient,
        registry: CollectorRegistry,
        public_url: str | None,
    ) -> None:
        self.queues: dict[str, ChannelQueue] = {}  # as last known, which is all there is while the database fails
        self._database = database
        self._feed = feed
        self._known = known
        self._client = client
        self._public_url = public_url
        self._metrics = DeliveryMetrics(registry)
        self._tasks = asyncio.TaskGroup()
        self._running: dict[str, asyncio.Task[None]] = {}
        self._retiring: dict[tuple[object, ...], asyncio.Task[None]] = {}  # by destination
        self._connections: WeakValueDictionary[str, object] = WeakValueDictionary()
        self._matching = asyncio.Lock()
        with database.reading() as connection:  # before the configuration file is taken up, which may remove some
            self._earlier = channels.list_all(connection)

    async def run(self) -> None:
        async with self._tasks:
            await poll(self.match_queues, self._feed.changed, self._database.peers.poll_s)

    async def test(self, channel_id: str) -> Failure | None:
        """One attempt, to this receiver alone. The event is not kept."""
        await self.match_queues()
        queue = found(self.queues.get(channel_id), "channel")
        envelope = Envelope(**dict(Event.new(ChannelTest(test=True), utc_now())), cursor=self._feed.head)
        return await queue.test(envelope)

    async def match_queues(self) -> None:
        async with self._matching:
            wanted = {channel.id: channel for channel in await self._database.read(channels.list_all)}
            self._retire_all_but(wanted.values())
            for channel_id, queue in list(self.queues.items()):
                if channel_id not in wanted or wanted[channel_id].config != queue.config:
                    del self.queues[channel_id]
                    self._running.pop(channel_id).cancel()
            for channel_id in wanted.keys() - self.queues.keys():
                channel = wanted[channel_id]
                queue = ChannelQueue(channel, self._transport(channel), self._database, self._feed, self._metrics)
                self.queues[channel_id], self._running[channel_id] = queue, self._tasks.create_task(queue.run())

    def _retire_all_but(self, wanted: Collection[Channel]) -> None:
        places = {channel.config.destination for channel in wanted}
        for place in places & self._retiring.keys():
            self._retiring.pop(place).cancel()
        for channel in self._earlier:
            if (place := channel.config.destination) not in places:
                self._retiring[place] = self._tasks.create_task(self._retire(channel, self._running.get(channel.id)))
        self._earlier = list(wanted)

    async def _retire(self, channel: Channel, running: asyncio.Task[None] | None) -> None:
        if running:
            await asyncio.wait([running])
        await self._transport(channel).retire()

    async def _answer(self, answer: RoomAnswer) -> None:
        await self._database.write(lambda connection: answer_room(connection, answer, clock.now(connection)))
        self._feed.written.notify()

    def _transport(self, channel: Channel) -> Transport:
        context = ChannelContext(
            self._client,
            self._public_url,
            self._known,
            channel.trouble,
            self._answer,
            self._connections,
            channel.id,
            self._database,
            self._feed.written,
        )
        transport: Transport = transport_class(channel.config)(channel.config, context)
        return transport
