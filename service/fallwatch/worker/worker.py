"""Keeps the cameras and the model that are running equal to what the API asks for."""

import logging
import math
import time
from collections.abc import Mapping
from contextlib import suppress
from itertools import count

from fallwatch.config.camera import CameraConfig
from fallwatch.detection.models.header import FORMAT_VERSION
from fallwatch.protocol.commands import CommandKind
from fallwatch.protocol.events import utc_now
from fallwatch.protocol.heartbeat import HEARTBEAT_S, Assignment, Heartbeat
from fallwatch.util.errors import FallwatchError
from fallwatch.worker.activities import Activities
from fallwatch.worker.admission import Admission
from fallwatch.worker.camera import Camera
from fallwatch.worker.client import ApiClient, ApiError
from fallwatch.worker.commands import start_command
from fallwatch.worker.evidence.uploader import EvidenceUploader
from fallwatch.worker.loader import Loader
from fallwatch.worker.shadow import GIVES_WAY_AT_LAG_S, Shadow
from fallwatch.worker.spool import Spool

_CAMERAS_STOP_S = 6.0  # a silent camera lets go after the decoder's time-out
_LAST_EVENTS_S = 2.0
_HAND_OVER_S = 20.0
_HUNG_AFTER_S = 30.0  # without a round of the main loop
_CONNECTED_FOR_S = 10.0  # after an answer, as long as the API trusts a heartbeat
_OFFERS = 3  # heartbeats, by the last of which the API has found takers if there are any

log = logging.getLogger(__name__)


class Worker:
    def __init__(self, name: str, identity: str, capacity: int, client: ApiClient, spool: Spool) -> None:
        self._name = name
        self._identity = identity
        self._capacity = capacity
        self._client = client
        self._spool = spool
        self._loader = Loader(name, client.model_file, spool.add)
        self._uploader = EvidenceUploader(name, client.upload, spool)
        self._activities = Activities(name, client.model_file, client.report, spool)
        self._started_at_s = time.time()
        self._assignment: Assignment | None = None
        self._model_id: str | None = None
        self._cameras: dict[str, Camera] = {}
        self._admission = Admission(self._cameras)
        self._stopping: list[Camera] = []  # no longer assigned, but they may have a last fall to report
        self._stuck: set[str] = set()
        self._is_cut_off = self._is_leaving = False
        self._beat_at_s, self._answered_at_s = time.monotonic(), -math.inf
        self._api_knows_of_model = False  # until then it gives this worker no camera of another

    def why_not_alive(self) -> str | None:
        return "its main loop hangs" if time.monotonic() - self._beat_at_s > _HUNG_AFTER_S else None

    def why_not_ready(self) -> str | None:
        if self._is_leaving:
            return "it is stopping"
        if time.monotonic() - self._answered_at_s > _CONNECTED_FOR_S:
            return "no API takes its heartbeats"
        return None if self._api_knows_of_model else "it has not loaded a model"

    def beat(self) -> None:
        self._beat_at_s = time.monotonic()
        for camera in self._cameras.values():  # also one that sends no pictures
            camera.recorder.descents.expire(utc_now())
        self._ask()
        if self._assignment:
            self._follow(self._assignment)
        self._admission.start_cameras()
        stuck = {camera_id for camera_id, camera in self._cameras.items() if camera.health.is_stuck(time.monotonic())}
        if hung := stuck & self._stuck:  # twice, since every camera seems stuck just after the process was paused
            raise FallwatchError(f"camera {min(hung)} hangs, so worker {self._name} ends, to be started again")
        self._stuck = stuck

    def wait(self, for_s: float) -> None:
        """Until the next beat."""
        self._loader.wait(for_s)

    def hand_over(self) -> None:
        """Watches on while other workers take up its cameras, so that no room goes unwatched."""
        self._is_leaving, ends_s = True, time.monotonic() + _HAND_OVER_S
        for beats in count(1):
            if not any(camera.config.is_movable for camera in self._cameras.values()):
                return
            self.beat()
            has_takers = beats < _OFFERS or (self._assignment and self._assignment.is_handing_over)
            if self._is_cut_off or not has_takers or time.monotonic() > ends_s:
                return
            time.sleep(HEARTBEAT_S)

    def stop(self, hands_back: bool) -> None:
        self._admission.stop()
        self._activities.stop()
        for camera in self._cameras.values():
            camera.stop()
        if hands_back and self._assignment:
            with suppress(ApiError):  # then its leases run out
                self._client.leave(self._name, self._identity)
        deadline_s = time.monotonic() + _CAMERAS_STOP_S
        for camera in (*self._cameras.values(), *self._stopping):
            if not camera.health.is_stuck(time.monotonic()):  # every other room would stay unwatched meanwhile
                camera.join(deadline_s)
        self._spool.close(_LAST_EVENTS_S)

    def _ask(self) -> None:
        """Once it has been given cameras, a worker watches them whatever becomes of the API."""
        try:
            assignment = self._client.beat(self._name, self._heartbeat())
        except ApiError as error:
            if error.is_refusal and self._assignment is None:
                raise
            if not self._is_cut_off:
                log.warning("%s; trying on, and keeping events until it is back", error)
            self._is_cut_off = True
            return
        if self._is_cut_off or self._assignment is None:
            log.info("connected; cameras: %s", ", ".join(assignment.cameras) or "none is given to this worker")
        self._assignment, self._is_cut_off = assignment, False
        self._spool.note_api_works()
        self._answered_at_s, self._api_knows_of_model = time.monotonic(), self._model_id is not None

    def _follow(self, assignment: Assignment) -> None:
        self._loader.want(assignment.model, {*assignment.ward_models.values()}, {*assignment.shadows.values()})
        for camera_id, camera in list(self._cameras.items()):
            if camera_id not in assignment.cameras or not camera.adopt(assignment.cameras[camera_id]):
                self._stopping.append(self._cameras.pop(camera_id))
                camera.stop()
        self._stopping = [camera for camera in self._stopping if camera.is_running]
        if loaded := self._loader.loaded:
            for camera_id, config in assignment.cameras.items():
                own = self._loader.find(assignment.ward_models.get(camera_id, "")) or loaded
                if camera_id not in self._cameras:
                    outlets = self._spool.add, self._uploader, self._activities.offer
                    self._cameras[camera_id] = Camera(camera_id, config, own.model, *outlets, is_paused=True)
                self._cameras[camera_id].model = own.model
                self._cameras[camera_id].health.encoder_fault = own.encoder_fault
            self._model_id = loaded.id
            self._follow_shadows(assignment.shadows)
            self._activities.want(assignment.activities)
        while assignment.commands:
            command = assignment.commands.pop()
            start_command(command, self._cameras.get(command.camera), self._client.send_result)

    def _follow_shadows(self, model_ids: Mapping[str, str]) -> None:
        is_behind = self._admission.worst_lag_s > GIVES_WAY_AT_LAG_S
        for camera_id, camera in self._cameras.items():
            if (candidate := self._loader.find(model_ids.get(camera_id, ""))) is None:
                camera.shadow = None
            elif camera.shadow and camera.shadow.model is candidate.model:
                camera.shadow.must_give_way = is_behind or bool(self._admission.shed)
            else:
                camera.shadow = Shadow(camera_id, candidate.id, candidate.model, self._spool.add)

    def _heartbeat(self) -> Heartbeat:
        shed = self._admission.shed
        return Heartbeat(
            identity=self._identity,
            started_at_s=self._started_at_s,
            sent_at_s=time.time(),
            cpu_s=time.process_time(),
            spooled_events=self._spool.unsent,
            capacity=self._capacity,
            is_leaving=self._is_leaving,
            model=self._model_id,
            cameras={name: camera.report(name in shed) for name, camera in self._cameras.items()},
            camera_keys=frozenset(CameraConfig.model_fields),
            command_kinds=frozenset(CommandKind),
            model_format=FORMAT_VERSION,
        )
