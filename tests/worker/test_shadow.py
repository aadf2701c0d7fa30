from dataclasses import replace

import numpy as np
import pytest

from fallwatch.capture.frame import Frame
from fallwatch.config.camera import CameraConfig
from fallwatch.detection.detector import Detection, Detector
from fallwatch.protocol.event_types import EventType
from fallwatch.worker.shadow import PAUSE_S, Shadow
from tests.support.models import constant_model

CONFIG = CameraConfig(source="rtsp://camera.invalid")


@pytest.fixture
def compare(monkeypatch):
    """Gives the seconds at which each model rings, and what is reported of 200 s as (active, shadow)."""

    def run(active=(), own=(), late=(), down=(), crashes=(), own_type=EventType.FALL_DETECTED):
        def alarms(frame, times_s, type=EventType.FALL_DETECTED):
            return [Detection(type, frame.time_s, 1, np.empty(0))] * (frame.time_s in times_s)

        def feed(_, frame):
            assert frame.time_s not in crashes
            run.fed.append(frame.time_s)
            return alarms(frame, own, own_type)

        monkeypatch.setattr(Detector, "feed", feed)
        events, run.fed = [], []
        run.shadow = Shadow("a", "candidate", constant_model(0), events.append)
        for second in range(200):
            frame = replace(Frame.of(second, np.zeros((4, 4), np.uint8)), late_s=float(second in late))
            run.shadow.follow(frame, CONFIG, alarms(frame, active), second in down)
        assert {event.type for event in events} <= {"shadow.compared"}
        return [(event.data.active, event.data.shadow) for event in events]

    return run


def test_alarms_for_one_fall_are_paired_and_the_others_stand_alone(compare):
    assert compare(active=[10, 60], own=[12, 120]) == [(True, True), (True, False), (False, True)]
    assert compare.shadow.share == 1


@pytest.mark.parametrize("trouble", ["late", "crashes"])
def test_it_gives_way_and_reports_nothing_that_it_did_not_watch_throughout(compare, trouble):
    resumed_s = 15 + int(PAUSE_S)
    assert compare(active=[10, 50, resumed_s + 1, 150], own=[150], **{trouble: [15]}) == [(True, True)]
    assert compare.fed == [*range(15), *range(resumed_s, 200)]
    assert compare.shadow.share == pytest.approx(0.7)


def test_a_fall_that_it_finds_only_as_someone_who_stays_down_counts_as_lost_once(compare):
    assert compare(active=[10], own=[30], down=range(10, 100), own_type=EventType.PERSON_DOWN) == [(True, False)]


def test_every_fall_is_compared_although_nobody_was_seen_to_get_up_from_the_last(compare, monkeypatch):
    monkeypatch.setattr(Detector, "someone_is_down", True)
    assert compare(active=[10, 60], own=[11, 120], down=range(200)) == [(True, True), (True, False), (False, True)]
