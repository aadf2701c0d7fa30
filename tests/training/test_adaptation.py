"""The default model, with the features of real clips."""

from dataclasses import replace
from datetime import timedelta

import numpy as np
import pytest

from fallwatch.capture.decoding import read_file
from fallwatch.capture.hold import held
from fallwatch.config.camera import Tuning
from fallwatch.detection.models.model import Model, ModelError, load_model
from fallwatch.detection.motion.observation import Region
from fallwatch.detection.rules.assessment import Scored
from fallwatch.detection.rules.judge import Rules
from fallwatch.training.adaptation import adapt
from fallwatch.training.site_alarms import SiteAlarm
from fallwatch.util.errors import FallwatchError
from tests.support.models import constant_model, recurring
from tests.support.simulated import detected
from tests.support.store import NOON


@pytest.fixture(scope="module")
def default():
    return load_model(None)


@pytest.fixture(scope="module")
def clips(falls_dir):
    names = ("Home_01/video_06.mp4", "Coffee_room_01/video_28.mp4")
    return [list(held(read_file(falls_dir / "le2i" / name), 8)) for name in names]


@pytest.fixture(scope="module")
def movements(clips):
    return [detected(frames)[0].features for frames in clips]


def alarms(rows, count, outcome="false_alarm", from_day=0, **keys):
    keys |= {"type": "fall.detected", "outcome": outcome, "method": "fall", "camera": "a"}
    return [
        SiteAlarm(features=features, raised_at=NOON + timedelta(days=day), **keys)
        for day, features in enumerate(recurring(rows, count, seed=from_day), from_day)
    ]


def types(frames, model):
    return [each.type for each in detected(frames, Tuning(down_after_s=4), model)]


def test_a_recurring_false_alarm_goes_but_other_falls_and_whoever_stays_down_still_ring(default, clips, movements):
    own = alarms(movements[0], 20) + alarms(movements[1], 4, "fall", from_day=30)
    adapted, result = adapt(default, own[::-1], "home")
    adapted = Model.from_bytes(adapted.to_bytes())
    assert [types(frames, adapted) for frames in clips] == [["person.down"], ["fall.detected"]]
    assert (result.learnt_false_alarms, result.learnt_missed_falls) == (15, 0)
    assert [tuple(dict(each).values()) for each in (result.false_alarms, result.falls)] == [(5, 5, 0), (1, 1, 1)]
    assert adapted.learnt_alarms == {alarm.digest for alarm in (*own[:15], *own[20:])}
    assert not any(adapted.is_false_alarm(row[None]) for row in default.rehearsal[0])


def test_a_site_without_falls_forgets_none(default, clips, movements):
    assert types(clips[1], adapt(default, alarms(movements[0], 20), "home")[0]) == ["fall.detected"]


@pytest.mark.parametrize(("count", "outcome"), [(1, "fall"), (16, "fall"), (1, "assisted")])
def test_a_movement_that_is_sometimes_a_real_fall_goes_on_ringing(default, clips, movements, count, outcome):
    own = alarms(movements[0], 16) + alarms(movements[1], 2, "fall", 20) + alarms(movements[0], count, outcome, 30)
    adapted, result = adapt(default, own, "home")
    assert types(clips[0], adapted) == ["fall.detected"]
    assert result.falls.before - result.falls.after == (count == 1)


def test_a_fall_that_follows_a_dropped_false_alarm_at_once_still_rings(default, movements):
    adapted, rules = adapt(default, alarms(movements[0], 20), "home")[0], Rules(Tuning())
    clear = max(default.rehearsal[0], key=lambda row: default.forests["fall"].predict(row[None]))
    rows = [*movements[0], *[clear] * 6]
    scores = [[Scored(Region(0, row), 0.9)] for row in rows]
    found = [len(rules.judge(at / 3, each, 0.4, None, adapted.is_false_alarm)) for at, each in enumerate(scores)]
    assert (sum(found[:3]), sum(found)) == (0, 1)


def test_a_fall_that_keeps_being_missed_is_learnt(default, clips, movements):
    dull = replace(default, header=default.header.model_copy(update={"threshold": 1 - 1e-9}))
    adapted, result = adapt(dull, alarms(movements[0], 4, "fall", missed=True), "home")
    assert tuple(dict(result.missed_falls).values()) == (1, 0, 1)
    rang = [["fall.detected" in types(frames, model) for frames in clips] for model in (dull, adapted)]
    assert rang == [[False, False], [True, False]]


def test_it_refuses_too_few_alarms_and_counts_no_missed_fall_that_may_be_another_alarms_movement(default, movements):
    own = alarms(movements[0], 11) + alarms(movements[1], 12, "fall", missed=True)
    with pytest.raises(FallwatchError, match=r"\(there are 11\).*\(there are 1\)$"):
        adapt(default, own, "home")
    with pytest.raises(FallwatchError, match="method fall"):
        adapt(constant_model(0), own, "home")


@pytest.mark.parametrize("name", ["rehearsal", "like_false_alarms", "like_missed_falls"])
def test_weights_that_do_not_fit_the_forest_are_refused(default, name):
    with pytest.raises(ModelError, match=name):
        replace(default, **{name: np.zeros(3, np.float32)})
