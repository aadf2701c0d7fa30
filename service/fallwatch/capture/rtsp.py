"""A camera that speaks RTSP."""

import errno
import re
import socket
import ssl
from collections.abc import Generator
from contextlib import ExitStack, suppress
from time import monotonic
from urllib.parse import urlsplit

import av

from fallwatch.capture import streams
from fallwatch.capture.decoding import video_of
from fallwatch.capture.errors import MOST_PIXELS, TIMEOUT_S, CaptureError
from fallwatch.capture.streams import StreamPacket
from fallwatch.config.address import Address
from fallwatch.config.camera import SourceOptions

_OPTIONS = {
    # With no protocol for files, neither an address nor a redirect or a description from its server can read one.
    "protocol_whitelist": "rtsp,rtsps,rtp,srtp,tcp,udp,tls",
    "allowed_media_types": "video",  # a room's sound is never even sent
    "max_pixels": str(MOST_PIXELS),
    # FFmpeg would otherwise hold back seconds of pictures, to learn what the decoder finds out anyway.
    "probesize": "32",
    "analyzeduration": "1",
    "fpsprobesize": "0",
}
_PORTS = {"rtsp": 554, "rtsps": 322}
_HEAD_BYTES = 8192
_CHALLENGE = re.compile(rb"^WWW-Authenticate:\s*Digest.*", re.IGNORECASE | re.MULTILINE)
_OTHER_DIGEST = re.compile(rb'algorithm\s*=\s*"?SHA', re.IGNORECASE)
_NEEDS_MD5 = (
    "it asks for a SHA-256 login; in the camera's security settings, set the RTSP digest algorithm to MD5 alone"
)
_REASONS: dict[type[Exception], str] = {
    av.ExitError: streams.SILENT,
    av.HTTPUnauthorizedError: streams.WRONG_LOGIN,
    av.HTTPForbiddenError: streams.FORBIDDEN,
    av.HTTPNotFoundError: streams.WRONG_PATH,
    av.HTTPBadRequestError: f"{streams.WRONG_PATH}, or does not understand the address",
    av.HTTPServerError: "it has no video at this path, is busy, or has a fault of its own",
    av.ConnectionRefusedError: streams.REFUSED,
    av.InvalidDataError: "it does not answer with RTSP video; check the port and the path",
    av.EOFError: "it hung up without sending video; check the port, and whether it is rtsp:// or rtsps://",
}


def rtsp_packets(address: Address, options: SourceOptions) -> Generator[StreamPacket]:
    """PyAV's time-out takes the GIL at every read from the socket, which makes a packet cost four times as much.

    So FFmpeg's own is used, except for a source that has been seen to stall with its socket still busy.
    """
    ffmpeg_options = _OPTIONS | {"rtsp_transport": options.transport.value, "timeout": str(round(TIMEOUT_S * 1e6))}
    last_s = monotonic()
    try:
        with av.open(
            address.reveal(),
            "r",
            "rtsp",
            container_options=ffmpeg_options | _trust(address, options),
            timeout=(TIMEOUT_S, TIMEOUT_S if str(address) in streams.stalled else None),
            metadata_errors="replace",
        ) as container:
            stream = video_of(container, str(address))
            codec, tick_s, last_s = stream.codec_context, float(stream.time_base or 0), monotonic()
            for packet in container.demux():
                # After a time-out FFmpeg hands out the packet that it held back, and would then wait all over again.
                if monotonic() - last_s >= TIMEOUT_S:
                    raise CaptureError(f"{address}: {streams.SILENT}")
                if packet.stream_index == stream.index and packet.size:
                    yield StreamPacket(packet, codec, tick_s)
                    last_s = monotonic()
    except av.FFmpegError as error:
        # PyAV's own message quotes the URL with its password, so neither it nor the exception is passed on.
        is_silent = monotonic() - last_s >= TIMEOUT_S  # which FFmpeg calls bad data, if it was awaiting an answer
        raise streams.failure(address, streams.SILENT if is_silent else _reason(error, address, options)) from None


def _trust(address: Address, options: SourceOptions) -> dict[str, str]:
    """PyAV's own copy of the TLS library does not know where this system keeps its authorities."""
    if address.scheme != "rtsps":
        return {}
    authorities = ssl.get_default_verify_paths().cafile
    return {"tls_verify": str(int(options.verify_tls))} | ({"ca_file": authorities} if authorities else {})


def _reason(error: av.FFmpegError, address: Address, options: SourceOptions) -> str:
    if error.errno == errno.EPROTONOSUPPORT:
        return f"it does not send over {options.transport.upper()}; set the other transport"
    if error.errno == errno.EIO:  # all that FFmpeg says of either
        is_checked = address.scheme == "rtsps" and options.verify_tls
        return f"{streams.UNKNOWN_HOST}, or {streams.UNTRUSTED}" if is_checked else streams.UNKNOWN_HOST
    if isinstance(error, av.HTTPUnauthorizedError) and _OTHER_DIGEST.search(_last_challenge(address, options)):
        return _NEEDS_MD5
    return _REASONS.get(type(error), str(error.strerror))


def _last_challenge(address: Address, options: SourceOptions) -> bytes:
    """The digest that FFmpeg would answer, which it does not tell. No login is sent, so none can fail."""
    url, trust = address.without_login(), ssl.create_default_context()
    if not options.verify_tls:
        trust.check_hostname, trust.verify_mode = False, ssl.CERT_NONE
    with suppress(OSError, ValueError), ExitStack() as stack:
        parts = urlsplit(url)
        peer = parts.hostname, parts.port or _PORTS[address.scheme]
        connection = stack.enter_context(socket.create_connection(peer, TIMEOUT_S))
        if address.scheme == "rtsps":
            connection = stack.enter_context(trust.wrap_socket(connection, server_hostname=parts.hostname))
        connection.sendall(f"DESCRIBE {url} RTSP/1.0\r\nCSeq: 1\r\nAccept: application/sdp\r\n\r\n".encode())
        head, deadline_s = b"", monotonic() + TIMEOUT_S
        while b"\r\n\r\n" not in head and len(head) < _HEAD_BYTES and monotonic() < deadline_s:
            if not (more := connection.recv(_HEAD_BYTES)):
                break
            head += more
        return b"".join(_CHALLENGE.findall(head)[-1:])
    return b""
