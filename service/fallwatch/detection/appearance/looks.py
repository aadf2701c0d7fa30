"""Looks at a camera's picture: how many it may take, and how long it waits for one."""

import logging
import math
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property, partial
from typing import NamedTuple, cast

import cv2
import numpy as np

from fallwatch.capture.frame import Frame
from fallwatch.config.camera import Zones
from fallwatch.detection.appearance.background import BACKGROUND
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
_STALLED_AFTER_S, _HUNG_AFTER_S = 3.0, 15.0
_PATIENCE_FOR_A_FALL = 5  # times the usual
_PATIENT_UNTIL_LAG_S = 5.5  # a camera that waited on would lose frames

log = logging.getLogger(__name__)


class Priority(IntEnum):
    """As the number of crops that must have been saved up."""

    FALL = 1
    STARVED = 2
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


class _Pending(NamedTuple):
    look: Future[Look]
    then: Callable[[Look], None]
    is_for_a_fall: bool
    asked_s: float


class LookQueue:
    """One look at a time. Without `patience_s` each is waited for, so the same frames always give the same looks.

    With it, looks run on another thread. A bundle waits that long for them in all, and one that takes longer is handed
    over at a later bundle. A fall that gets its look late may be missed, so it waits longer, even on a camera that is
    behind: that one would else race past the fall. It also takes the place of any other look that is late.
    """

    def __init__(self, classifier: AppearanceClassifier, patience_s: float | None) -> None:
        self._encoder, self._classifier = load_encoder(), classifier
        self.crops = 0.0  # looked at so far; a look at the whole room counts as several
        self.cpu_s = 0.0  # that its own thread has used, which takes the looks that cannot wait
        self.fall_asked_s = -math.inf  # when a look at a fall was last asked for, by the monotonic clock
        self._patience_s = patience_s
        self._thread = ThreadPoolExecutor(1, "encoder")
        if patience_s is not None:  # now, since every camera's `submit` waits while any executor starts a thread
            self._thread.submit(lambda: None)
        self._pending: _Pending | None = None
        self._allowance = _MOST_CROPS
        self._has_failed = False

    @property
    def is_failing(self) -> bool:
        pending = self._pending
        waited_s = time.monotonic() - pending.asked_s if pending and not pending.look.done() else 0.0
        return self._has_failed or max(waited_s, BACKGROUND.busy_for_s) > _HUNG_AFTER_S

    @property
    def most_cores(self) -> float:
        """What its looks can take in the long run."""
        return CROPS_PER_S * CROP_PATCHES * self._encoder.cpu_s_per_patch

    def begin(self, frame: Frame, picture: Image, ignore: Zones, elapsed_s: float) -> None:
        """At each bundle."""
        self._frame, self._picture, self._ignore = frame, picture, ignore
        self._allowance = min(self._allowance + CROPS_PER_S * elapsed_s, _MOST_CROPS)
        self._began_s = time.monotonic()
        BACKGROUND.note_lag(frame.lag_s)
        self._hand_over()

    def look(self, window: Box, then: Callable[[Look], None], priority: Priority, patches: int = CROP_PATCHES) -> bool:
        """False if it cannot be afforded now."""
        self._hand_over()
        is_for_a_fall = priority is Priority.FALL
        if is_for_a_fall:
            self.fall_asked_s = time.monotonic()
        if self._allowance < priority or (self._pending and (self._pending.is_for_a_fall or not is_for_a_fall)):
            return False
        take = partial(self._take, self._frame, self._picture, self._ignore, window, patches)
        if (patience_s := self._patience_s) is None:
            then(take())
        elif future := self._start(take, priority):
            if is_for_a_fall and self._frame.lag_s < _PATIENT_UNTIL_LAG_S:
                patience_s *= _PATIENCE_FOR_A_FALL
            self._pending = _Pending(future, then, is_for_a_fall, time.monotonic())
            wait([future], self._began_s + patience_s - time.monotonic())
            self._hand_over()
        else:
            return False
        self._allowance -= patches / CROP_PATCHES
        self.crops += patches / CROP_PATCHES
        return True

    def _start(self, take: Callable[[], Look], priority: Priority) -> Future[Look] | None:
        is_overdue = priority is Priority.OVERDUE
        if priority <= Priority.STARVED or (is_overdue and BACKGROUND.busy_for_s > _STALLED_AFTER_S):
            return self._thread.submit(self._metered, take)
        return BACKGROUND.offer(take, is_overdue)

    def _metered(self, take: Callable[[], Look]) -> Look:
        look = take()
        self.cpu_s = time.thread_time()
        return look

    def _take(self, frame: Frame, picture: Image, ignore: Zones, window: Box, patches: int) -> Look:
        pixels = frame.rgb((_DETAIL * picture.shape[1], _DETAIL * picture.shape[0]))
        if ignore:
            pixels[zone_mask(ignore, pixels.shape[:2])] = np.median(pixels[::16, ::16])
        tokens = self._encoder.encode(crop(pixels, Box(*(_DETAIL * side for side in window)), patches))
        return Look(frame.time_s, picture, window, classify(self._classifier, tokens))

    def _hand_over(self) -> None:
        if self._pending and self._pending.look.done():
            (future, then, _, _), self._pending = self._pending, None
            had_failed, self._has_failed = self._has_failed, future.exception() is not None
            if self._has_failed and not had_failed:
                log.error("the encoder failed; falls are still detected by motion", exc_info=future.exception())
            if not self._has_failed and (look := future.result()).picture.shape == self._picture.shape:
                then(look)
