from pathlib import Path

import pytest

from fallwatch.training.evaluation.runs import Run
from fallwatch.training.evaluation.scoring import Verdict, mistakes, score, verdict
from fallwatch.training.manifest import Clip

FALL = Clip(file="a", path=Path("a"), label="fall", fall_start_s=10, fall_end_s=12)
FLOOR, DAILY = (Clip(file=label, path=Path(label), label=label) for label in ("floor", "daily"))


@pytest.mark.parametrize(
    ("clip", "alarms_s", "expected"),
    [
        (FALL, [9.5], Verdict(9.5)),
        (FALL, [16], Verdict(16)),
        (FALL, [9.4, 16.1], Verdict(None, (9.4, 16.1))),
        (FALL, [2, 11, 15], Verdict(11, (2, 15))),
        (FLOOR, [3], Verdict()),
        (FLOOR, [3, 9], Verdict(None, (9,))),
        (DAILY, [3], Verdict(None, (3,))),
    ],
)
def test_alarms_are_caught_false_or_neither(clip, alarms_s, expected):
    assert verdict(clip, alarms_s) == expected


def run(clip, alarms_s=(), down=()):
    return Run(clip, 1800, [], list(alarms_s), {}, {"normal": set(down)})


def test_no_false_alarm_in_two_hours_only_shows_a_rate_below_one_and_a_half():
    scored = score([run(FALL, [13]), run(FALL), run(FLOOR, down=["person.down"]), run(DAILY, down=["person.down"])])
    assert (scored.caught, scored.falls, scored.median_delay_s, scored.hours) == (1, 2, 1, 2)
    assert scored.caught_share_95 == pytest.approx((0.095, 0.905), abs=0.001)
    assert scored.false_alarms_per_hour_95_below == pytest.approx(1.5, abs=0.01)
    assert (scored.floor_clips_alarmed, scored.daily_clips_down) == (1, 1)


def test_an_alarm_at_the_wrong_time_is_both_a_miss_and_a_false_alarm():
    assert [mistake.kind for mistake in mistakes(run(FALL, [2]))] == ["miss", "false alarm"]
