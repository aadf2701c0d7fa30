"""`/events` and `/ws`"""

import asyncio
from http import HTTPStatus

from fastapi import APIRouter, Response, WebSocket, WebSocketDisconnect
from sqlalchemy.exc import SQLAlchemyError

from fallwatch.api.access import ADMINISTRATORS, ADMINISTRATORS_AND_WORKERS
from fallwatch.api.answers import Cursor, Limit, Page
from fallwatch.api.site import TheSite
from fallwatch.events import Envelope, Event
from fallwatch.store import event_log

router = APIRouter()


@router.post("/events", dependencies=[ADMINISTRATORS_AND_WORKERS], status_code=HTTPStatus.CREATED)
async def report_event(site: TheSite, event: Event, response: Response) -> Envelope:
    """Answers once the event, its alarm and its deliveries are on disk. Repeating an id changes nothing."""
    try:
        envelope, is_new = await site.feed.publish(event)
    except SQLAlchemyError:
        site.lifeline.send(event)
        raise  # so the worker keeps it, and it is recorded later
    if not is_new:
        response.status_code = HTTPStatus.OK
    return envelope


@router.get("/events", dependencies=[ADMINISTRATORS])
async def list_events(site: TheSite, limit: Limit = 100, cursor: Cursor = None) -> Page[Envelope]:
    """Oldest first."""
    items = await site.database.read(event_log.after, cursor or 0, limit + 1)
    return Page(items=items[:limit], next=items[limit - 1].cursor if len(items) > limit else None)


@router.websocket("/ws", dependencies=[ADMINISTRATORS])
async def follow_events(site: TheSite, socket: WebSocket, after: Cursor = None) -> None:
    head = await site.database.read(event_log.head)
    # A cursor from beyond the log, as after a restore from backup, must not hide the events to come.
    start = head if after is None else min(after, head)
    await socket.accept()
    try:
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(_until_closed(socket))
            async for envelope in site.feed.follow(start):
                await socket.send_text(envelope.model_dump_json())
    except* WebSocketDisconnect:
        pass


async def _until_closed(socket: WebSocket) -> None:
    while (await socket.receive())["type"] != "websocket.disconnect":
        pass
    raise WebSocketDisconnect
