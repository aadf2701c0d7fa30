import math
import threading
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from fallwatch.capture.decoding import read_file
from fallwatch.capture.frame import Frame
from fallwatch.config.camera import Tuning
from fallwatch.detection.appearance.background import BackgroundThread
from fallwatch.detection.appearance.crops import ROOM_PATCHES, crop, window_around
from fallwatch.detection.appearance.encoder import Encoder
from fallwatch.detection.appearance.looks import CROPS_PER_S, LookQueue, Priority
from fallwatch.detection.detector import Detector
from fallwatch.detection.models.model import load_model
from fallwatch.detection.motion.arrays import Box
from fallwatch.worker.health.shedding import LATEST_S
from tests.support.waiting import wait_for

WINDOW, PICTURE = Box(0, 0, 40, 40), np.zeros((120, 160), np.float32)
FRAME = Frame.of(0, np.zeros((120, 160, 3), np.uint8))


@pytest.fixture(autouse=True)
def own_background_thread(monkeypatch):
    monkeypatch.setattr("fallwatch.detection.appearance.looks.BACKGROUND", BackgroundThread())


@pytest.fixture
def may_encode(monkeypatch):
    """The encoder hangs until this is set."""
    event, encode = threading.Event(), Encoder.encode
    monkeypatch.setattr(Encoder, "encode", lambda *arguments: event.wait() and encode(*arguments))
    yield event
    event.set()


def test_a_live_cameras_first_look_at_a_fall_starts_no_thread():
    queue, threads = LookQueue(load_model(None).appearance, 5), set(threading.enumerate())
    queue.begin(FRAME, PICTURE, (), 0)
    assert queue.look(WINDOW, lambda look: None, Priority.FALL)
    assert set(threading.enumerate()) <= threads


def test_a_camera_that_wants_every_look_gets_one_in_two_seconds_and_keeps_some_for_a_fall():
    queue, looks = LookQueue(load_model(None).appearance, None), []
    queue.begin(FRAME, PICTURE, (), 0)
    while queue.look(WINDOW, looks.append, Priority.ROUTINE):
        pass
    saved_up = len(looks)
    for _ in range(20):
        queue.begin(FRAME, PICTURE, (), 1)
        queue.look(WINDOW, looks.append, Priority.ROUTINE)
    assert len(looks) - saved_up == 20 * CROPS_PER_S == 10
    assert all(queue.look(WINDOW, looks.append, Priority.FALL) for _ in range(9))


def test_a_late_look_is_handed_over_at_a_later_bundle(may_encode):
    queue, looks = LookQueue(load_model(None).appearance, patience_s=0), []
    queue.begin(FRAME, PICTURE, (), 0)
    assert queue.look(WINDOW, looks.append, Priority.FALL)
    assert not any(queue.look(WINDOW, looks.append, each) for each in Priority)
    assert looks == []
    may_encode.set()
    wait_for(lambda: queue.begin(FRAME, PICTURE, (), 0) or looks)
    assert [look.window for look in looks] == [WINDOW]


def test_a_room_may_be_falling_for_as_long_as_it_asks_for_a_look_that_is_late(may_encode):
    queue = LookQueue(load_model(None).appearance, patience_s=0)
    queue.begin(FRAME, PICTURE, (), 0)
    assert queue.look(WINDOW, print, Priority.FALL)
    queue.fall_asked_s = -math.inf
    assert not queue.look(WINDOW, print, Priority.FALL)
    assert queue.fall_asked_s > -math.inf


def test_live_cameras_take_turns_at_searching_but_never_wait_to_look_at_a_fall(may_encode):
    first, second, third = queues = [LookQueue(load_model(None).appearance, patience_s=0) for _ in range(3)]
    for queue in queues:
        queue.begin(FRAME, PICTURE, (), 0)
    assert first.look(WINDOW, print, Priority.SEARCH)
    assert not second.look(WINDOW, print, Priority.SEARCH)
    assert not second.look(WINDOW, print, Priority.OVERDUE)
    assert third.look(WINDOW, print, Priority.FALL)
    may_encode.set()
    wait_for(lambda: second.look(WINDOW, print, Priority.SEARCH))


def test_an_overdue_search_of_the_room_leaves_looks_for_a_fall():
    queue, looks = LookQueue(load_model(None).appearance, None), []
    queue.begin(FRAME, PICTURE, (), 0)
    while queue.look(WINDOW, looks.append, Priority.OVERDUE, ROOM_PATCHES):
        pass
    assert all(queue.look(WINDOW, looks.append, Priority.FALL) for _ in range(3))


def test_while_any_camera_is_behind_only_a_fall_or_an_overdue_search_gets_a_look(monkeypatch):
    monkeypatch.setattr("fallwatch.detection.appearance.background._GIVES_WAY_FOR_S", math.inf)
    behind, other = (LookQueue(load_model(None).appearance, patience_s=30) for _ in range(2))
    behind.begin(replace(FRAME, late_s=1), PICTURE, (), 0)
    other.begin(FRAME, PICTURE, (), 0)
    assert [each for each in Priority if other.look(WINDOW, print, each)] == list(Priority)[:3]


def test_a_look_that_hangs_stops_no_other_cameras_search_and_is_a_fault(may_encode, monkeypatch):
    hung, other = queues = [LookQueue(load_model(None).appearance, patience_s=0) for _ in range(2)]
    for queue in queues:
        queue.begin(FRAME, PICTURE, (), 0)
    assert hung.look(WINDOW, print, Priority.SEARCH)
    monkeypatch.setattr(BackgroundThread, "busy_for_s", 20)
    assert other.is_failing
    assert other.look(WINDOW, print, Priority.OVERDUE)


@pytest.mark.parametrize("priority", [Priority.SEARCH, Priority.STARVED])
def test_a_look_at_a_fall_takes_the_place_of_a_search_that_is_late(may_encode, priority):
    queue, searches, looks = LookQueue(load_model(None).appearance, patience_s=0), [], []
    queue.begin(FRAME, PICTURE, (), 0)
    assert queue.look(WINDOW, searches.append, priority)
    assert queue.look(WINDOW, looks.append, Priority.FALL)
    may_encode.set()
    wait_for(lambda: queue.begin(FRAME, PICTURE, (), 0) or looks)
    wait_for(lambda: queue.look(WINDOW, print, Priority.SEARCH))
    assert searches == []


@pytest.mark.parametrize(
    ("priority", "lag_s", "wait_s"),
    [(Priority.OVERDUE, 0, 0.2), (Priority.FALL, 0, 1), (Priority.FALL, 4, 1), (Priority.FALL, LATEST_S - 1, 0.2)],
)
def test_a_fall_waits_longer_for_its_look_unless_frames_would_be_lost(monkeypatch, priority, lag_s, wait_s):
    waits_s = []
    monkeypatch.setattr("fallwatch.detection.appearance.looks.time", SimpleNamespace(monotonic=lambda: 0))
    monkeypatch.setattr("fallwatch.detection.appearance.looks.wait", lambda _, for_s: waits_s.append(for_s))
    queue = LookQueue(load_model(None).appearance, patience_s=0.2)
    queue.begin(replace(FRAME, late_s=lag_s), PICTURE, (), 0)
    queue.look(WINDOW, print, priority)
    assert waits_s == [pytest.approx(wait_s)]


def test_once_a_fall_has_rung_its_looks_give_way_too(monkeypatch, real_fall):
    monkeypatch.setattr("fallwatch.detection.appearance.background._GIVES_WAY_FOR_S", math.inf)
    detector, crops = Detector(load_model(None), Tuning(), patience_s=30), []
    for frame in read_file(real_fall):
        if detector.feed(replace(frame, late_s=1)) or 0 < len(crops) < 25:
            crops.append(detector.appearance.queue.crops)
    assert len(set(crops)) == 1 < len(crops)


def falls_s(detector, video):
    return [found.time_s for frame in read_file(video) for found in detector.feed(frame)]


def test_with_an_encoder_that_hangs_a_fall_rings_when_it_would_by_motion_alone(may_encode, real_fall):
    model = load_model(None)
    by_motion = falls_s(Detector(model.by_motion_alone(), Tuning()), real_fall)
    assert falls_s(Detector(model, Tuning(), patience_s=0.01), real_fall)[0] == by_motion[0]


def test_an_encoder_that_fails_is_logged_once_and_the_fall_still_rings(monkeypatch, real_fall, caplog):
    monkeypatch.setattr(Encoder, "encode", lambda *_: 1 / 0)
    detector = Detector(load_model(None), Tuning(), patience_s=5)
    assert falls_s(detector, real_fall)
    assert detector.appearance.queue.is_failing
    assert caplog.text.count("the encoder failed") == 1


@pytest.mark.parametrize("shape", [(120, 160), (185, 104), (2, 9600), (9600, 2)])
@pytest.mark.parametrize("corner", [0, 0.5, 1])
def test_a_window_stays_in_a_picture_of_any_shape_and_gives_whole_patches(shape, corner):
    top, left = (round(corner * (side - 1)) for side in shape)
    window = window_around(Box(left, top, left + 1, top + 1), shape, 1.4)
    assert 0 <= window.left <= left < window.right <= shape[1]
    assert 0 <= window.top <= top < window.bottom <= shape[0]
    height, width, _ = crop(np.zeros((*shape, 3), np.uint8), window, 81).shape
    assert (height % 14, width % 14) == (0, 0)
    assert 50 < height * width / 14**2 < 110
