import json
import threading
import time
from contextlib import closing, contextmanager
from dataclasses import replace
from itertools import islice
from time import monotonic
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from fallwatch.capture.decoder import Decoder
from fallwatch.capture.frame import Frame
from fallwatch.capture.live import watch
from fallwatch.config.camera import CameraConfig
from fallwatch.detection.detector import Detector, warm_up
from fallwatch.detection.models.methods import FallParameters
from fallwatch.detection.models.model import load_model
from fallwatch.protocol.commands import WorkerCommand
from fallwatch.protocol.events import utc_now
from fallwatch.protocol.heartbeat import Assignment
from fallwatch.simulation.demo import demo_scene
from fallwatch.worker import camera as camera_module
from fallwatch.worker.camera import Camera
from fallwatch.worker.commands import start_command
from fallwatch.worker.evidence import recorder
from fallwatch.worker.evidence.recorder import Recorder
from fallwatch.worker.evidence.uploader import EvidenceUploader
from fallwatch.worker.health import camera_health, shedding
from fallwatch.worker.health.picture import PictureMonitor
from fallwatch.worker.spool import Spool
from fallwatch.worker.worker import Worker
from tests.support.footage import moving_block, played
from tests.support.mjpeg import jpegs, mjpeg_camera, streaming
from tests.support.models import constant_model
from tests.support.rtsp import PASSWORD, USERNAME
from tests.support.waiting import DEADLINE_S, wait_for


def test_a_detector_that_crashes_degrades_the_camera_and_the_next_fall_still_rings(tmp_path, monkeypatch):
    model, events, crashes, feed = constant_model(1), [], [ZeroDivisionError()], Detector.assess
    warm_up(model)

    def crash_once(detector, frame):
        if crashes:
            raise crashes.pop()
        return feed(detector, frame)

    monkeypatch.setattr(Detector, "assess", crash_once)
    uploader = EvidenceUploader("annex", lambda *upload: None, Spool("annex", tmp_path / "spool", events.append))
    camera = Camera("a", CameraConfig(source=str(moving_block(tmp_path / "clip.mp4"))), model, events.append, uploader)
    try:
        wait_for(lambda: (health := camera.health.report(monotonic()).health) and health.status == "degraded")
        assert wait_for(lambda: events)[0].type == "fall.detected"
    finally:
        camera.stop()
        camera.join(monotonic() + DEADLINE_S)


@contextmanager
def watching(folder, source, privacy, model):
    """A camera, and what it uploads by path."""
    uploads, spool = {}, Spool("annex", folder / "spool", lambda event: None)
    uploader = EvidenceUploader("annex", lambda path, body, _: uploads.update({path: body}), spool)
    camera = Camera("a", CameraConfig(source=source, privacy=privacy), model, spool.add, uploader)
    try:
        yield camera, uploads
    finally:
        camera.stop()
        camera.join(monotonic() + DEADLINE_S)


def test_at_the_level_none_an_alarm_leaves_the_worker_with_its_features_and_no_picture(tmp_path):
    model = constant_model(1)
    with watching(tmp_path, str(moving_block(tmp_path / "clip.mp4")), "none", model) as (_, uploads):
        ((path, body),) = wait_for(uploads.copy).items()  # a still would have gone first
    assert path.endswith("/features")
    assert np.shape(json.loads(body)["rows"]) == (3, model.header.feature_count)


def test_an_alarm_that_the_service_raised_gets_evidence_too_even_from_an_uncompressed_source(tmp_path, monkeypatch):
    monkeypatch.setattr(recorder, "AFTER_S", 1)
    with watching(tmp_path, "demo://", "full", constant_model(0)) as (camera, uploads):
        wait_for(lambda: camera.recorder.seen)
        start_command(WorkerCommand(id="repeat", task="record", camera="a"), camera, None)
        _, pictures = played(wait_for(lambda: uploads.get("/events/repeat/footage/clip?privacy=full")))
    assert pictures[0].shape == (480, 640)
    assert uploads["/events/repeat/footage/still?privacy=full"].startswith(b"\xff\xd8")


def test_a_camera_that_sends_only_black_is_degraded_with_the_reason(tmp_path, monkeypatch):
    frames = (Frame.of(index / 3, np.zeros((48, 64), np.uint8)) for index in range(40))
    monkeypatch.setattr("fallwatch.worker.camera.watch", lambda *_: (time.sleep(0.05) or frame for frame in frames))
    with watching(tmp_path, "demo://", "none", constant_model(0)) as (camera, _):
        wait_for(
            lambda: (health := camera.health.report(monotonic()).health) and health.reason == "the picture is black"
        )
        assert camera.health.report(monotonic()).health.status == "degraded"


def test_analysis_that_falls_behind_drops_frames_and_keeps_its_delay_bounded(tmp_path, monkeypatch):
    delays_s = []
    monkeypatch.setattr(camera_module, "LATEST_S", 0.3)
    monkeypatch.setattr(camera_health, "UNBROKEN_FOR_S", 0)
    assess = Detector.assess
    monkeypatch.setattr(
        Detector, "assess", lambda self, frame: delays_s.append(frame.late_s) or time.sleep(0.2) or assess(self, frame)
    )
    with watching(tmp_path, str(moving_block(tmp_path / "clip.mp4")), "none", constant_model(0)) as (camera, _):
        wait_for(lambda: len(delays_s) > 6)
        report = camera.health.report(monotonic())
    assert (report.health.status, report.health.reason) == (
        "degraded",
        "analysis cannot keep up, so frames are dropped",
    )
    assert report.dropped_frames > 3
    assert 0.1 < max(delays_s) <= 0.3


def test_a_decoder_that_hangs_shows_as_offline_and_then_has_its_worker_replaced(tmp_path, monkeypatch):
    freed, decode = threading.Event(), Decoder.decode
    monkeypatch.setattr(
        Decoder, "decode", lambda self, *given: (self.frames > 2 and freed.wait(), decode(self, *given))[1]
    )
    with watching(tmp_path, str(moving_block(tmp_path / "clip.mp4")), "none", constant_model(0)) as (camera, _):
        wait_for(lambda: sum(camera.health.report(monotonic()).frames_by_time) == 3)
        seen = camera.health.report(monotonic() + 9).health.status, camera.health.is_stuck(monotonic() + 21)
        freed.set()
    assert seen == ("offline", True)


def test_a_fall_has_the_time_of_its_picture_although_analysis_is_behind(tmp_path, monkeypatch):
    frames = [replace(Frame.of(index / 15, np.zeros((48, 64, 3), np.uint8)), late_s=2.5) for index in range(20)]
    monkeypatch.setattr("fallwatch.worker.camera.watch", lambda *_: (frame for frame in frames))
    lags = []
    uploader = EvidenceUploader("annex", lambda *upload: None, Spool("annex", tmp_path / "spool", lambda event: None))
    config = CameraConfig(source="demo://", privacy="none")
    camera = Camera("a", config, constant_model(1), lambda event: lags.append(utc_now() - event.timestamp), uploader)
    try:
        assert wait_for(lambda: lags)[0].total_seconds() >= 2.5
    finally:
        camera.stop()
        camera.join(monotonic() + DEADLINE_S)


def health(camera):
    return camera.health.report(monotonic()).health


def broken(*_):
    raise ZeroDivisionError


def test_a_detector_that_fails_on_every_bundle_leaves_the_room_unwatched(tmp_path, monkeypatch):
    monkeypatch.setattr(camera_health, "BLIND_AFTER_S", 1)
    with watching(tmp_path, str(moving_block(tmp_path / "clip.mp4")), "none", constant_model(0)) as (camera, _):
        wait_for(lambda: health(camera) and health(camera).status == "online")
        monkeypatch.setattr("fallwatch.detection.detector.score", broken)
        wait_for(lambda: camera.health.report(monotonic()).dropped_frames > 4)
        assert health(camera).is_unwatched
        assert "the detector keeps failing" in health(camera).reason


@pytest.fixture(scope="module")
def fall_and_recovery():
    return list(demo_scene().frames((320, 240), 15))


@contextmanager
def playing(frames, monkeypatch, on_event=lambda camera: None, pass_on=lambda *_: None):
    """A camera that has analysed them all, and its events' types. A new connection goes on where the last one ended."""
    left, types, connections, begun, ended = iter(frames), [], [], threading.Event(), threading.Event()

    def source(_, config, *callbacks):
        begun.wait()
        connections.append(config)
        for frame in left:  # noqa: UP028 - `yield from` would close it
            yield frame
        ended.set()

    def report(event):
        types.append(event.type)
        on_event(camera)

    monkeypatch.setattr(camera_module, "watch", source)
    monkeypatch.setattr(camera_module, "ENCODER_PATIENCE_S", None)  # these frames come faster than any camera's
    uploader = SimpleNamespace(add_features=lambda *_: None)
    camera = Camera("a", CameraConfig(source="demo://", privacy="none"), load_model(None), report, uploader, pass_on)
    try:
        begun.set()
        wait_for(ended.is_set)
        yield camera, types, connections
    finally:
        camera.stop()
        camera.join(monotonic() + DEADLINE_S)


def test_a_room_is_urgent_before_its_fall_rings_and_has_time_set_aside_for_looks(fall_and_recovery, monkeypatch):
    monkeypatch.setattr(camera_module, "_FALL_TAKES_S", DEADLINE_S)
    loads = []
    with playing(fall_and_recovery, monkeypatch, lambda camera: loads.append(camera.load)):
        assert loads[0].is_urgent
        assert loads[0].cost_cores > loads[0].frame_cores > 0


CORNER = (((0, 0), (0.1, 0), (0, 0.1)),)


@pytest.mark.parametrize(
    "change", [{"sensitivity": "high"}, {"rest": CORNER}, {"ignore": CORNER}, {"down_after_s": 30}, {"password": "new"}]
)
def test_saving_a_setting_while_someone_is_down_does_not_forget_them(fall_and_recovery, monkeypatch, change):
    config, adopted = CameraConfig(source="demo://", privacy="none", **change), []
    with playing(fall_and_recovery, monkeypatch, lambda camera: adopted.append(camera.adopt(config))) as played_out:
        camera, types, connections = played_out
        assert (types, adopted) == (["fall.detected", "person.recovered"], [True, True])
        assert connections[-1].password == config.password
        assert not camera.adopt(CameraConfig(source="rtsp://another.invalid"))


def test_connecting_again_with_a_new_login_may_take_as_long_as_any_connecting(monkeypatch):
    freed, connections = threading.Event(), []

    def source(_, config, *callbacks):
        connections.append(config)
        while not (config.password and freed.wait()):
            time.sleep(0.02)
            yield Frame.of(monotonic(), np.zeros((48, 64), np.uint8))

    monkeypatch.setattr(camera_module, "watch", source)
    camera = Camera("a", CameraConfig(source="demo://"), constant_model(0), None, None)
    wait_for(lambda: sum(camera.health.report(monotonic()).frames_by_time))
    camera.adopt(CameraConfig(source="demo://", password="new"))
    wait_for(lambda: len(connections) == 2)
    is_stuck = camera.health.is_stuck(monotonic() + 30)
    camera.stop()
    freed.set()
    assert not is_stuck


def test_a_refused_login_is_not_tried_again_until_minutes_pass_or_it_is_changed(tmp_path, monkeypatch):
    monkeypatch.setattr(camera_module, "_FIRST_RECONNECT_S", 0)
    monkeypatch.setattr(camera_module, "_POLL_S", 0.01)
    ahead_s, looks_at_the_clock = [0], []
    monkeypatch.setattr(camera_module, "monotonic", lambda: looks_at_the_clock.append(1) or monotonic() + ahead_s[0])

    def after_a_while():
        looks_at_the_clock.clear()
        wait_for(lambda: len(looks_at_the_clock) > 20)
        return sum(proof != "" for _, proof in server.asked)

    with mjpeg_camera({"/": streaming(jpegs(moving_block(tmp_path / "a.mp4")))}, "Digest") as server:
        login = {"source": server.url, "username": USERNAME, "privacy": "none"}
        camera = Camera("a", CameraConfig(**login, password="mistyped"), constant_model(0), None, None)
        try:
            wait_for(lambda: health(camera) and "password; it is tried again after 2 minutes" in health(camera).reason)
            ahead_s[0] = 60
            assert after_a_while() == 1
            assert not camera.health.is_stuck(monotonic() + 61)
            ahead_s[0] = 121
            wait_for(lambda: "after 4 minutes" in health(camera).reason)
            assert after_a_while() == 2
            camera.adopt(CameraConfig(**login, password=PASSWORD))
            wait_for(lambda: health(camera).status == "online")
        finally:
            camera.stop()
            camera.join(monotonic() + DEADLINE_S)


def test_a_still_room_is_online_on_keyframes_alone_until_it_is_woken(tmp_path, monkeypatch):
    monkeypatch.setattr(camera_module, "_AWAKE_FOR_S", 2 * DEADLINE_S)
    walls = np.random.default_rng(0).integers(60, 200, (12, 16), np.uint8).repeat(10, 0).repeat(10, 1)
    frames, model = [], constant_model(0, parameters=FallParameters())
    warm_up(model)
    with mjpeg_camera({"/": streaming([cv2.imencode(".jpg", walls)[1].tobytes()])}) as server:
        config = CameraConfig(source=server.url, username=USERNAME, password=PASSWORD, privacy="none")
        camera = Camera("a", config, model, None, None, lambda _, frame: frames.append(frame.skipped))
        try:
            wait_for(lambda: sum(map(bool, frames)) > 3 and health(camera).status == "online")
            camera.wake()
            wait_for(lambda: not any(frames[-15:]))
        finally:
            camera.stop()
            camera.join(monotonic() + DEADLINE_S)


def test_errors_in_evidence_activities_and_the_picture_check_stop_no_alarm(fall_and_recovery, monkeypatch):
    for part, method in ((Recorder, "note_frame"), (Recorder, "note_assessment"), (PictureMonitor, "look")):
        monkeypatch.setattr(part, method, broken)
    with playing(fall_and_recovery, monkeypatch, pass_on=broken) as (camera, types, _):
        assert types == ["fall.detected", "person.recovered"]
        assert (health(camera).status, health(camera).is_unwatched) == ("degraded", False)
        assert "evidence failed" in health(camera).reason


def test_a_recording_that_cannot_be_read_in_real_time_is_late(tmp_path, monkeypatch):
    decode = Decoder.decode
    monkeypatch.setattr(Decoder, "decode", lambda self, *given: time.sleep(0.2) or decode(self, *given))
    with closing(watch(CameraConfig(source=str(moving_block(tmp_path / "clip.mp4"))).address)) as frames:
        assert list(islice(frames, 6))[-1].late_s > 0.5


@pytest.mark.parametrize(("a_second", "running"), [(0, 16), (2, 20)])
def test_many_cameras_start_a_few_at_a_time_without_heartbeats_and_none_is_offline_for_waiting(
    tmp_path, monkeypatch, a_second, running
):
    monkeypatch.setattr("fallwatch.worker.admission.STARTED_A_SECOND", a_second)
    monkeypatch.setattr(Camera, "_read", lambda camera, _: started.add(camera) or camera._stopping.wait())
    monkeypatch.setattr(camera_health, "BLIND_AFTER_S", 3)
    model, started = constant_model(0), set()
    cameras = {f"room-{number}": CameraConfig(source="clip.mp4") for number in range(20)}
    link = SimpleNamespace(
        beat=lambda *_: Assignment(model="m", cameras=cameras),
        model_file=lambda _: model.to_bytes(),
        **dict.fromkeys(("upload", "report"), lambda *_: None),
    )
    worker = Worker("annex", "x", 0, link, Spool("annex", tmp_path / "spool", link.report))

    def waiting():
        """The others never get a picture, so they go offline."""
        return [each for each in worker._cameras.values() if health(each) is None]

    try:
        wait_for(lambda: worker.beat() or worker._cameras)
        wait_for(lambda: (len(started), len(waiting())) == (running, 20 - running))
    finally:
        worker.stop(hands_back=False)


def test_a_worker_gives_up_a_camera_that_it_cannot_keep_up_with_and_takes_it_back(tmp_path, monkeypatch):
    for name in ("WINDOW_S", "FIRST_WAIT_S", "LONGEST_WAIT_S", "FIRST_PROBATION_S"):
        monkeypatch.setattr(shedding, name, 1)
    model, assess, is_slow, heartbeats = constant_model(0), Detector.assess, True, []
    cameras = dict.fromkeys("ab", CameraConfig(source=str(moving_block(tmp_path / "clip.mp4"))))
    link = SimpleNamespace(
        beat=lambda _, heartbeat: heartbeats.append(heartbeat) or Assignment(model="m", cameras=cameras),
        model_file=lambda _: model.to_bytes(),
        **dict.fromkeys(("upload", "report"), lambda *_: None),
    )
    warm_up(model)
    monkeypatch.setattr(Detector, "assess", lambda self, frame: time.sleep(0.2 * is_slow) or assess(self, frame))
    worker = Worker("annex", "x", 0, link, Spool("annex", tmp_path / "spool", link.report))

    def reports():
        worker.beat()
        return heartbeats[-1].cameras.values()

    try:
        wait_for(lambda: worker.beat() or worker._cameras)
        wait_for(lambda: any(camera.is_paused for camera in worker._cameras.values()))  # while a heartbeat hangs
        (shed,) = wait_for(lambda: [report for report in reports() if report.is_shed])
        assert shed.health.is_unwatched
        is_slow = False
        wait_for(lambda: not any(report.is_shed or report.health.is_unwatched for report in reports()))
    finally:
        worker.stop(hands_back=False)
