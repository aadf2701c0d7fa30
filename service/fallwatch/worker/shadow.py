"""A candidate model that watches a room beside the active one, and reports which of the two would have rung."""

import logging
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from fallwatch.capture.frame import Frame
from fallwatch.config.camera import CameraConfig
from fallwatch.detection.detector import Detection, Detector
from fallwatch.detection.models.model import Model
from fallwatch.protocol.event_types import EventType, ShadowCompared
from fallwatch.protocol.events import Event, utc_now

GIVES_WAY_AT_LAG_S = 0.4  # before the worker would give up any camera
PAUSE_S = 60.0
SETTLING_S = 5.0  # a new detector may miss a fall that has begun
AGREES_WITHIN_S = 10.0  # of the other model's alarm
_ENCODER_PATIENCE_S = 0.1

log = logging.getLogger(__name__)


@dataclass
class _Episode:
    """From the first alarm of either model."""

    at: datetime
    ends_s: float
    active: bool = False
    shadow: bool = False


class Shadow:
    """It reports only what it has watched throughout. Set `must_give_way` at any time."""

    def __init__(self, camera_id: str, model_id: str, model: Model, report: Callable[[Event], None]) -> None:
        self.model = model
        self.must_give_way = False
        self._camera_id, self._model_id, self._report = camera_id, model_id, report
        self._running: tuple[Detector, CameraConfig] | None = None
        self._episode: _Episode | None = None
        self._starts_s = self._settled_s = -math.inf
        self._frames = self._frames_seen = 0

    @property
    def share(self) -> float:
        return self._frames_seen / max(self._frames, 1)

    @property
    def is_idle(self) -> bool:
        return self._running is None or self._running[0].is_idle

    def follow(self, frame: Frame, config: CameraConfig, active: Sequence[Detection], is_known_down: bool) -> None:
        """After the active model, with what that made of this frame."""
        self._frames += 1 + frame.skipped
        if self.must_give_way or frame.lag_s > GIVES_WAY_AT_LAG_S:
            self._pause(frame)
        elif frame.time_s >= self._starts_s:
            try:
                detector = self._detector(frame, config)
                own = detector.feed(frame)
            except Exception:
                log.exception("the shadow model failed on camera %s; falls are still detected", self._camera_id)
                self._pause(frame)
            else:
                self._frames_seen += 1 + frame.skipped
                active_rings, rings = _rings(active), _rings(own)
                is_news = _is_news(active, bool(detector.someone_is_down)) or _is_news(own, is_known_down)
                self._compare(frame, config, active_rings, rings, is_news or (active_rings and rings))

    def _pause(self, frame: Frame) -> None:
        self._running, self._episode, self._starts_s = None, None, frame.time_s + PAUSE_S

    def _detector(self, frame: Frame, config: CameraConfig) -> Detector:
        if self._running is None:
            self._running = Detector(self.model, config, _ENCODER_PATIENCE_S), config
            self._settled_s = frame.time_s + SETTLING_S
        detector, tuned_to = self._running
        if config is not tuned_to:
            detector.tune(config)
            self._running = detector, config
        return detector

    def _compare(self, frame: Frame, config: CameraConfig, active: bool, shadow: bool, is_news: bool) -> None:
        if is_news and not self._episode and frame.time_s >= self._settled_s:
            at = utc_now() - timedelta(seconds=frame.late_s)
            self._episode = _Episode(at, frame.time_s + AGREES_WITHIN_S)
        if episode := self._episode:
            episode.active |= active
            episode.shadow |= shadow
            if frame.time_s >= episode.ends_s or (episode.active and episode.shadow):
                room, self._episode = config.event_data(self._camera_id), None
                data = ShadowCompared(**room, model_id=self._model_id, active=episode.active, shadow=episode.shadow)
                self._report(Event.new(data, episode.at))


def _rings(detections: Sequence[Detection]) -> bool:
    return any(detection.type.traits.raises_alarm for detection in detections)


def _is_news(detections: Sequence[Detection], other_knows: bool) -> bool:
    """A fall always is. To find someone down whom the other has found is only late, which has been reported."""
    return any(each.type is EventType.FALL_DETECTED for each in detections) or (_rings(detections) and not other_knows)
