"""How a frame becomes an alarm."""

from dataclasses import dataclass

import numpy as np

from fallwatch.capture.frame import Frame
from fallwatch.classifiers.model import Model
from fallwatch.detection.whole_frame import WholeFrameObserver
from fallwatch.tuning import Tuning

POSITIVES_IN_A_ROW = 3
CALM_BUNDLES = 9  # negatives in a row that end a fall


@dataclass(frozen=True)
class Detection:
    type: str
    time_s: float
    confidence: float


class Detector:
    def __init__(self, model: Model, tuning: Tuning) -> None:
        self._model = model
        self._observer = WholeFrameObserver(model.header.parameters)
        self._run: list[float] = []
        self._calm = CALM_BUNDLES
        self._armed = True

    def swap(self, model: Model) -> None:
        if model.header.parameters != self._model.header.parameters:
            self._observer = WholeFrameObserver(model.header.parameters)
        self._model = model

    def feed(self, frame: Frame) -> list[Detection]:
        detections = []
        for bundle in self._observer.feed(frame):
            score = float(self._model.forests["fall"].predict(bundle.regions[0].features[None])[0])
            positive = score >= self._model.threshold
            self._run = [*self._run[-POSITIVES_IN_A_ROW:], score] if positive else []
            self._calm = 0 if positive else self._calm + 1
            self._armed |= self._calm >= CALM_BUNDLES
            if self._armed and len(self._run) >= POSITIVES_IN_A_ROW:
                self._armed = False
                detections.append(Detection("fall.detected", bundle.time_s, float(np.mean(self._run))))
        return detections


def warm_up(model: Model) -> None:
    """Compile the model's kernels now, so that no camera waits for them."""
    detector = Detector(model, Tuning())
    for index in range(model.header.parameters.bundle_frames):
        detector.feed(Frame.of(index / model.header.parameters.rate_hz, np.zeros((48, 64, 3), np.uint8)))
