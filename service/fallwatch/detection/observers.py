"""Which observer each method uses."""

from fallwatch.classifiers.methods import MpmParameters, Parameters
from fallwatch.detection.observation import Observer
from fallwatch.detection.tracked import TrackedObserver
from fallwatch.detection.whole_frame import WholeFrameObserver
from fallwatch.tuning import Zones


def observer_for(parameters: Parameters, ignore: Zones = ()) -> Observer:
    if isinstance(parameters, MpmParameters):
        return WholeFrameObserver(parameters, ignore)
    return TrackedObserver(parameters, ignore)
