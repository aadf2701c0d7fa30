"""One camera, watched: a thread that connects, decodes, analyses, and connects again."""

import logging
import math
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from datetime import timedelta
from time import monotonic, thread_time

from av import VideoFrame

from fallwatch.capture.errors import CaptureError, LoginRefused
from fallwatch.capture.frame import Frame
from fallwatch.capture.live import watch
from fallwatch.config.camera import CameraConfig, SourceOptions
from fallwatch.detection.detector import Detection, Detector
from fallwatch.detection.models.model import Model
from fallwatch.detection.rules.assessment import Assessment
from fallwatch.protocol.events import Event, utc_now
from fallwatch.protocol.heartbeat import CameraReport
from fallwatch.worker.evidence.recorder import Recorder
from fallwatch.worker.evidence.uploader import EvidenceUploader
from fallwatch.worker.health.camera_health import CameraHealth
from fallwatch.worker.health.orientation import OrientationMonitor
from fallwatch.worker.health.picture import PictureMonitor
from fallwatch.worker.health.shedding import LATEST_S, Load, LoadMeter
from fallwatch.worker.shadow import Shadow

ENCODER_PATIENCE_S = 0.2  # less than a bundle lasts, so that these waits do not add up
_FIRST_RECONNECT_S = 0.5
_LONGEST_RECONNECT_S = 2.0
_FIRST_LOGIN_WAIT_S, _LONGEST_LOGIN_WAIT_S = 120.0, 900.0  # a few refusals in a row lock an account
_POLL_S = 0.1
_AWAKE_FOR_S = 10.0  # longer than a clip goes on after its alarm
_FALL_TAKES_S = 3.0  # from one of its looks to the next, at the most
_URGENT_FOR_S = 60.0  # after someone fell, or was last seen down
_KEYS_OF_THE_VIEW = {"source", "rotate", "layout", "depth_scale_mm"}  # what the detector knows holds for no other
_KEYS_OF_THE_CONNECTION = {"username", "password", *SourceOptions.model_fields}

log = logging.getLogger(__name__)


class _Timeline:
    """A connection's time starts at 0. Here it goes on across reconnections, so that a clip can span one."""

    def __init__(self) -> None:
        self._last: tuple[float, float] | None = None  # a frame's time, and when it came

    def continued(self, frames: Iterable[Frame]) -> Iterator[Frame]:
        start_s = None
        for frame in frames:
            came_s = monotonic() - frame.late_s
            if start_s is None:
                start_s = self._last[0] + came_s - self._last[1] if self._last else 0.0
            self._last = start_s + frame.time_s, came_s
            yield replace(frame, time_s=self._last[0]) if start_s else frame


class Camera:
    """Set `model`, `shadow` or `is_paused` at any time: each takes effect between two frames."""

    def __init__(
        self,
        camera_id: str,
        config: CameraConfig,
        model: Model,
        report: Callable[[Event], None],
        uploader: EvidenceUploader,
        pass_on: Callable[[str, Frame], None] = lambda *_: None,
        is_paused: bool = False,
    ) -> None:
        self.config = config
        self.model = model
        self.shadow: Shadow | None = None
        self.is_paused = is_paused  # then it is not even connected
        self.health = CameraHealth(monotonic())
        self.recorder = Recorder(config, uploader)
        self._id = camera_id
        self._report = report
        self._pass_on = pass_on  # gets each frame once it has been analysed for falls
        # One detector outlasts reconnections, so it still knows of a person who is down.
        self._detector = Detector(model, config, ENCODER_PATIENCE_S)
        self._detectors_model, self._detectors_config = model, config
        self._meter, self._urgent_until_s = LoadMeter(), -math.inf
        self._must_reconnect, self._reconnect_s = False, _FIRST_RECONNECT_S
        self._login_wait_s, self._login_at_s = _FIRST_LOGIN_WAIT_S, -math.inf
        self._awake_until_s = -math.inf
        self._picture, self._orientation = PictureMonitor(), OrientationMonitor()
        self._stopping, self._stopped_s = threading.Event(), math.inf
        self._thread = threading.Thread(target=self._watch, name=f"camera {camera_id}", daemon=True)
        self._thread.start()

    @property
    def is_running(self) -> bool:
        return self._thread.is_alive()

    @property
    def load(self) -> Load:
        load = replace(self._meter.load, is_urgent=monotonic() < self._urgent_until_s, is_paused=self.is_paused)
        if not (appearance := self._detector.appearance):
            return load
        return replace(
            load,
            look_cpu_s=appearance.queue.cpu_s,
            look_cores=0.0 if self._detector.is_idle else appearance.queue.most_cores,
            is_urgent=load.is_urgent or monotonic() < appearance.queue.fall_asked_s + _FALL_TAKES_S,
        )

    @property
    def is_idle(self) -> bool:
        """Whether keyframes will do. Whatever takes effect between two frames would else wait for the next of those."""
        if not self._detector.is_idle or self.config.activity_model or monotonic() < self._awake_until_s:
            return False
        if (shadow := self.shadow) and not shadow.is_idle:
            return False
        is_up_to_date = self.model is self._detectors_model and self.config is self._detectors_config
        return is_up_to_date and not (self.is_paused or self._stopping.is_set())

    def sees_change(self, keyframe: VideoFrame) -> bool:
        return self._detector.sees_change(keyframe)

    def wake(self) -> None:
        """Every frame is analysed for some seconds, however still the room."""
        self._awake_until_s = monotonic() + _AWAKE_FOR_S

    def report(self, is_shed: bool = False) -> CameraReport:
        report = self.health.report(monotonic(), is_shed, self._detector.someone_is_down)
        return report.model_copy(update={"shadow_share": shadow.share}) if (shadow := self.shadow) else report

    def adopt(self, config: CameraConfig) -> bool:
        """Takes up new settings with the same detector. False if they are those of another view."""
        changed = {key for key, value in self.config if value != getattr(config, key)}
        if changed & _KEYS_OF_THE_VIEW:
            return False
        if changed:
            self.config = config
            self.recorder.adopt(config)
        if changed & _KEYS_OF_THE_CONNECTION:
            self._must_reconnect = True
        return True

    def stop(self) -> None:
        """The frames that have arrived are still analysed."""
        self._stopped_s = monotonic()
        self._stopping.set()

    def join(self, deadline_s: float) -> None:
        self._thread.join(max(0.0, deadline_s - monotonic()))

    def _watch(self) -> None:
        timeline = _Timeline()
        while not self._stopping.is_set():
            if self.is_paused or (monotonic() < self._login_at_s and not self._must_reconnect):
                self.health.paused(monotonic())
                self._stopping.wait(_POLL_S)
                continue
            try:
                self._read(timeline)
            except LoginRefused as error:
                wait_s, self._login_wait_s = self._login_wait_s, min(2 * self._login_wait_s, _LONGEST_LOGIN_WAIT_S)
                self._login_at_s = monotonic() + wait_s
                self.health.connection_failed(monotonic(), f"{error}; it is tried again after {wait_s / 60:g} minutes")
            except CaptureError as error:
                self.health.connection_failed(monotonic(), str(error))
            except Exception as error:  # noqa: BLE001 - one camera must not end the rest; the text may hold its password
                self.health.connection_failed(monotonic(), f"the decoder failed with {type(error).__name__}")
            self.health.disconnected(monotonic())
            self._meter.lag_s = 0.0
            self._stopping.wait(self._reconnect_s)
            self._reconnect_s = min(2 * self._reconnect_s, _LONGEST_RECONNECT_S)

    def _read(self, timeline: _Timeline) -> None:
        """One connection."""
        if self._must_reconnect:
            self._must_reconnect, self._login_wait_s, self._login_at_s = False, _FIRST_LOGIN_WAIT_S, -math.inf
        with closing(watch(self.config.address, self.config, self, self._note_connected)) as frames:
            for frame in timeline.continued(frames):
                if self.is_paused or self._has_ended_before(frame):
                    return
                self._take(frame)
                self._reconnect_s = _FIRST_RECONNECT_S

    def _has_ended_before(self, frame: Frame) -> bool:
        """Frames that were kept undecoded may hold a fall, so they are analysed first."""
        return (self._must_reconnect and not frame.kept_s) or monotonic() - frame.late_s > self._stopped_s

    def _note_connected(self) -> None:
        self._login_wait_s = _FIRST_LOGIN_WAIT_S
        self.health.connected(monotonic())

    def _take(self, frame: Frame) -> None:
        is_stale = frame.lag_s > LATEST_S
        self.health.frame_read(monotonic(), frame.dropped + is_stale, frame.damaged)
        with self._apart("evidence"):
            self.recorder.note_frame(frame)
        with self._apart("the picture check"):
            self._picture.look(frame)
            self.health.picture_fault, self.health.has_lost_depth = self._picture.fault, self._picture.has_lost_depth
        if not is_stale:
            self._analyse(frame)
            with self._apart("activity recognition"):
                self._pass_on(self._id, frame)
        self._meter.frame_done(frame.time_s, frame.lag_s, thread_time(), not is_stale, frame.skipped)

    @contextmanager
    def _apart(self, part: str) -> Iterator[None]:
        """For what detection does not need: its failure degrades the camera, and stops nothing else."""
        try:
            yield
        except Exception:
            if part not in self.health.parts_failed_lately(monotonic()):
                log.exception("%s failed on camera %s; falls are still detected", part, self._id)
            self.health.part_failed(monotonic(), part)

    def _analyse(self, frame: Frame) -> None:
        self.health.analysis_began(monotonic())
        try:
            self._update_detector()
            assessments = self._detector.assess(frame)
            self.health.analysis_ended(monotonic())
            for assessment in assessments:
                self._announce(frame, assessment)
            if shadow := self.shadow:
                detections = [detection for assessment in assessments for detection in assessment.detections]
                shadow.follow(frame, self._detectors_config, detections, bool(self._detector.someone_is_down))
        except Exception:
            if not self.health.crashed_lately(monotonic()):
                log.exception("the detector failed on camera %s, and starts afresh", self._id)
            self.health.analysis_crashed(monotonic())
            self._detector = Detector(self._detectors_model, self._detectors_config, ENCODER_PATIENCE_S)

    def _update_detector(self) -> None:
        if (model := self.model) is not self._detectors_model:
            self._detectors_model = model
            self._detector.swap(model)
            self.health.model_changed()
        if (config := self.config) is not self._detectors_config:
            self._detectors_config = config
            self._detector.tune(config)

    def _announce(self, frame: Frame, assessment: Assessment) -> None:
        events = [self._event(detection, frame.late_s) for detection in assessment.detections]
        for event in events:
            self._report(event)
        self.health.bundle_scored(monotonic(), has_regions=bool(assessment.bundle.regions))
        if self._detector.appearance and self._detector.appearance.queue.is_failing:
            self.health.part_failed(monotonic(), "the encoder")
        if self._detector.someone_is_down or any(event.type.traits.raises_alarm for event in events):
            self._urgent_until_s = monotonic() + _URGENT_FOR_S
        with self._apart("evidence"):
            self.recorder.note_assessment(frame, assessment, events, self._detectors_model.method)
        if self._detector.appearance:
            with self._apart("the picture check"):
                self._orientation.look(frame, assessment.bundle)
                self.health.orientation_fault = self._orientation.fault

    def _event(self, detection: Detection, late_s: float) -> Event:
        """Its time is that of the picture, so that two workers agree on it however far one is behind."""
        data, seen_at = self.config.event_data(self._id), utc_now() - timedelta(seconds=late_s)
        found = detection.type.traits.payload.model_validate(
            {**data, "confidence": round(float(detection.confidence), 3), "box": detection.box}
        )
        return Event.new(found, seen_at)
