from types import SimpleNamespace

import pytest

from fallwatch.worker import admission
from fallwatch.worker.health.shedding import Load


@pytest.mark.parametrize(("lag_s", "counts"), [(0, (16, 18, 20)), (0.6, (16, 17, 18))])
def test_sixteen_cameras_start_at_once_and_then_two_at_a_time_or_one_while_any_lags(monkeypatch, lag_s, counts):
    monkeypatch.setattr(admission, "_SAMPLED_EVERY_S", 3600)
    cameras = {f"room-{number}": SimpleNamespace(is_paused=True, load=Load(lag_s, 0, 0)) for number in range(20)}
    control = admission.Admission(cameras)
    try:
        for count in counts:
            control.start_cameras()
            assert sum(not camera.is_paused for camera in cameras.values()) == count
            control._review(cameras)
    finally:
        control.stop()
