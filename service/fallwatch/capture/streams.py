"""What network cameras share: their packets wait undecoded, which takes a hundredth of the memory."""

from collections.abc import Callable, Generator
from contextlib import closing
from itertools import chain
from queue import Empty
from time import monotonic
from typing import Any, NamedTuple

import av

from fallwatch.capture.backlog import Arrival, arrivals
from fallwatch.capture.decoder import Decoder
from fallwatch.capture.errors import TIMEOUT_S, CaptureError, LoginRefused
from fallwatch.capture.frame import Frame
from fallwatch.capture.skipping import FrameSkipper, Viewer
from fallwatch.capture.timing import LiveClock
from fallwatch.config.address import Address
from fallwatch.config.camera import SourceOptions

FIRST_PICTURE_S = 30.0  # it takes a keyframe
NEXT_PICTURE_S = 12.0
_NEXT_PACKET_S = TIMEOUT_S + 1

WRONG_LOGIN = "wrong user name or password"
FORBIDDEN = "this user may not watch; check the account's rights on the camera"
WRONG_PATH = "the camera has no stream at this path"
REFUSED = "the connection was refused; check the port, and that this kind of stream is switched on"
UNKNOWN_HOST = "the host's name is not known"
UNTRUSTED = "its certificate is not trusted; for a camera's self-signed one, set verify_tls: false"
SILENT = f"no answer for {TIMEOUT_S:g} s"
ENDED = "the stream ended"

stalled: set[str] = set()  # sources that have left a reader waiting, which only they can end; none may leave another


def failure(address: Address, reason: str) -> CaptureError:
    return (LoginRefused if reason in (WRONG_LOGIN, FORBIDDEN) else CaptureError)(f"{address}: {reason}")


class StreamPacket(NamedTuple):
    packet: "av.Packet[Any]"
    codec: av.VideoCodecContext
    tick_s: float | None  # the unit of its timestamps


def decoded(
    name: str,
    packets: Generator[StreamPacket],
    options: SourceOptions,
    viewer: Viewer | None,
    on_connected: Callable[[], None],
    first_picture_s: float = FIRST_PICTURE_S,
) -> Generator[Frame]:
    skipper: FrameSkipper | None = None

    def can_wait(sent: StreamPacket) -> bool:
        return skipper is not None and skipper.would_keep(sent.packet)

    with closing(_arrivals(name, packets, first_picture_s, can_wait)) as waiting:
        if first := next(waiting, None):
            on_connected()
            decoder = Decoder(name, first.item.codec, first.item.tick_s, LiveClock(options.rate_hz), options.layout)
            skipper, due_s = FrameSkipper(decoder, viewer), first.at_s + first_picture_s
            try:
                for (packet, _, _), arrived_s, dropped in chain([first], waiting):
                    if dropped:
                        yield from skipper.catch_up(arrived_s)
                        decoder.drop(dropped)
                        due_s = arrived_s + NEXT_PICTURE_S
                    for frame in skipper.frames(packet, arrived_s):
                        due_s = arrived_s + NEXT_PICTURE_S
                        yield frame
                    if arrived_s > due_s:
                        cause = "pictures arrive damaged" if decoder.damaged else "no keyframe comes"
                        raise CaptureError(f"{name}: data comes, but no whole picture: {cause}")
            except CaptureError:
                yield from skipper.catch_up(monotonic())
                raise
            yield from skipper.catch_up(monotonic())
    raise CaptureError(f"{name}: {ENDED}")


def _arrivals(
    name: str, packets: Generator[StreamPacket], first_s: float, can_wait: Callable[[StreamPacket], bool]
) -> Generator[Arrival[StreamPacket]]:
    """A recorder that has lost its camera may go on sending RTCP reports, and then its socket never times out."""
    try:
        yield from arrivals(packets, lambda sent: sent.packet.size, first_s, _NEXT_PACKET_S, can_wait)
    except Empty:
        stalled.add(name)
        raise CaptureError(f"{name}: {SILENT}") from None
