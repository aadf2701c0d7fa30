"""When to look at a tracked region, and what motion and appearance say together."""

import math
from collections.abc import Sequence, Set
from dataclasses import dataclass, replace
from functools import partial

from fallwatch.capture.frame import Frame
from fallwatch.config.camera import Zones
from fallwatch.detection.appearance.crops import region_window, window_around
from fallwatch.detection.appearance.looks import Look, LookQueue, Priority
from fallwatch.detection.appearance.place import LANDING_S, Place
from fallwatch.detection.appearance.places import Places
from fallwatch.detection.models.classifier import Appearance
from fallwatch.detection.motion.arrays import Box, Image, area, dilated, overlap
from fallwatch.detection.motion.history import History
from fallwatch.detection.motion.observation import LONGEST_GAP_S, Body, Region
from fallwatch.detection.odds import log_odds, probability
from fallwatch.detection.rules.assessment import Scored

# In log-odds.
_SUSPECT = -4.0  # by motion, from which each bundle gets a look
_LOW = -2.5  # on the floor by motion, from which a region is looked at more often
_DESCENT = -4.0  # what coming down counts for, however little it moved like a fall
_PEAK = 1.0  # by which the best bundle overstates a fall
_WEIGHT, _AGAINST_FROM = 1.5, -1.5  # of a look; between this and 0 it says nothing
_MOST_AGAINST = {Appearance.NOBODY: -2.0, Appearance.UPRIGHT: -6.0, Appearance.RESTING: -6.0}
_MOST_FOR_AT_ONCE, _MOST_FOR_PER_S = 1.2, 1.2  # someone who stoops looks much the same, but not for long
_UNCONFIRMED = 1.5  # off the floor score by motion; what a look confirms becomes a place, with a score of its own
_CLEAR = 2.5  # a look this sure either way also serves the next bundle
# What a place must reach. Motion lowers it if someone came down there, and raises it if it saw no such thing.
_PLACE_UNWATCHED, _PLACE_WATCHED, _PLACE_SUPPORTED, _SUPPORT_WEIGHT = 1.0, 1.7, 0.6, 0.7

_FRESH_S, _STALE_S = 0.8, 4.0  # how long a look at something that moves counts for a fall, and for the rest
_LOOK_WHILE_LOW_S, _LOOK_WHILE_MOVING_S = 2.5, 10.0
_LOOKS_WHILE_STILL = 3
_WORTH_A_CLOSER_LOOK = 0.3  # the probability of a look's best patch
_LEAST_BODY_PX, _LEAST_BUNDLES = 40, 3  # of a region that gets a look although it is not suspect
_MARGINS = (1.4, 2.0)  # taken in turn, so that looks at one region do not all err alike


@dataclass
class _Sighting:
    """What the looks at one track have shown."""

    look: Look | None = None  # the last
    floor: float = 0.0  # that look's log-odds, averaged with those of the one just before if both show someone low
    low_since_s: float = math.inf
    count: int = 0
    stirred_s: float = -math.inf
    looks_while_still: int = 0  # since then

    def holds(self, time_s: float, for_s: float) -> bool:
        return self.look is not None and (time_s - self.look.time_s <= for_s or self.looks_while_still > 0)

    def add(self, look: Look) -> None:
        is_low = look.floor > _AGAINST_FROM
        self.floor = (self.floor + look.floor) / 2 if is_low and self.low_since_s < look.time_s else look.floor
        self.low_since_s = min(self.low_since_s, look.time_s) if is_low else math.inf
        self.look, self.count = look, self.count + 1
        self.looks_while_still += look.time_s >= self.stirred_s

    def next_window(self, time_s: float, body: Body) -> Box:
        """A companion who stands in the same region can outweigh someone on the floor, who then gets a closer look."""
        last, margin = self.look, _MARGINS[self.count % len(_MARGINS)]
        if last and last.floor < 0 and time_s - last.time_s < _FRESH_S and last.floor_map.max() > _WORTH_A_CLOSER_LOOK:
            return window_around(Box.around(last.body), body.mask.shape, margin)
        return region_window(body, margin)


class AppearanceObserver:
    def __init__(self, queue: LookQueue) -> None:
        self.queue = queue
        self._places = Places(queue)
        self._sightings: dict[int, _Sighting] = {}
        self._view: tuple[tuple[int, ...], Zones] = (), ()
        self._last_s = self._looked_s = -math.inf

    def assess(
        self, frame: Frame, picture: Image, scores: Sequence[Scored], ignore: Zones, alarmed: Set[int] = frozenset()
    ) -> list[Scored]:
        """The scores by motion, weighed by appearance, and one more for each place where someone may lie.

        The tracks in `alarmed` have just raised their alarm, so their looks are no longer urgent.
        """
        time_s = frame.time_s
        elapsed_s, self._last_s = time_s - self._last_s, time_s
        if (picture.shape, ignore) != self._view:
            self._view, self._places, self._sightings = (picture.shape, ignore), Places(self.queue), {}
        if not 0 <= elapsed_s <= (math.inf if frame.skipped else LONGEST_GAP_S):
            self._sightings = {}
            self._places.search_again()
        self.queue.begin(frame, picture, ignore, max(elapsed_s, 0))
        bodies = [(scored, scored.region.body) for scored in scores if scored.region.body]
        self._sightings = {s.region.track: self._sightings.get(s.region.track) or _Sighting() for s, _ in bodies}
        self._places.update(time_s, picture, is_busy=any(_is_whole(body) and body.history.stirs for _, body in bodies))
        for scored, body in sorted(bodies, key=lambda pair: -pair[0].fall):
            self._look_if_due(time_s, scored, body, scored.region.track in alarmed)
        weighed = [self._weighed(time_s, scored, body) for scored, body in bodies]
        return [*(_as_scored(place, time_s, picture) for place in self._places.seen), *weighed]

    def _look_if_due(self, time_s: float, scored: Scored, body: Body, has_alarmed: bool) -> None:
        sighting = self._sightings[scored.region.track]
        if body.history.stirs:
            sighting.stirred_s, sighting.looks_while_still = time_s, 0
        last, age_s = sighting.look, time_s - sighting.look.time_s if sighting.look else math.inf
        is_landing = sighting.floor > 0 and body.history.has_come_down and self._is_new(time_s, sighting, body)
        is_whole = _is_whole(body)
        if log_odds(scored.fall) > (_SUSPECT if is_whole else _LOW) or is_landing:
            priority = Priority.PLACE if has_alarmed else Priority.FALL
            is_due = not (last and abs(last.floor) > _CLEAR and age_s < _FRESH_S / 2)
        elif log_odds(scored.floor) > _LOW or sighting.low_since_s < time_s or self._places.at(body.mask):
            priority, is_due = Priority.SEARCH, is_whole and age_s >= _LOOK_WHILE_LOW_S
        else:
            priority, is_due = Priority.ROUTINE, is_whole and abs(time_s - self._looked_s) >= _LOOK_WHILE_MOVING_S
        is_due = is_due and sighting.looks_while_still < _LOOKS_WHILE_STILL
        if is_due and self.queue.look(sighting.next_window(time_s, body), partial(self._note, sighting), priority):
            self._looked_s = time_s

    def _note(self, sighting: _Sighting, look: Look) -> None:
        sighting.add(look)
        self._places.note(look)

    def _is_new(self, time_s: float, sighting: _Sighting, body: Body) -> bool:
        """Whether it is this body that is on the floor, and not for long. Else that says nothing about a fall."""
        if sighting.look is None or overlap(dilated(sighting.look.body, 4), body.mask) < 0.1:
            return False
        place = self._places.at(sighting.look.body)
        return place is None or time_s - place.down_since_s < LANDING_S

    def _weighed(self, time_s: float, scored: Scored, body: Body) -> Scored:
        sighting, fall, floor = self._sightings[scored.region.track], log_odds(scored.fall), log_odds(scored.floor)
        if not (look := sighting.look) or not sighting.holds(time_s, _STALE_S):
            unconfirmed = 0 if self.queue.is_failing else _UNCONFIRMED
            return replace(scored, floor=probability(floor - unconfirmed), is_up=False, look=look)
        if (place := self._places.at(body.mask)) and sighting.floor > 0 and area(body.mask) > area(place.body) / 4:
            place.features = scored.region.features
            place.support = max(place.support, _SUPPORT_WEIGHT * max(fall - _DESCENT, floor - _LOW))
            if body.history.has_come_down and not place.was_searched_out:
                place.fall = max(place.fall, fall - _PEAK, _DESCENT)
        against = min(max(_WEIGHT * (look.floor - _AGAINST_FROM), _MOST_AGAINST[look.seen.otherwise]), 0)
        if sighting.holds(time_s, _FRESH_S):
            fall += against
            if sighting.floor > 0 and self._is_new(time_s, sighting, body):
                fall += _for_a_fall(sighting.floor, time_s - sighting.low_since_s)
        is_up = look.floor < _AGAINST_FROM and look.seen.otherwise is not Appearance.NOBODY
        return replace(
            scored, fall=probability(fall), floor=probability(floor + against - _UNCONFIRMED), is_up=is_up, look=look
        )


def _is_whole(body: Body) -> bool:
    return area(body.mask) >= _LEAST_BODY_PX and len(body.history.recent) >= _LEAST_BUNDLES


def _for_a_fall(floor: float, down_for_s: float) -> float:
    return min(_WEIGHT * floor, _MOST_FOR_AT_ONCE + _MOST_FOR_PER_S * down_for_s)


def _as_scored(place: Place, time_s: float, picture: Image) -> Scored:
    """A place can carry a fall too, since tracks break and swap when someone lands beside another."""
    is_landing = place.is_landing(time_s, picture)
    fall = probability(place.fall + _for_a_fall(place.floor, time_s - place.down_since_s)) if is_landing else 0.0
    needed = (_PLACE_WATCHED if place.was_watched else _PLACE_UNWATCHED) - place.support
    floor = probability(place.floor - max(needed, _PLACE_SUPPORTED))
    region = Region(place.id, place.features, body=Body(place.body, History()))
    return Scored(region, fall, floor, is_up=False, look=place.looks[-1])
