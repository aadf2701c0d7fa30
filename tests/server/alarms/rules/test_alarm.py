from datetime import timedelta

import pytest

from fallwatch.protocol.event_types import AlarmEscalated, Outcome
from fallwatch.server.alarms.rules.alarm import Alarm
from fallwatch.server.alarms.rules.clock import Now
from fallwatch.util.errors import Conflict, FallwatchError
from tests.support.rules import at, raised
from tests.support.store import NOON, fall


@pytest.mark.parametrize(("delay_s", "is_late"), [(-60, False), (10, False), (11, True)])
def test_a_report_is_late_after_ten_seconds_and_keeps_both_its_times(delay_s, is_late):
    alarm = Alarm.raised_by(fall(NOON), at(delay_s))
    assert (alarm.late, alarm.raised_at, alarm.received_at) == (is_late, NOON, at(delay_s).at)


@pytest.mark.parametrize(("given", "kept"), [(0.0, 0.0), (1.0, 1.0), (1.5, None), (-0.1, None), ("high", None)])
def test_a_confidence_that_makes_no_sense_is_dropped_and_the_alarm_is_not(given, kept):
    assert raised(confidence=given).confidence == kept


@pytest.mark.parametrize(
    ("other", "is_same"),
    [
        ({"at_s": 3}, True),
        ({"at_s": -3}, True),
        ({"at_s": 3.1}, False),
        ({"camera": "b"}, False),
        ({"type": "person.down"}, False),
        ({"test": True}, False),
        ({"suppressed": "trial"}, False),
    ],
)
def test_two_reports_are_one_fall_only_if_they_are_alike_and_within_three_seconds(other, is_same):
    assert raised().is_same_fall(raised(**other)) == raised(**other).is_same_fall(raised()) == is_same


def test_two_drills_are_never_one():
    assert not raised(test=True, drill=True).is_same_fall(raised(test=True, drill=True))


def test_the_first_to_acknowledge_has_it_for_five_minutes_and_asking_again_adds_no_time():
    alarm = raised().acknowledged("Ann", at(20))
    assert (alarm.state, alarm.acknowledged_by, alarm.due_s) == ("acknowledged", "Ann", 320)
    assert alarm.acknowledged("Ann", at(200)) == alarm
    with pytest.raises(Conflict, match="Ann has already"):
        alarm.acknowledged("Bob", at(21))


def test_the_response_time_is_that_of_the_first_answer_whatever_the_wall_clock_did():
    alarm = raised().acknowledged("Ann", Now(NOON - timedelta(days=1), 20))
    assert alarm.resolved("Bob", Outcome.FALL, None, at(500)).response_s == 20
    assert raised().resolved("Bob", Outcome.FALL, None, at(500)).response_s == 500
    assert raised().acknowledged("Ann", Now(NOON + timedelta(seconds=1.4), 0)).response_s == 1.4


def test_a_resolved_alarm_has_no_timer_and_takes_no_other_answer():
    alarm = raised().acknowledged("Ann", at(1)).resolved("Ann", Outcome.ASSISTED, "", at(2))
    assert (alarm.state, alarm.due_s, alarm.outcome, alarm.note) == ("resolved", None, "assisted", None)
    with pytest.raises(Conflict, match="Ann has already resolved"):
        alarm.acknowledged("Bob", at(3))
    with pytest.raises(Conflict, match="Ann has already resolved"):
        alarm.resolved("Bob", Outcome.FALL, None, at(3))


@pytest.mark.parametrize("type", ["fall.detected", "person.down"])
def test_only_a_person_closes_an_alarm_for_a_person_and_must_give_an_outcome(type):
    with pytest.raises(Conflict):
        raised(type).cleared(at(1))
    with pytest.raises(FallwatchError, match="outcome"):
        raised(type).resolved("Ann", None, None, at(1))


def test_an_outage_needs_no_outcome_and_one_that_clears_was_answered_by_nobody():
    outage = raised("camera.offline", cameras=["a", "b"])
    assert outage.cameras == ["a", "b"]
    assert outage.resolved("Ann", None, None, at(1)).state == "resolved"
    cleared = outage.cleared(at(1))
    assert (cleared.state, cleared.resolved_by, cleared.response_s) == ("resolved", None, None)


@pytest.mark.parametrize("marks", [{}, {"test": True}, {"test": True, "drill": True}, {"suppressed": "trial"}])
def test_news_of_an_alarm_carries_its_room_and_its_marks(marks):
    alarm = raised(ward="East", camera_name="Room 1", **marks)
    about = {"camera": "a", "camera_name": "Room 1", "ward": "East", "alarm_type": "fall.detected"}
    event = alarm.event(AlarmEscalated(step=1), at(5))
    assert event.data.to_json() == about | marks | {"alarm_id": alarm.id, "step": 1}
    assert event.is_urgent
