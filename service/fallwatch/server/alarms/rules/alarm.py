"""An alarm's life: open, acknowledged, resolved."""

from datetime import timedelta
from enum import StrEnum
from typing import Self

from pydantic import BaseModel, Field

from fallwatch.config.values import DEFAULT_WARD
from fallwatch.protocol.event_types import (
    AlarmState,
    AlarmUpdate,
    CameraOffline,
    Detected,
    EventType,
    Outcome,
    PersonDown,
    Suppression,
)
from fallwatch.protocol.events import Event, Timestamp, new_id
from fallwatch.server.alarms.rules.clock import Now
from fallwatch.util.errors import Conflict, FallwatchError

SAME_FALL = timedelta(seconds=3)
LATE_AFTER = timedelta(seconds=10)
ATTENDED_FOR_S = 300.0
_LONGEST_TICK_S = 2.5


class Injury(StrEnum):
    NONE = "none"
    MINOR = "minor"
    SERIOUS = "serious"


class OutageEnd(StrEnum):
    """What became of a camera whose alarm ended by itself."""

    RETURNED = "returned"
    REMOVED = "removed"
    SWITCHED_OFF = "switched_off"
    TRIAL = "trial"
    OFF_HOURS = "off_hours"


class Hold(BaseModel, frozen=True):
    by: str
    at: Timestamp
    reason: str


class Alarm(BaseModel, frozen=True):
    id: str
    type: EventType
    camera: str
    camera_name: str
    cameras: list[str]  # more than one where they went offline together
    ward: str
    state: AlarmState = AlarmState.OPEN
    raised_at: Timestamp
    received_at: Timestamp
    late: bool
    confidence: float | None
    test: bool
    drill: bool
    trial: bool
    repeat: bool  # raised because someone was still down with no alarm open
    missed: bool = False  # nothing rang, and staff recorded it afterwards
    escalations: int = 0
    acknowledged_by: str | None = None
    acknowledged_at: Timestamp | None = None
    response_s: float | None = None  # from its arrival to the first person's answer
    resolved_by: str | None = None
    resolved_at: Timestamp | None = None
    outcome: Outcome | None = None
    note: str | None = None
    responded_by: str | None = None  # whose answer `response_s` is
    cleared_because: tuple[OutageEnd, ...] = ()
    resident: str | None = None  # who lived there at the time
    resident_name: str | None = None
    injury: Injury | None = None
    action_taken: str | None = None
    told: str | None = None
    hold: Hold | None = None  # while there is one, nothing deletes the alarm or its evidence
    called: tuple[str, ...] = Field(default=(), exclude=True)  # the channels that its escalations have rung
    received_s: float = Field(default=0, exclude=True)
    rung_s: float | None = Field(default=None, exclude=True)  # when its present step began to wait
    due_s: float | None = Field(default=None, exclude=True)  # when it next rings

    @classmethod
    def raised_by(cls, event: Event, now: Now) -> Self:
        camera, data = event.camera or "", event.data
        confidence = data.confidence if isinstance(data, Detected) else None
        return cls(
            id=new_id(),
            type=event.type,
            camera=camera,
            camera_name=data.camera_name or camera,
            cameras=(isinstance(data, CameraOffline) and data.cameras) or [camera],
            ward=data.ward or DEFAULT_WARD,
            raised_at=event.timestamp,
            received_at=now.at,
            received_s=now.steady_s,
            late=is_late(event, now),
            confidence=confidence if confidence is not None and 0 <= confidence <= 1 else None,
            test=data.test,
            drill=data.drill,
            trial=event.is_suppressed,
            repeat=isinstance(data, PersonDown) and data.repeat,
        )

    @classmethod
    def found_missed(cls, event: Event, by: str, note: str | None, now: Now) -> Self:
        """It is a real fall, also in a room on trial. Nobody was called, so it has no response time."""
        alarm = cls.raised_by(event, now).model_copy(update={"missed": True, "trial": False, "late": False})
        return alarm._closed(now, resolved_by=by, outcome=Outcome.FALL, note=note or None)

    @property
    def is_urgent(self) -> bool:
        return self.type.traits.is_urgent

    @property
    def escalates(self) -> bool:
        """The demo room falls all day long, and must not wake the person on call."""
        return not self.trial and (self.drill or not self.test)

    def is_same_fall(self, other: "Alarm") -> bool:
        """A drill, a trial, a simulation or a record that rang nobody never stands in for a real fall."""
        kinds = {(alarm.camera, alarm.type, alarm.test, alarm.trial, alarm.missed) for alarm in (self, other)}
        return (
            len(kinds) == 1 and not (self.drill or other.drill) and abs(self.raised_at - other.raised_at) <= SAME_FALL
        )

    def acknowledged(self, by: str, now: Now) -> Self:
        self._check_unresolved()
        if self.state is AlarmState.ACKNOWLEDGED:
            if by == self.acknowledged_by:
                return self
            raise Conflict(f"{self.acknowledged_by} has already acknowledged this alarm")
        due_s = now.steady_s + ATTENDED_FOR_S if self.escalates else None
        return self._answered(by, now).model_copy(
            update={"state": AlarmState.ACKNOWLEDGED, "acknowledged_by": by, "acknowledged_at": now.at, "due_s": due_s}
        )

    def resolved(self, by: str, outcome: Outcome | None, note: str | None, now: Now, may_wait: bool = False) -> Self:
        """With `may_wait`, a fall's outcome can be given later: a button on the wall knows none."""
        self._check_unresolved()
        if self.is_urgent and outcome is None and not may_wait:
            raise FallwatchError(f"outcome: say which it was: {', '.join(Outcome)}")
        return self._answered(by, now)._closed(now, resolved_by=by, outcome=outcome, note=note or None)

    def released(self, by: str, may_overrule: bool) -> Self:
        """It is anyone's to take again."""
        self._check_unresolved()
        if self.state is AlarmState.OPEN:
            raise Conflict("nobody has acknowledged this alarm")
        if by != self.acknowledged_by and not may_overrule:
            raise Conflict(f"only {self.acknowledged_by} can hand this alarm back")
        return self.reopened()

    def reopened(self) -> Self:
        return self.model_copy(update={"state": AlarmState.OPEN, "acknowledged_by": None, "acknowledged_at": None})

    def corrected(self, outcome: Outcome) -> Self:
        if self.state is not AlarmState.RESOLVED:
            raise Conflict("this alarm has no outcome to correct yet; resolve it")
        return self.model_copy(update={"outcome": outcome})

    def cleared(self, now: Now, because: tuple[OutageEnd, ...] = ()) -> Self:
        if self.is_urgent:
            raise Conflict("only a person closes a fall alarm")
        return self._closed(now, cleared_because=because)

    def event(self, update: AlarmUpdate, now: Now) -> Event:
        """News of this alarm."""
        marks = {"test": self.test, "drill": self.drill, "suppressed": self.trial and Suppression.TRIAL}
        about = self.model_dump(include={"camera", "camera_name", "ward"}) | {
            "alarm_type": self.type,
            "alarm_id": self.id,
        }
        return Event.new(update.model_copy(update=about | {key: mark for key, mark in marks.items() if mark}), now.at)

    def _check_unresolved(self) -> None:
        if self.state is AlarmState.RESOLVED and self.resolved_by:
            raise Conflict(f"{self.resolved_by} has already resolved this alarm")
        if self.state is AlarmState.RESOLVED:
            raise Conflict("this alarm has already ended by itself")

    def _answered(self, by: str, now: Now) -> Self:
        if self.response_s is not None:
            return self
        # Steady time moves in ticks, so the wall clock is the finer, unless it has been set meanwhile.
        steady_s, wall_s = now.steady_s - self.received_s, (now.at - self.received_at).total_seconds()
        response_s = round(max(0.0, wall_s if abs(wall_s - steady_s) <= _LONGEST_TICK_S else steady_s), 1)
        return self.model_copy(update={"response_s": response_s, "responded_by": by})

    def _closed(self, now: Now, **how: object) -> Self:
        return self.model_copy(update={"state": AlarmState.RESOLVED, "resolved_at": now.at, "due_s": None, **how})


def is_late(event: Event, now: Now) -> bool:
    return now.at - event.timestamp > LATE_AFTER
