"""Figures for charts, about the alarms for people."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date, datetime, timedelta, tzinfo
from math import ceil
from statistics import median
from typing import Any

from pydantic import BaseModel
from sqlalchemy import Connection, Row

from fallwatch.alarms.alarm import Outcome
from fallwatch.store import alarms
from fallwatch.store.alarms import AlarmFilter

Fact = Row[*tuple[Any, ...]]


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
    facts = alarms.facts(connection, wanted.model_copy(update={"since": since, "until": until}))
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


def _tally(facts: Sequence[Fact]) -> dict[str, Any]:
    outcomes = [outcome for *_, outcome, _ in facts]
    responses_s = sorted(response_s for *_, response_s in facts if response_s is not None)
    return {
        "alarms": len(facts),
        "falls": outcomes.count(Outcome.FALL),
        "assisted": outcomes.count(Outcome.ASSISTED),
        "false_alarms": outcomes.count(Outcome.FALSE_ALARM),
        "unresolved": outcomes.count(None),
        "median_response_s": median(responses_s) if responses_s else None,
        "p90_response_s": responses_s[ceil(0.9 * len(responses_s)) - 1] if responses_s else None,
    }
