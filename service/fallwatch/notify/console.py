"""The service's own log as a channel: one line an event."""

import logging

from fallwatch.alarms.alarm import ALARM_TYPES
from fallwatch.events import Envelope, EventType
from fallwatch.notify.feed import Feed

_WARNINGS = (*ALARM_TYPES, EventType.CAMERA_OFFLINE, EventType.CAMERA_DEGRADED, EventType.SYSTEM_FAULT)

log = logging.getLogger(__name__)


async def log_events(feed: Feed, after: int) -> None:
    async for envelope in feed.follow(after):
        log.log(logging.WARNING if envelope.type in _WARNINGS else logging.INFO, "%s", describe(envelope))


def describe(envelope: Envelope) -> str:
    data = envelope.data
    parts = (envelope.type, data.get("camera_name", envelope.camera), data.get("model_name"), data.get("reason"))
    line = ("ALARM " if envelope.type in ALARM_TYPES else "") + ": ".join(str(part) for part in parts if part)
    return "".join(character if character.isprintable() else " " for character in line)
