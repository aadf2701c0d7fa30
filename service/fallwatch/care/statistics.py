"""Figures for charts, about the alarms for people."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date, datetime, timedelta, tzinfo
from math import ceil
from statistics import median
from typing import Any, NamedTuple

from pydantic import BaseModel
from sqlalchemy import Connection

from fallwatch.alarms.alarm import Outcome
from fallwatch.events import EventType
from fallwatch.store import alarms
from fallwatch.store.alarms import AlarmFilter

_ONE_INCIDENT = timedelta(minutes=10)


class Fact(NamedTuple):
    raised_at: datetime
    camera: str
    camera_name: str
    outcome: Outcome | None
    response_s: float | None
    is_sequel: bool


class Tally(BaseModel):
    alarms: int
    falls: int
    assisted: int
    false_alarms: int
    unresolved: int
    median_response_s: float | None
    p90_response_s: float | None


class Day(Tally):
    date: date


class Hour(Tally):
    hour: int


class RoomTally(Tally):
    camera: str
    camera_name: str


class Statistics(BaseModel):
    total: Tally
    days: list[Day]
    hours: list[Hour]
    rooms: list[RoomTally]  # the most false alarms first


def statistics(
    connection: Connection, wanted: AlarmFilter, since: datetime, until: datetime, zone: tzinfo
) -> Statistics:
    facts = list(_facts(connection, wanted.model_copy(update={"since": since, "until": until})))
    by_day, by_hour, by_room = defaultdict(list), defaultdict(list), defaultdict(list)
    for fact in facts:
        local = fact.raised_at.astimezone(zone)
        by_day[local.date()].append(fact)
        by_hour[local.hour].append(fact)
        by_room[fact.camera].append(fact)
    first, last = since.astimezone(zone).date(), (until - timedelta.resolution).astimezone(zone).date()
    dates = (first + timedelta(days=number) for number in range((last - first).days + 1))
    rooms = [RoomTally(camera=key, camera_name=own[-1].camera_name, **_tally(own)) for key, own in by_room.items()]
    return Statistics(
        total=Tally(**_tally(facts)),
        days=[Day(date=day, **_tally(by_day[day])) for day in dates],
        hours=[Hour(hour=hour, **_tally(by_hour[hour])) for hour in range(24)],
        rooms=sorted(rooms, key=lambda room: (-room.false_alarms, -room.alarms)),
    )


def _facts(connection: Connection, wanted: AlarmFilter) -> Iterator[Fact]:
    """Someone who falls and stays down raises several alarms, and has fallen once."""
    latest: dict[str, Fact] = {}
    for at, camera, name, type, outcome, response_s in alarms.facts(connection, wanted):
        last = latest.get(camera) if type == EventType.PERSON_DOWN else None
        is_sequel = last is not None and last.outcome == outcome and at - last.raised_at <= _ONE_INCIDENT
        latest[camera] = Fact(at, camera, name, outcome, response_s, is_sequel)
        yield latest[camera]


def _tally(facts: Sequence[Fact]) -> dict[str, Any]:
    outcomes = [fact.outcome for fact in facts]
    incidents = [fact.outcome for fact in facts if not fact.is_sequel]
    responses_s = sorted(fact.response_s for fact in facts if fact.response_s is not None)
    return {
        "alarms": len(facts),
        "falls": incidents.count(Outcome.FALL),
        "assisted": incidents.count(Outcome.ASSISTED),
        "false_alarms": outcomes.count(Outcome.FALSE_ALARM),
        "unresolved": outcomes.count(None),
        "median_response_s": median(responses_s) if responses_s else None,
        "p90_response_s": responses_s[ceil(0.9 * len(responses_s)) - 1] if responses_s else None,
    }
