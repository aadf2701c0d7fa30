"""Where people rest in a room, learnt from watching them."""

from collections.abc import Sequence

import cv2
import numpy as np

from fallwatch.detection.zones import lies_on
from fallwatch.vision.arrays import Box, Mask, dilated

_RESTED_S = 25.0
_HALF_LIFE_S = 3600.0
_MARGIN_PX = 3
_BED_SHAPE = 1.2  # times as wide as tall


class RestingPlaces:
    """A sleeper who sits up and lies back looks like someone who sank to the floor, but has lain there before."""

    def __init__(self) -> None:
        self._rested_s = np.zeros((0, 0), np.float32)

    def note(self, resting: Sequence[Mask], shape: tuple[int, ...], elapsed_s: float) -> None:
        if self._rested_s.shape != shape:
            self._rested_s = np.zeros(shape, np.float32)
        self._rested_s *= np.float32(0.5 ** (elapsed_s / _HALF_LIFE_S))
        if resting:
            place = dilated(np.logical_or.reduce(resting), _MARGIN_PX)
            self._rested_s[place] = np.minimum(self._rested_s[place] + elapsed_s, 2 * _RESTED_S)

    def hold(self, body: Mask) -> bool:
        """Only a place as long as a bed counts. A chair must not hide a slide from it."""
        places = self._rested_s > _RESTED_S
        if not lies_on(body, places):
            return False
        labels = cv2.connectedComponents(places.view(np.uint8))[1]
        place = Box.around(np.isin(labels, labels[body & places]))
        return place.width > _BED_SHAPE * place.height
