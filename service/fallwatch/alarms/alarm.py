"""An alarm, and the events that raise one."""

from enum import StrEnum

from pydantic import BaseModel

from fallwatch.events import Event, EventType, Timestamp

ALARM_TYPES = (EventType.FALL_DETECTED, EventType.PERSON_DOWN)


class AlarmState(StrEnum):
    OPEN = "open"


class Alarm(BaseModel, frozen=True):
    id: str
    type: EventType
    camera: str
    state: AlarmState
    raised_at: Timestamp
    test: bool


def alarm_for(event: Event, alarm_id: str) -> Alarm | None:
    """A new fall always rings, whatever came before it in that room."""
    if event.type not in ALARM_TYPES or event.camera is None:
        return None
    return Alarm(
        id=alarm_id,
        type=event.type,
        camera=event.camera,
        state=AlarmState.OPEN,
        raised_at=event.timestamp,
        test=event.is_test,
    )
