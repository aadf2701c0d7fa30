"""Looks at a camera's picture: how many it may take, and how long it waits for one."""

import logging
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property, partial
from typing import cast

import cv2
import numpy as np

from fallwatch.capture.frame import Frame, Pixels
from fallwatch.config.camera import Zones
from fallwatch.detection.appearance.classification import Classification, classify
from fallwatch.detection.appearance.crops import CROP_PATCHES, crop
from fallwatch.detection.appearance.weights import load_encoder
from fallwatch.detection.models.classifier import Appearance, AppearanceClassifier
from fallwatch.detection.motion.arrays import Box, Image, Mask
from fallwatch.detection.zones import zone_mask

CROPS_PER_S = 0.5
_MOST_CROPS = 48.0  # that a quiet spell saves up
_DETAIL = 4  # crops are cut from a picture this many times as wide as the one that motion is read from
_BODY_SHARE = 0.6  # of the highest patch's probability
_SMOOTHING_PATCHES = 0.8
_HUNG_AFTER_S = 15.0
_LONGEST_TURN_S = 2.0
_GIVES_WAY_AT_LAG_S, _GIVES_WAY_FOR_S = 0.3, 1.0

log = logging.getLogger(__name__)


class Priority(IntEnum):
    """As the number of crops that must have been saved up."""

    FALL = 1
    OVERDUE = 8  # leaves some for a fall, even after a look at the whole room
    PLACE = 14
    SEARCH = 22
    ROUTINE = 30


@dataclass(frozen=True, eq=False)
class Look:
    """What one window of the picture showed. Boxes and masks are in the pixels that motion is read from."""

    time_s: float
    picture: Image  # as motion saw it
    window: Box
    seen: Classification

    @property
    def floor(self) -> float:
        return self.seen.floor

    @property
    def appearance(self) -> Appearance:
        return Appearance.ON_FLOOR if self.floor > 0 else self.seen.otherwise

    @cached_property
    def floor_map(self) -> Image:
        whole = np.zeros_like(self.picture)
        smooth = cv2.GaussianBlur(self.seen.floor_map, (3, 3), _SMOOTHING_PATCHES)
        whole[self.window.window] = cv2.resize(smooth, (self.window.width, self.window.height))
        return whole

    @cached_property
    def body(self) -> Mask:
        """Where the person on the floor is, if there is one."""
        return around_peak(self.floor_map)


def around_peak(scores: Image) -> Mask:
    patches = cv2.connectedComponents((scores >= _BODY_SHARE * scores.max()).view(np.uint8))[1]
    return cast(Mask, patches == patches.flat[scores.argmax()])


class _Turn:
    """Live cameras take turns at any look but a fall's.

    After a start or a break in the network, every camera wants to search its room, and all of those looks at once
    would leave no time to watch for falls. Two may now and then take one turn, which does no harm.
    """

    def __init__(self) -> None:
        self._look: Future[Look] | None = None
        self._ends_s = 0.0  # so that a look that hangs stops no other camera's
        self.gives_way_until_s = 0.0  # to a camera that is behind; only an overdue look does not

    @property
    def is_taken(self) -> bool:
        return self._look is not None and not self._look.done() and time.monotonic() < self._ends_s

    def take(self, look: Future[Look]) -> None:
        self._look, self._ends_s = look, time.monotonic() + _LONGEST_TURN_S


_TURN = _Turn()


class LookQueue:
    """One look at a time. Without `patience_s` each is waited for, so the same frames always give the same looks.

    With it, looks run on a thread of their own. A bundle waits that long for them in all, and one that takes longer is
    handed over at a later bundle.
    """

    def __init__(self, classifier: AppearanceClassifier, patience_s: float | None) -> None:
        self._encoder, self._classifier = load_encoder(), classifier
        self.crops = 0.0  # looked at so far; a look at the whole room counts as several
        self._patience_s = patience_s
        self._thread = ThreadPoolExecutor(1, "encoder")
        self._pending: tuple[Future[Look], Callable[[Look], None]] | None = None
        self._allowance = _MOST_CROPS
        self._has_failed, self._asked_s = False, 0.0

    @property
    def is_failing(self) -> bool:
        return self._has_failed or (self._pending is not None and time.monotonic() - self._asked_s > _HUNG_AFTER_S)

    def begin(self, frame: Frame, picture: Image, ignore: Zones, elapsed_s: float) -> None:
        """At each bundle."""
        self._frame, self._picture, self._ignore = frame, picture, ignore
        self._pixels: Pixels | None = None
        self._allowance = min(self._allowance + CROPS_PER_S * elapsed_s, _MOST_CROPS)
        if frame.lag_s > _GIVES_WAY_AT_LAG_S:
            _TURN.gives_way_until_s = time.monotonic() + _GIVES_WAY_FOR_S
        self._deadline_s = time.monotonic() + (self._patience_s or 0)
        self._hand_over()

    def look(self, window: Box, then: Callable[[Look], None], priority: Priority, patches: int = CROP_PATCHES) -> bool:
        """False if it cannot be afforded now."""
        if self._pending or self._allowance < priority:
            return False
        takes_turn = self._patience_s is not None and priority is not Priority.FALL
        gives_way = priority is not Priority.OVERDUE and time.monotonic() < _TURN.gives_way_until_s
        if takes_turn and (_TURN.is_taken or gives_way):
            return False
        pixels = crop(self._detailed(), Box(*(_DETAIL * side for side in window)), patches)
        self._allowance -= patches / CROP_PATCHES
        self.crops += patches / CROP_PATCHES
        take = partial(self._classify, pixels, self._frame.time_s, self._picture, window)
        if self._patience_s is None:
            then(take())
        else:
            future = self._thread.submit(take)
            if takes_turn:
                _TURN.take(future)
            self._pending, self._asked_s = (future, then), time.monotonic()
            wait(self._pending[:1], self._deadline_s - time.monotonic())
            self._hand_over()
        return True

    def _classify(self, pixels: Pixels, time_s: float, picture: Image, window: Box) -> Look:
        return Look(time_s, picture, window, classify(self._classifier, self._encoder.encode(pixels)))

    def _hand_over(self) -> None:
        if self._pending and self._pending[0].done():
            (future, then), self._pending = self._pending, None
            had_failed, self._has_failed = self._has_failed, future.exception() is not None
            if self._has_failed and not had_failed:
                log.error("the encoder failed; falls are still detected by motion", exc_info=future.exception())
            if not self._has_failed and (look := future.result()).picture.shape == self._picture.shape:
                then(look)

    def _detailed(self) -> Pixels:
        if self._pixels is None:
            height, width = self._picture.shape
            self._pixels = self._frame.rgb((_DETAIL * width, _DETAIL * height))
            if self._ignore:
                self._pixels[zone_mask(self._ignore, self._pixels.shape[:2])] = np.median(self._pixels[::16, ::16])
        return self._pixels
