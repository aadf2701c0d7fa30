"""Tries a model on a few plain drawn scenes. It finds a broken model, and is no measure of accuracy."""

from fallwatch.capture.drawn.stories import Story, stage
from fallwatch.classifiers.model import Model
from fallwatch.detection.detector import Detector
from fallwatch.events import EventType
from fallwatch.tuning import Tuning
from fallwatch.verdict import Verdict

# Seeds below 2**20 are never trained on.
_FALLS = [(Story.FALL, seed) for seed in range(6)]
_CALM = [(story, seed) for story in (Story.WALK_OUT, Story.SIT, Story.BEND) for seed in range(2)]
_SIZE, _RATE_HZ, _STAY_S = (320, 240), 15, 3.0


def check(model: Model) -> Verdict:
    return Verdict(
        falls=len(_FALLS),
        falls_caught=sum(_rings(model, story, seed) for story, seed in _FALLS),
        calm_scenes=len(_CALM),
        false_alarms=sum(_rings(model, story, seed) for story, seed in _CALM),
    )


def _rings(model: Model, story: Story, seed: int) -> bool:
    """In a scene with a fall, only an alarm from its start on counts."""
    scene, detector = stage(story, seed, _STAY_S), Detector(model, Tuning())
    from_s = min((fall.start_s for fall in scene.falls), default=0)
    detections = (detection for frame in scene.frames(_SIZE, _RATE_HZ) for detection in detector.feed(frame))
    return any(detection.type is EventType.FALL_DETECTED and detection.time_s >= from_s for detection in detections)
