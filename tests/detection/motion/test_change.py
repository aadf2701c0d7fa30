from dataclasses import replace

import cv2
import numpy as np
import pytest

from fallwatch.capture.frame import Frame
from fallwatch.config.camera import Rotation
from fallwatch.detection.motion.change import ChangeDetector

RANDOM = np.random.default_rng(0)
WALLS = cv2.resize(RANDOM.integers(90, 160, (9, 12), np.uint8), (640, 480), interpolation=cv2.INTER_CUBIC)


def keyframe(time_s, clock_at=None, block=None, light=0):
    pixels = (WALLS + RANDOM.normal(light, 4, WALLS.shape)).astype(np.uint8)
    if clock_at:
        cv2.putText(pixels, f"03:{time_s // 60:02}:{time_s % 60:02}", clock_at, cv2.FONT_HERSHEY_SIMPLEX, 1.2, 255, 3)
    if block:
        cv2.rectangle(pixels, block, 40, -1)
    return replace(Frame.of(time_s, pixels), packets=())


def after(keyframes):
    changes = ChangeDetector(())
    for frame in keyframes:
        changes.note(frame)
    return changes


def test_noise_is_no_change_but_a_small_thing_and_a_switched_light_are():
    changes = after(keyframe(time_s) for time_s in (0, 2, 4))
    assert changes.still_s == 4
    assert not changes.sees_change(keyframe(6).picture)
    assert changes.sees_change(keyframe(6, block=(300, 300, 16, 16)).picture)
    assert changes.sees_change(keyframe(6, light=20).picture)


def test_a_slide_too_slow_to_show_between_two_keyframes_adds_up():
    changes = after(keyframe(time_s, block=(300, 200, 12, 80)) for time_s in (0, 2))
    seen = [changes.sees_change(keyframe(4, block=(300, 200 + down, 12, 80)).picture) for down in (1, 12)]
    assert seen == [False, True]


@pytest.mark.parametrize("rotate", list(Rotation))
@pytest.mark.parametrize("clock_at", [(20, 40), (440, 460)])
def test_a_cameras_clock_is_learnt_and_hides_nothing_beside_it(clock_at, rotate):
    changes = after(keyframe(time_s, clock_at).turned(rotate) for time_s in range(0, 30, 2))
    assert not changes.sees_change(keyframe(754, clock_at).picture)
    assert changes.sees_change(keyframe(30, clock_at, block=(clock_at[0], clock_at[1] - 50, 30, 90)).picture)


@pytest.mark.parametrize(
    ("specks", "is_clock"),
    [([(300, 4), (312, 4), (324, 4)], True), ([(300, 4)] * 6, False), ([(300, 4), (300, 5), (300, 6)], False)],
    ids=["ticking", "at rest", "growing"],
)
def test_a_clock_is_learnt_from_ticks_that_are_too_small_to_wake_the_room(specks, is_clock):
    changes = after([keyframe(0)])
    assert not any(changes.sees_change(keyframe(2, block=(left, 440, width, 4)).picture) for left, width in specks)
    assert changes.sees_change(keyframe(4, block=(260, 440, 100, 4)).picture) is not is_clock


def test_a_mark_that_blinks_beside_the_caption_is_learnt_too():
    changes = after(keyframe(2 * index, block=(300, 440, 16, 16) if index % 2 else None) for index in range(8))
    assert changes.still_s >= 8


def test_what_keeps_changing_in_the_middle_of_a_room_is_no_clock():
    changes = after(keyframe(time_s, (200, 240)) for time_s in range(0, 30, 2))
    assert changes.sees_change(keyframe(754, (200, 240)).picture)
