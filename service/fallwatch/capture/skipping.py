"""Decoding only keyframes while a room is still.

The packets after a keyframe are kept. If the next keyframe shows no change, they are never decoded. If it does, or if
one of them is unusually large, they are all decoded, so whoever watches gets every frame since the last still picture.
"""

import math
from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from statistics import median
from typing import Any, Protocol

import av

from fallwatch.capture.decoder import Decoder, Received
from fallwatch.capture.frame import Frame

LONGEST_INTERVAL_S = 3.5  # between keyframes; it bounds the delay, so a stream with longer ones is decoded in full
SHORTEST_INTERVAL_S = 0.3  # between two that are looked at, since in MJPEG every picture is one
MOST_KEPT_BYTES = 8 * 2**20
_CODECS = frozenset({"h264", "hevc", "mjpeg"})
_LONGEST_DELAY = 16  # packets by which a decoder holds a picture back
_LARGER, _SLACK_SHARE = 1.35, 0.01  # than a still interval's largest packet, and of a keyframe: what motion takes
_INTERVALS_KEPT = 5


class Viewer(Protocol):
    """Whoever takes the frames."""

    @property
    def is_idle(self) -> bool:
        """Whether keyframes will do for now. It is asked at every packet."""

    def sees_change(self, keyframe: av.VideoFrame) -> bool:
        """Whether anything has changed since it became idle."""


class FrameSkipper:
    """Without a viewer, it skips nothing."""

    def __init__(self, decoder: Decoder, viewer: Viewer | None) -> None:
        self._decoder = decoder
        self._viewer = viewer if decoder.codec in _CODECS else None
        self._kept: list[Received] = []  # from the last keyframe on, unless a later picture has been given
        self._decoded = 0  # how many of them, from the first
        self._kept_bytes = 0
        self._is_at_key = False  # the last picture given is that of the first kept packet
        self._must_rewind = False
        self._key_s = -math.inf
        self._largest = self._last_largest = 0  # bytes in a packet, since the last keyframe and just before it
        self._usual_largest: deque[int] = deque(maxlen=_INTERVALS_KEPT)  # in intervals that were still
        self._most_bytes = self._pace_s = 0.0

    def frames(self, packet: "av.Packet[Any]", arrived_s: float = 0.0) -> Iterator[Frame]:
        if self._viewer is None:
            yield from self._decoder.decode(packet, arrived_s)
            return
        received, size, is_key = Received(packet, arrived_s), packet.size, packet.is_keyframe
        if is_key:
            self._largest, self._last_largest = 0, self._largest
        elif size > self._largest:
            self._largest = size
        if self._is_at_key and self._viewer.is_idle and not packet.is_corrupt:
            if len(self._kept) == self._decoded:
                self._note_still_interval()
            span_s = max(len(self._kept) * self._pace_s, arrived_s - self._kept[0].at_s)
            if is_key and span_s >= SHORTEST_INTERVAL_S:
                if frame := self._unchanged(received, self._viewer):
                    yield frame
                    return
            elif span_s <= LONGEST_INTERVAL_S and self._has_room_for(size, is_key):
                self._kept.append(received)
                self._kept_bytes += size
                return
        if self._is_at_key:
            yield from self.catch_up(arrived_s)
        yield from self._decode(received)

    def would_keep(self, packet: "av.Packet[Any]") -> bool:
        """As far as another thread can tell."""
        return len(self._kept) > self._decoded and packet.size <= self._most_bytes and not packet.is_keyframe

    def catch_up(self, now_s: float = 0.0) -> Iterator[Frame]:
        """Decodes what was kept. Call it when packets stop or are lost, since a fall may be among them."""
        kept, decoded = self._kept, self._decoded
        if self._must_rewind:
            self._decoder.rewind([packet for packet, _ in kept[:decoded]])
        self._kept, self._decoded, self._is_at_key, self._must_rewind = [], 0, False, False
        for packet, arrived_s in kept[decoded:]:
            for frame in self._decoder.decode(packet, arrived_s):
                yield replace(frame, kept_s=now_s - arrived_s)

    def _note_still_interval(self) -> None:
        """Sensor noise, a clock and the encoder's rate control all show in sizes, so the usual ones are learnt."""
        self._usual_largest.append(self._last_largest)
        self._most_bytes = _LARGER * median(self._usual_largest) + _SLACK_SHARE * self._kept[0].packet.size
        self._kept_bytes, self._pace_s = 0, self._decoder.pace_s

    def _has_room_for(self, size: int, is_key: bool) -> bool:
        return (is_key or size <= self._most_bytes) and self._kept_bytes + size <= MOST_KEPT_BYTES

    def _unchanged(self, key: Received, viewer: Viewer) -> Frame | None:
        self._must_rewind = True
        picture = self._decoder.decode_alone(key.packet)
        if picture is None or viewer.sees_change(picture):
            return None
        frame = self._decoder.skip_to(picture, [*self._kept, key], self._decoded)
        self._kept, self._decoded, self._key_s = [key], 1, frame.time_s
        return frame

    def _decode(self, received: Received) -> list[Frame]:
        if received.packet.is_keyframe:
            self._kept = [received]
        elif 0 < len(self._kept) <= _LONGEST_DELAY:
            self._kept.append(received)
        else:
            self._kept = []
        self._decoded = len(self._kept)
        frames = self._decoder.decode(*received)
        if frames and (last := frames[-1]).is_key:
            interval_s, self._key_s = last.time_s - self._key_s, last.time_s
            self._is_at_key = interval_s <= LONGEST_INTERVAL_S and self._begins_with(last.picture)
        return frames

    def _begins_with(self, picture: av.VideoFrame) -> bool:
        """A stream that renews its picture bit by bit marks keyframes from which decoding cannot start."""
        is_whole = picture.pict_type == av.video.frame.PictureType.I
        return is_whole and bool(self._kept) and self._kept[0].packet.pts == picture.pts
