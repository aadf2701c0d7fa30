from dataclasses import replace
from types import SimpleNamespace

import pytest

from fallwatch.capture.recordings import read_recording
from fallwatch.config.camera import Rotation, SourceOptions
from fallwatch.detection.appearance.background import BackgroundThread
from fallwatch.detection.detector import observer_for
from fallwatch.detection.models.methods import FallParameters
from fallwatch.worker.health import orientation
from fallwatch.worker.health.camera_health import CameraHealth
from fallwatch.worker.health.orientation import OrientationMonitor


@pytest.fixture(autouse=True)
def each_look_is_waited_for(monkeypatch):
    thread = BackgroundThread()

    def offer(job):
        (future := thread.offer(job)).result()
        return future

    monkeypatch.setattr(orientation, "BACKGROUND", SimpleNamespace(offer=offer))


def faults(falls_dir, rotate):
    """Of an upright camera that has been given this `rotate`. Its bundles are shown as if they were far apart."""
    monitor, observer, found = OrientationMonitor(), observer_for(FallParameters()), []
    for frame in read_recording(falls_dir / "le2i/Home_02/video_47.mp4", SourceOptions(rotate=rotate)):
        for bundle in observer.feed(frame):
            monitor.look(replace(frame, time_s=frame.time_s * orientation.LOOK_EVERY_S), bundle)
            found.append(monitor.fault)
    return found


@pytest.mark.parametrize(("rotate", "told"), [(180, "upside down"), (90, "sideways")])
def test_people_who_keep_appearing_the_wrong_way_up_are_told_with_the_cure(falls_dir, rotate, told):
    assert faults(falls_dir, rotate)[-1].startswith(f"people appear {told}; set rotate to 0,")


def test_an_upright_room_has_no_fault_and_is_then_left_alone(falls_dir, monkeypatch):
    views, needed = [], orientation.needed_rotation
    monkeypatch.setattr(orientation, "needed_rotation", lambda view: views.append(view) or needed(view))
    assert set(faults(falls_dir, 0)) == {None}
    assert len(views) == orientation.UPRIGHT_VOTES


def test_a_few_odd_votes_are_no_fault(falls_dir, monkeypatch):
    votes = iter([Rotation.HALF, Rotation.LEFT, Rotation.HALF, None, Rotation.HALF, Rotation.NONE] * 9)
    monkeypatch.setattr(orientation, "needed_rotation", lambda view: next(votes))
    assert set(faults(falls_dir, 0)) == {None}


def test_the_fault_degrades_the_camera():
    health = CameraHealth(0)
    health.bundle_scored(1)
    health.orientation_fault = "people appear sideways"
    assert (health.report(2).health.status, health.report(2).health.reason) == ("degraded", "people appear sideways")
