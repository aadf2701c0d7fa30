"""Tracking people on the floor, however still they lie."""

from collections.abc import Sequence
from dataclasses import dataclass

from fallwatch.detection.appearance.place import LANDING_S
from fallwatch.detection.motion.arrays import Image, Mask, area, dilated
from fallwatch.detection.motion.observation import RoomImage
from fallwatch.detection.motion.stabilisation import difference
from fallwatch.detection.rules.assessment import Detection, Scored
from fallwatch.protocol.event_types import EventType

_UP_BUNDLES = 4  # seen off the floor, with the place empty
_LOST_BUNDLES = 90  # with the place empty and nobody seen to get up
_LARGER = 3  # times what raised an alarm at a place; this is someone else, who needs their own
_DOUBT_RATE = 2  # how much faster the timer runs back than forward
_EMPTY_SHARE = 0.4  # of the place
_SAME_BODY_PX = 6
_SETTLED_S = 15.0  # after its alarm; whoever then comes to lie beside a place is someone else
_LEFT_BUNDLES = 6  # with the place empty and nobody followed, after which whoever crosses it is someone else
_CHANGE = 6.0  # grey levels


@dataclass(frozen=True)
class ClassifiedBody:
    """A tracked body in one bundle."""

    scored: Scored
    mask: Mask
    is_down: bool
    is_up: bool
    has_fallen: bool


@dataclass(eq=False)
class _FloorTrack:
    track: int | None
    place: Mask
    picture: Image  # from when they were last seen lying there
    alarmed: bool = False
    size_px: int = 0  # the most that they were seen to take
    down_s: float = 0.0
    up_bundles: int = 0
    empty_bundles: int = 0
    place_ids: frozenset[int] = frozenset()  # of those that looks have found on this body
    alarmed_for_s: float = 0.0
    was_left: bool = False  # unseen

    def follow(self, body: ClassifiedBody, room: RoomImage) -> None:
        visible, look = body.mask & room.silhouette, body.scored.look
        if look is None or body.scored.is_tracked:
            self.picture = room.picture
        elif look.floor > 0:  # a place outlasts the first look that shows it empty
            self.picture = look.picture
        self.place = visible if area(visible) > area(body.mask) / 4 else body.mask
        self.size_px = max(self.size_px, area(self.place), area(look.body) if look and look.floor > 0 else 0)

    def take_up(self, bodies: Sequence[ClassifiedBody], room: RoomImage) -> None:
        """Whoever moves at the place is followed, since they may have left it by the time they are seen to be up.

        One who leaves it as it was is a passer-by.
        """
        tracks = [body.scored.region.track for body in bodies if body.scored.is_tracked and self._is_under(body)]
        is_in_view = any(self.track in (body.scored.region.track, body.scored.region.parent) for body in bodies)
        if self.track not in tracks and (
            tracks or (self.track is not None and not (is_in_view and self.is_empty(room)))
        ):
            self.track = tracks[0] if tracks else None

    def _is_under(self, body: ClassifiedBody) -> bool:
        return area(body.mask & self.place) > area(self.place) / 4

    def lies_in(self, body: ClassifiedBody) -> bool:
        region = body.scored.region
        is_followed = self.track is not None and self.track in (region.track, region.parent)
        return is_followed or region.track in self.place_ids or self._is_under(body)

    def adjoins(self, body: ClassifiedBody) -> bool:
        """A look may show one half of a body, and motion the other."""
        is_open = not body.scored.is_tracked and self.alarmed_for_s < _SETTLED_S
        return is_open and bool((dilated(body.mask, _SAME_BODY_PX) & self.place).any())

    def is_empty(self, room: RoomImage) -> bool:
        """Someone who bends over them hides the place, and someone who blends in leaves it unchanged."""
        changed = difference(self.picture, room.picture) > _CHANGE
        return area(self.place & changed & ~room.silhouette) > _EMPTY_SHARE * area(self.place)


class FloorTracker:
    def __init__(self, down_after_s: float) -> None:
        self.down_after_s = down_after_s
        self._lying: list[_FloorTrack] = []
        self._saw_recovery = False  # since anyone was last down

    @property
    def tracks(self) -> set[int]:
        return {lying.track for lying in self._lying if lying.track is not None}

    @property
    def just_alarmed(self) -> set[int]:
        fresh = (lying for lying in self._lying if lying.alarmed and lying.alarmed_for_s < LANDING_S)
        return {lying.track for lying in fresh if lying.track is not None}

    @property
    def follows_anyone(self) -> bool:
        """Whether someone may be on the floor, with or without an alarm so far."""
        return bool(self._lying)

    @property
    def someone_is_down(self) -> bool | None:
        """The worker's one word on it. The floor is clear only once they were seen up: they may have crawled away."""
        return True if any(lying.alarmed for lying in self._lying) else False if self._saw_recovery else None

    def update(
        self, time_s: float, elapsed_s: float, room: RoomImage, bodies: Sequence[ClassifiedBody]
    ) -> list[Detection]:
        self._lying = [lying for lying in self._lying if lying.place.shape == room.picture.shape]
        for lying in self._lying:
            lying.take_up(bodies, room)
        for body in bodies:
            if body.is_down or body.has_fallen:
                self._note(body, room)
        detections, risen = [], None
        for lying in self._lying:
            near = [body for body in bodies if lying.lies_in(body)]
            if lying.alarmed:
                lying.alarmed_for_s += elapsed_s
                risen = self._recovery(lying, near, room) or risen
            elif down := self._overdue(lying, near, elapsed_s):
                detections.append(Detection.of(EventType.PERSON_DOWN, time_s, down.floor, [down]))
        self._lying = [lying for lying in self._lying if not _is_over(lying)]
        if risen and all(lying.empty_bundles for lying in self._lying if lying.alarmed):  # it speaks for the room
            detections.append(Detection.of(EventType.PERSON_RECOVERED, time_s, 1 - risen.floor, [risen]))
        has_recovered = any(detection.type is EventType.PERSON_RECOVERED for detection in detections)
        self._saw_recovery = not self.someone_is_down and (self._saw_recovery or has_recovered)
        return detections

    def _note(self, body: ClassifiedBody, room: RoomImage) -> None:
        """Tracks that meet in one body become one, so that a person whose track broke raises one alarm."""
        self._lying = [lying for lying in self._lying if not (lying.was_left and lying.lies_in(body))]
        met = [lying for lying in self._lying if lying.lies_in(body)]
        if all(lying.alarmed_for_s < _SETTLED_S for lying in met):
            met = [lying for lying in self._lying if lying.lies_in(body) or lying.adjoins(body)]
        others = [lying for lying in self._lying if lying not in met]
        if met and not body.has_fallen and area(body.mask) < max(area(lying.place) for lying in met) / 3:
            return  # a limb or a shadow
        met = [
            other for other in met if not other.alarmed or area(body.mask & room.silhouette) < _LARGER * other.size_px
        ]
        track = met[0].track if met and not body.scored.is_tracked else body.scored.region.track
        lying = _FloorTrack(track, body.mask, met[0].picture if met else room.picture)
        lying.alarmed = body.has_fallen or any(other.alarmed for other in met)
        lying.down_s = max((other.down_s for other in met), default=0.0)
        lying.size_px = max((other.size_px for other in met), default=0)
        lying.alarmed_for_s = 0.0 if body.has_fallen else max((other.alarmed_for_s for other in met), default=0.0)
        own_id = () if body.scored.is_tracked else (body.scored.region.track,)
        lying.place_ids = frozenset(own_id).union(*(other.place_ids for other in met))
        lying.follow(body, room)
        self._lying = [*others, lying]

    def _overdue(self, lying: _FloorTrack, near: Sequence[ClassifiedBody], elapsed_s: float) -> Scored | None:
        down = [body.scored for body in near if body.is_down]
        lying.down_s += elapsed_s if down else -_DOUBT_RATE * elapsed_s
        if not down or lying.down_s < self.down_after_s:
            return None
        lying.alarmed = True
        return down[0]

    def _recovery(self, lying: _FloorTrack, near: Sequence[ClassifiedBody], room: RoomImage) -> Scored | None:
        if not lying.is_empty(room):
            lying.up_bundles = lying.empty_bundles = 0
            return None
        lying.empty_bundles += 1
        lying.was_left |= lying.empty_bundles >= _LEFT_BUNDLES and lying.track is None
        risen = [body.scored for body in near if body.is_up and area(body.mask) > area(lying.place) / 3]
        if lying.was_left or not risen:
            return None
        lying.track, lying.up_bundles = risen[0].region.track, lying.up_bundles + 1
        return risen[0] if lying.up_bundles == _UP_BUNDLES else None


def _is_over(lying: _FloorTrack) -> bool:
    if lying.alarmed:
        return lying.up_bundles >= _UP_BUNDLES or lying.empty_bundles >= _LOST_BUNDLES
    return lying.down_s < 0
