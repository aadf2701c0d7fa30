from time import monotonic

from fallwatch.config import CameraConfig
from fallwatch.detection.detector import Detector, warm_up
from fallwatch.worker.camera import Camera
from fallwatch.worker.spool import Spool
from fallwatch.worker.studio import Studio
from tests.support.footage import moving_block
from tests.support.models import constant_model
from tests.support.waiting import DEADLINE_S, wait_for


def test_a_detector_that_crashes_degrades_the_camera_and_the_next_fall_still_rings(tmp_path, monkeypatch):
    model, events, crashes, feed = constant_model(1), [], [ZeroDivisionError()], Detector.assess
    warm_up(model)

    def crash_once(detector, frame):
        if crashes:
            raise crashes.pop()
        return feed(detector, frame)

    monkeypatch.setattr(Detector, "assess", crash_once)
    studio = Studio("annex", lambda *upload: None, Spool(tmp_path / "spool", events.append))
    camera = Camera("a", CameraConfig(source=str(moving_block(tmp_path / "clip.mp4"))), model, events.append, studio)
    try:
        wait_for(lambda: (health := camera.vitals.report(monotonic()).health) and health.status == "degraded")
        assert wait_for(lambda: events)[0].type == "fall.detected"
    finally:
        camera.stop()
        camera.join(monotonic() + DEADLINE_S)
