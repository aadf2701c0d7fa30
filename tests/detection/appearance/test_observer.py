"""The default model and the real encoder, on pictures of real clips."""

from dataclasses import replace
from itertools import chain, count
from types import SimpleNamespace

import numpy as np
import pytest

from fallwatch.capture.decoding import read_file
from fallwatch.capture.frame import Frame
from fallwatch.capture.hold import held
from fallwatch.config.camera import Tuning
from fallwatch.detection.appearance.classification import Classification, classify
from fallwatch.detection.appearance.encoder import Encoder
from fallwatch.detection.appearance.looks import Look, Priority
from fallwatch.detection.appearance.places import Places
from fallwatch.detection.detector import Detector
from fallwatch.detection.models.classifier import Appearance
from fallwatch.detection.models.model import load_model
from tests.support.simulated import detected

EVERYWHERE = (((0, 0), (1, 0), (1, 1), (0, 1)),)


@pytest.fixture(scope="module")
def fall(falls_dir):
    """It begins with an empty room, and ends with a man on the floor."""
    return list(read_file(falls_dir / "le2i/Home_01/video_06.mp4"))


def still(frame, for_s):
    return list(held([frame], for_s))


def joined(*parts, gap_s=0.0):
    frames, start_s = [], 0.0
    for part in parts:
        frames += [replace(each, time_s=start_s + abs(each.time_s - part[0].time_s)) for each in part]
        start_s = frames[-1].time_s + 1 / 15 + gap_s
    return frames


def types(frames, **tuning):
    return [found.type for found in detected(frames, Tuning(**tuning))]


def test_someone_who_already_lies_there_is_down_once_and_never_fades(fall):
    detector = Detector(load_model(None), Tuning())
    (found,) = chain.from_iterable(map(detector.feed, joined(still(fall[-1], 400))))
    assert (found.type, round(found.time_s)) == ("person.down", 20)
    assert detector.someone_is_down


def test_motion_alone_cannot_see_them(fall):
    assert detected(still(fall[-1], 30), model=load_model(None).by_motion_alone()) == []


def test_a_fall_during_a_gap_is_found_after_it(fall):
    assert types(joined(still(fall[0], 10), still(fall[-1], 25), gap_s=60)) == ["person.down"]


def test_a_fall_in_the_dark_is_found_when_the_lights_come_back(fall):
    dark = Frame.of(0, np.full_like(fall[0].rgb(fall[0].size), 4))
    assert types(joined(still(fall[0], 10), still(dark, 10), still(fall[-1], 35))) == ["person.down"]


@pytest.mark.parametrize(("gap_s", "light"), [(3, 1), (0, 0.03)], ids=["a short gap", "a dim room"])
def test_less_is_asked_of_someone_whom_motion_could_not_have_seen_fall(fall, gap_s, light):
    unseen = Frame.of(0, (light * fall[0].rgb(fall[0].size)).astype(np.uint8))
    detector = Detector(load_model(None), Tuning())
    for frame in joined(joined(still(fall[0], 10), still(unseen, 6)), still(fall[-1], 8), gap_s=gap_s):
        detector.feed(frame)
    assert [place.was_watched for place in detector.appearance._places.seen] == [False]


def test_they_have_recovered_only_once_they_are_seen_up(fall):
    assert types(joined(still(fall[-1], 25), fall[::-1])) == ["person.down", "person.recovered"]
    assert types(joined(still(fall[-1], 25), still(fall[0], 60), gap_s=5)) == ["person.down"]


@pytest.mark.parametrize("zone", ["rest", "ignore"])
def test_a_zone_overrides_appearance(fall, zone):
    assert types(still(fall[-1], 25), **{zone: EVERYWHERE}) == []


def test_someone_on_a_bed_is_resting_with_no_zone_drawn(falls_dir):
    frames = [Frame.of(f.time_s, f.rgb(f.size)[:, 320:].copy()) for f in read_file(falls_dir / "urfd/adl-36-cam0.mp4")]
    assert types(held(frames, 40)) == types(still(frames[-1], 40)) == []


@pytest.mark.parametrize("moment", [0, -1], ids=["empty", "someone lies there"])
def test_a_still_room_is_not_looked_at_again(fall, moment):
    detector, crops = Detector(load_model(None), Tuning()), []
    for frame in joined(still(fall[moment], 120)):
        detector.feed(frame)
        crops.append(detector.appearance.queue.crops)
    assert 0 < crops[len(crops) // 10] == crops[-1]


def test_the_same_frames_give_the_same_scores(fall):
    first, second = (
        [(each.fall, each.floor) for frame in fall for seen in detector.assess(frame) for each in seen.scores]
        for detector in (Detector(load_model(None), Tuning()) for _ in range(2))
    )
    assert first == second != []


def test_a_moment_of_bad_pictures_does_not_erase_someone_on_the_floor(fall):
    pixels = fall[-1].rgb(fall[-1].size)
    smeared = Frame.of(0, np.repeat(pixels[:1], len(pixels), axis=0))
    assert types(joined(still(fall[-1], 10), still(smeared, 1.5), still(fall[-1], 35))) == ["person.down"]


@pytest.mark.parametrize(("before", "after", "rings"), [((), EVERYWHERE, False), (EVERYWHERE, (), True)])
def test_a_change_of_ignored_zones_reaches_someone_who_lies_still(fall, before, after, rings):
    detector, found = Detector(load_model(None), Tuning(ignore=before)), []
    for frame in joined(still(fall[-1], 35)):
        detector.tune(Tuning(ignore=after if frame.time_s > 8 else before))
        found += detector.feed(frame)
    assert bool(found) == rings


@pytest.mark.parametrize("failing", [{0}, {1, 2, 3}], ids=["the search", "the checks"])
def test_a_look_that_fails_is_taken_again(fall, monkeypatch, failing):
    encode, calls = Encoder.encode, count()
    monkeypatch.setattr(Encoder, "encode", lambda *arguments: 1 / 0 if next(calls) in failing else encode(*arguments))
    detector = Detector(load_model(None), Tuning(), patience_s=30)
    assert [found.type for frame in joined(still(fall[-1], 35)) for found in detector.feed(frame)] == ["person.down"]


def test_once_the_encoder_fails_an_earlier_look_does_not_say_that_someone_on_the_floor_is_up(fall, monkeypatch):
    detector = Detector(load_model(None), Tuning(), patience_s=30)
    for frame in held(fall, 6):
        if frame.time_s > 4.5:
            monkeypatch.setattr(Encoder, "encode", lambda *_: 1 / 0)
        for assessment in detector.assess(frame):
            scores = assessment.scores
    assert not any(each.is_up for each in scores)
    assert max(each.floor for each in scores) > 0.45


def test_a_room_is_searched_less_often_while_someone_moves_in_it():
    def searches(is_busy):
        queue = SimpleNamespace(look=lambda window, then, *_: then(Look(time_s, picture, window, nobody)) or True)
        places, found = Places(queue), set()
        for time_s in range(65):
            picture = np.full((120, 160), 100, np.float32)
            picture[40:60, : 20 * (time_s // 10)] = 200
            places.update(time_s, picture, is_busy)
            found.add(places._search.time_s)
        return sorted(found)

    nobody = Classification(-9, Appearance.NOBODY, np.zeros((9, 9), np.float32))
    assert searches(is_busy=False) == [0, 13, 23, 33, 43, 53, 63]
    assert searches(is_busy=True) == [0, 31, 61]


def test_someone_who_left_unseen_does_not_count_as_down_for_ever_after_a_doubtful_look(fall, monkeypatch):
    def never_sure_of_nobody(*arguments):
        return (seen := classify(*arguments))._replace(floor=max(seen.floor, -2))

    monkeypatch.setattr("fallwatch.detection.appearance.looks.classify", never_sure_of_nobody)
    detector = Detector(load_model(None), Tuning())
    found = [each.type for frame in joined(still(fall[-1], 25), still(fall[0], 60)) for each in detector.feed(frame)]
    assert (found, detector.someone_is_down) == (["person.down"], None)


def test_a_search_is_not_kept_waiting_for_ever_by_looks_for_a_fall():
    asked = []
    places = Places(SimpleNamespace(look=lambda _window, _then, priority, _patches: asked.append(priority)))
    for time_s in range(32):
        places.update(time_s, np.full((120, 160), 100, np.float32), is_busy=True)
    assert [asked[time_s] for time_s in (0, 9, 31)] == [Priority.PLACE, Priority.OVERDUE, Priority.STARVED]
