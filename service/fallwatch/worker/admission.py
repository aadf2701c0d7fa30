"""Admission control: which of a worker's cameras run."""

import logging
import threading
import time

from fallwatch.worker.camera import Camera
from fallwatch.worker.health.shedding import STRAINED_LAG_S, LoadShedder

STARTED_AT_ONCE, STARTED_A_SECOND = 16, 2  # cameras
_SAMPLED_EVERY_S = 1.0

log = logging.getLogger(__name__)


class Admission:
    """It has a thread of its own, since in an overload one heartbeat can take seconds."""

    def __init__(self, cameras: dict[str, Camera]) -> None:
        """The worker goes on changing `cameras`, and adds each one paused."""
        self.shed: set[str] = set()
        self._cameras = cameras
        self._shedder, self._may_start = LoadShedder(), STARTED_AT_ONCE
        self._lock, self._stopping = threading.Lock(), threading.Event()
        self._thread = threading.Thread(target=self._run, name="admission", daemon=True)
        self._thread.start()

    @property
    def worst_lag_s(self) -> float:
        return max((camera.load.lag_s for camera in self._cameras.values()), default=0.0)

    def start_cameras(self) -> None:
        """As many as may start now. The others follow by themselves."""
        if not self._thread.is_alive():
            raise RuntimeError("load shedding has failed")
        with self._lock:
            self._start(self._cameras)

    def stop(self) -> None:
        self._stopping.set()
        self._thread.join()

    def _run(self) -> None:
        while not self._stopping.wait(_SAMPLED_EVERY_S):
            self._review(self._cameras.copy())

    def _review(self, cameras: dict[str, Camera]) -> None:
        with self._lock:
            loads = {camera_id: camera.load for camera_id, camera in cameras.items()}
            self._shedder.update(loads, time.monotonic())
            for camera_id in self._shedder.paused:
                cameras[camera_id].is_paused = True
            is_strained = any(load.lag_s > STRAINED_LAG_S for load in loads.values())
            self._may_start = min(self._may_start + (1 if is_strained else STARTED_A_SECOND), STARTED_AT_ONCE)
            self._start(cameras)
        self._publish(cameras)

    def _start(self, cameras: dict[str, Camera]) -> None:
        """A camera's first seconds are all decoded, and its room is searched, so many at once would be an overload."""
        for camera_id, camera in cameras.items():
            if self._may_start and camera.is_paused and camera_id not in self._shedder.paused:
                camera.is_paused, self._may_start = False, self._may_start - 1

    def _publish(self, cameras: dict[str, Camera]) -> None:
        before, self.shed = self.shed & cameras.keys(), self._shedder.shed
        if given_up := self.shed - before:
            log.warning("overloaded, so it gives up cameras: %s", ", ".join(sorted(given_up)))
        if taken_back := before - self.shed:
            log.info("has time again for cameras: %s", ", ".join(sorted(taken_back)))
