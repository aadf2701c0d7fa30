"""How a frame becomes an alarm."""

import math

import numpy as np
from av import VideoFrame

from fallwatch.capture.frame import Frame
from fallwatch.config.camera import Tuning, Zones
from fallwatch.detection.appearance.looks import LookQueue
from fallwatch.detection.appearance.observer import AppearanceObserver
from fallwatch.detection.models.methods import MpmParameters, Parameters
from fallwatch.detection.models.model import Model
from fallwatch.detection.motion.change import ChangeDetector
from fallwatch.detection.motion.observation import Observer
from fallwatch.detection.motion.tracked import TrackedObserver
from fallwatch.detection.motion.whole_frame import WholeFrameObserver
from fallwatch.detection.rules.assessment import Assessment, Detection, Scored, score, with_missed_falls
from fallwatch.detection.rules.judge import Rules

_IDLE_AFTER_S = 1.8  # of stillness, and of nothing worth attention
_WORTH_ATTENTION = 0.05  # as a score for a fall


def observer_for(parameters: Parameters, ignore: Zones = ()) -> Observer:
    if isinstance(parameters, MpmParameters):
        return WholeFrameObserver(parameters, ignore)
    return TrackedObserver(parameters, ignore)


__all__ = ["Detection", "Detector", "warm_up"]


class Detector:
    """Watches one camera. Its frames' time may jump or start again, as it does after a reconnection.

    `patience_s` is how long a bundle waits for the encoder, as `LookQueue` says. Without it, every look is waited for.
    """

    def __init__(self, model: Model, tuning: Tuning, patience_s: float | None = None) -> None:
        self._model = model
        self._tuning = tuning
        self._patience_s = patience_s
        self._observer = observer_for(model.header.parameters, tuning.ignore)
        self._rules = Rules(tuning)
        self._changes = ChangeDetector(tuning.ignore)
        self._attended_s = -math.inf
        self.is_idle = False  # then keyframes will do, until one shows a change
        self.appearance: AppearanceObserver | None = None
        self.swap(model)

    @property
    def someone_is_down(self) -> bool | None:
        """Whether a person who raised an alarm still lies there. None where it cannot tell."""
        return self._rules.floor.someone_is_down

    def feed(self, frame: Frame) -> list[Detection]:
        return [detection for assessment in self.assess(frame) for detection in assessment.detections]

    def assess(self, frame: Frame) -> list[Assessment]:
        """Like `feed`, with the regions and scores behind the detections."""
        assessments, model = [], self._model
        for bundle in self._observer.feed(frame, keep=self._rules.floor.tracks):
            scores = score(model, bundle)
            if self.appearance and bundle.room and not bundle.room.is_depth:
                alarmed = self._rules.floor.just_alarmed
                scores = self.appearance.assess(frame, bundle.room.picture, scores, self._tuning.ignore, alarmed)
            scores = [with_missed_falls(model, each) for each in scores]
            detections = self._rules.judge(bundle.time_s, scores, model.threshold, bundle.room, model.is_false_alarm)
            assessments.append(Assessment(bundle, scores, detections))
            if self._rules.floor.follows_anyone or any(self._needs_attention(each, bundle.time_s) for each in scores):
                self._attended_s = bundle.time_s
        if frame.is_key and not frame.skipped:
            self._changes.note(frame)
        # The published method scores stillness too, and depth learns the room from every frame.
        may_idle = isinstance(self._observer, TrackedObserver) and frame.depth is None
        self.is_idle = may_idle and min(self._changes.still_s, abs(frame.time_s - self._attended_s)) >= _IDLE_AFTER_S
        return assessments

    def sees_change(self, keyframe: VideoFrame) -> bool:
        """Since it became idle. If so, it needs the frames before this one."""
        return self._changes.sees_change(keyframe)

    def _needs_attention(self, scored: Scored, time_s: float) -> bool:
        """It may be a fall, or it is a place that is still being looked at."""
        if scored.fall > _WORTH_ATTENTION:
            return True
        if scored.is_tracked and (body := scored.region.body):
            return body.history.has_come_down and not self._changes.is_clock(body.mask)
        return scored.look is not None and time_s - scored.look.time_s < _IDLE_AFTER_S

    def tune(self, tuning: Tuning) -> None:
        """A fall that is under way is still caught, and someone who is down is not forgotten."""
        self._tuning, self._changes, self.is_idle = tuning, ChangeDetector(tuning.ignore), False
        self._observer.ignore(tuning.ignore)
        self._rules.tune(tuning)

    def swap(self, model: Model) -> None:
        """Within one method, a fall that is under way is still caught."""
        if model.header.parameters != self._model.header.parameters:
            self._observer = observer_for(model.header.parameters, self._tuning.ignore)
        if model.appearance is None:
            self.appearance = None
        elif not (self.appearance and model.sees_as(self._model)):
            self.appearance = AppearanceObserver(LookQueue(model.appearance, self._patience_s))
        self._model, self.is_idle = model, False


def warm_up(model: Model) -> None:
    """Compile the model's kernels now, on a block that moves, so that no camera waits for them."""
    detector, parameters = Detector(model, Tuning()), model.header.parameters
    for index in range(4 * parameters.bundle_frames):
        pixels = np.zeros((120, 160, 3), np.uint8)
        pixels[40:80, 2 * index : 2 * index + 20] = 200
        detector.feed(Frame.of(index / parameters.rate_hz, pixels))
