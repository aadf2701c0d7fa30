"""Finding and following the places where someone seems to be on the floor, however they got there."""

import math
from collections import deque
from collections.abc import Callable
from functools import partial
from itertools import count

import cv2
import numpy as np
from numpy.typing import NDArray

from fallwatch.detection.appearance.crops import CROP_PATCHES, ROOM_PATCHES
from fallwatch.detection.appearance.looks import Look, LookQueue, Priority, around_peak
from fallwatch.detection.appearance.place import DOUBTFUL, DOWN, EMPTY, Place, changed
from fallwatch.detection.motion.arrays import Box, Image, Mask, dilated, overlap
from fallwatch.detection.odds import log_odds

_SAME_PLACE = 0.3  # overlap
_CHANGED_SHARE = 0.005  # of the picture, which calls for a search
_UPSET_SHARE = 0.3  # so much changes only with the light, or when the camera is moved
_DARK, _LIT_BY = 20.0, 10.0  # mean grey levels: in which motion may miss a fall, and beyond twice the darkest
_STILL_S = 2.0
_SEARCH_AGAIN_S, _SEARCH_WHILE_BUSY_S, _SEARCH_SAME_PLACE_S = 6.0, 30.0, 90.0
_OVERDUE_AFTER_S, _LONGEST_WAIT_S = 8.0, 30.0  # for a look; after each, it ranks higher
_HIDDEN_S = 300.0
_CANDIDATES, _LEAST_CANDIDATE = 2, 0.2  # of one search, and the probability of its best patch
_CANDIDATES_APART_PX = 14
_MOST_PLACES = 6
_ids = count(-1, -1)  # never used twice, since the rules outlast a change of view


class Places:
    """A place stays until looks show it empty, so nobody fades into the background."""

    def __init__(self, queue: LookQueue) -> None:
        self._queue = queue
        self._places: list[Place] = []
        self._hidden: deque[tuple[Place, Look]] = deque(maxlen=_MOST_PLACES)  # with the last look that showed someone
        self._search: Look | None = None  # the last of the whole room
        self._changed_s: float | NDArray[np.float64] = -math.inf  # for each pixel, the last search that it called for
        self._compared: Image | None = None
        self._compared_s = -math.inf
        self._waiting_since_s = self._asked_s = math.inf
        self._darkest = math.inf  # since it last searched afresh

    @property
    def seen(self) -> list[Place]:
        return [place for place in self._places if place.looks]

    def at(self, body: Mask) -> Place | None:
        return next((place for place in self._places if overlap(place.body, body) > _SAME_PLACE), None)

    def note(self, look: Look) -> None:
        """A look at a tracked region."""
        if look.floor > DOUBTFUL:
            if not (place := self.at(look.body)):
                self._places.append(place := Place(next(_ids), look.body))
            self._judge(place, False, look)

    def search_again(self) -> None:
        self._search, self._darkest = None, math.inf

    def update(self, time_s: float, picture: Image, is_busy: bool) -> None:
        brightness = cv2.mean(picture)[0]
        self._darkest = min(self._darkest, brightness)
        if self._darkest < _DARK and brightness > 2 * self._darkest + _LIT_BY:
            self.search_again()
        if self._search is None:
            self._search_room(time_s, picture, np.ones(picture.shape, np.bool_), Priority.PLACE)
        elif not 0 <= time_s - self._compared_s < _STILL_S:
            self._bring_back(time_s, picture)
            self._search_if_changed(time_s, picture, self._search, is_busy)
        for place in [place for place in self._places if place.is_due(time_s, picture)]:
            self._look(time_s, place.next_window(), partial(self._judge, place, True), Priority.PLACE, CROP_PATCHES)

    def _bring_back(self, time_s: float, picture: Image) -> None:
        """A smear or a passer-by makes a place look empty, and afterwards nothing seems to have changed."""
        for place, look in list(self._hidden):
            is_back = not place.differs(look, picture)
            if is_back or abs(time_s - place.looks[-1].time_s) > _HIDDEN_S:
                self._hidden.remove((place, look))
            if is_back and not self.at(place.body):
                place.looks = [look]
                place.add(look, is_check=False)
                self._places.append(place)

    def _search_if_changed(self, time_s: float, picture: Image, last: Look, is_busy: bool) -> None:
        """Only a change that has come to rest counts, and a screen or a restless sleeper only now and then.

        Someone who moves about keeps changing the room, so its search waits a while for them to stop.
        """
        before, self._compared, self._compared_s = self._compared, picture, time_s
        if before is None or abs(time_s - last.time_s) < _SEARCH_AGAIN_S:
            return
        change = changed(last.picture, picture)
        if any(place.is_unconfirmed and place.checks and place.floor > DOWN for place in self.seen):
            self._search_room(time_s, picture, change, Priority.PLACE)
        elif change.mean() > _CHANGED_SHARE and not (is_busy and abs(time_s - last.time_s) < _SEARCH_WHILE_BUSY_S):
            settled = change & ~dilated(changed(before, picture), 2)
            if np.mean(settled & (np.abs(time_s - self._changed_s) > _SEARCH_SAME_PLACE_S)) > _CHANGED_SHARE:
                self._search_room(time_s, picture, change, Priority.SEARCH)

    def _search_room(self, time_s: float, picture: Image, change: Mask, priority: Priority) -> None:
        whole = Box(0, 0, picture.shape[1], picture.shape[0])
        self._look(time_s, whole, partial(self._propose, change), priority, ROOM_PATCHES)

    def _look(self, time_s: float, window: Box, then: Callable[[Look], None], priority: Priority, patches: int) -> None:
        if abs(time_s - self._asked_s) > _OVERDUE_AFTER_S:  # whatever waited is no longer wanted
            self._waiting_since_s = math.inf
        self._asked_s = time_s
        if (waited_s := time_s - self._waiting_since_s) > _OVERDUE_AFTER_S:
            priority = Priority.STARVED if waited_s > _LONGEST_WAIT_S else Priority.OVERDUE
        is_taken = self._queue.look(window, then, priority, patches)
        self._waiting_since_s = math.inf if is_taken else min(self._waiting_since_s, time_s)

    def _propose(self, change: Mask, look: Look) -> None:
        scores, was_watched = look.floor_map.copy(), bool(change.mean() < _UPSET_SHARE)
        self._search = look
        self._changed_s = np.where(dilated(change, 3), look.time_s, self._changed_s) if was_watched else -math.inf
        for _ in range(_CANDIDATES):
            if scores.max() < _LEAST_CANDIDATE:
                break
            body = around_peak(scores)
            scores[dilated(body, _CANDIDATES_APART_PX)] = 0
            if (body & change).any() and not self.at(body):
                self._places.append(Place(next(_ids), body, was_searched_out=True, was_watched=was_watched))
        for place in self._places:
            # The verdict on the whole room is about its likeliest place.
            verdict = look.floor if overlap(place.body, look.body) > _SAME_PLACE else min(look.floor, DOUBTFUL)
            place.in_room = max(verdict / 2 + log_odds(float(look.floor_map[place.body].max())), EMPTY)
            place.is_unconfirmed = False

    def _judge(self, place: Place, is_check: bool, look: Look) -> None:
        if place not in self._places:
            return
        place.add(look, is_check)
        if place.is_empty:
            self._places.remove(place)
            if place.last_down and place.differs(place.last_down, look.picture):
                self._hidden.append((place, place.last_down))
        elif look.floor > DOUBTFUL:
            self._merge([other for other in self.seen if overlap(other.body, place.body) > _SAME_PLACE])
        if len(self.seen) > _MOST_PLACES:
            self._places.remove(min(self.seen, key=lambda other: other.floor))

    def _merge(self, places: list[Place]) -> None:
        kept = max(places, key=lambda place: place.floor)
        kept.down_since_s = min(place.down_since_s for place in places)
        kept.was_watched = all(place.was_watched for place in places)
        kept.fall = max(place.fall for place in places)
        moved = max(places, key=lambda place: (place.support, place.features.size))
        kept.support, kept.features = moved.support, moved.features
        self._places = [place for place in self._places if place is kept or place not in places]
