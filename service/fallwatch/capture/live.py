"""Any source, as a live camera."""

import time
from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from fallwatch.capture.backlog import LONGEST_WAIT_S, arrivals
from fallwatch.capture.errors import CaptureError, DamagedFile
from fallwatch.capture.frame import Frame
from fallwatch.capture.kinect.process import read_kinect
from fallwatch.capture.mjpeg import mjpeg_packets
from fallwatch.capture.recordings import laid_out, read_recording
from fallwatch.capture.rtsp import rtsp_packets
from fallwatch.capture.skipping import Viewer
from fallwatch.capture.streams import FIRST_PICTURE_S, decoded
from fallwatch.capture.usb import read_usb
from fallwatch.config.address import Address
from fallwatch.config.camera import DEFAULT_SOURCE_OPTIONS, SourceOptions

_KINDS = "rtsp://, rtsps://, http://, https://, usb://, kinect://, kinect2://, demo:// or a file"


def watch(
    address: Address,
    options: SourceOptions = DEFAULT_SOURCE_OPTIONS,
    viewer: Viewer | None = None,
    on_connected: Callable[[], None] = lambda: None,
    first_picture_s: float = FIRST_PICTURE_S,
) -> Generator[Frame]:
    """Frames in real time, until the generator is closed or raises `CaptureError`. A recording is looped.

    An idle `viewer` gets fewer frames. `on_connected` is called at a network camera's first data, from which it has
    `first_picture_s` to send a keyframe.
    """
    match address.scheme:
        case "rtsp" | "rtsps" | "http" | "https":
            packets = (rtsp_packets if address.scheme.startswith("rtsp") else mjpeg_packets)(address, options)
            return laid_out(decoded(str(address), packets, options, viewer, on_connected, first_picture_s), options)
        case "usb":
            return laid_out(_buffered(read_usb(address, options)), options)
        case "kinect" | "kinect2":
            return laid_out(_buffered(read_kinect(address)), options)
        case "demo":
            from fallwatch.simulation.demo import demo_frames  # only a worker that has such a camera loads it

            return laid_out(_paced(demo_frames()), options)
        case "":
            return _paced(_looped(Path(address.source), options, viewer))
        case other:
            raise CaptureError(f"{other}:// is not a kind of source; use {_KINDS}")


def _buffered(frames: Generator[Frame]) -> Generator[Frame]:
    with closing(arrivals(frames, _bytes_of)) as waiting:
        for frame, arrived_s, dropped in waiting:
            yield replace(frame, late_s=time.monotonic() - arrived_s, dropped=dropped)


def _bytes_of(frame: Frame) -> int:
    return sum(plane.buffer_size for plane in frame.picture.planes) + (frame.depth.values.nbytes if frame.depth else 0)


def _looped(path: Path, options: SourceOptions, viewer: Viewer | None) -> Generator[Frame]:
    start_s, is_damaged = 0.0, False
    while True:
        count, last_s = 0, 0.0
        try:
            for frame in read_recording(path, options, viewer):
                count, last_s = count + 1 + frame.skipped, frame.time_s
                yield replace(frame, time_s=start_s + frame.time_s, damaged=frame.damaged or int(is_damaged))
                is_damaged = False
        except DamagedFile:
            is_damaged = True
        if count < 2:
            raise CaptureError(f"{path}: is a still picture, not a video")
        start_s += last_s * count / (count - 1)


def _paced(frames: Generator[Frame]) -> Generator[Frame]:
    """A frame that is not ready when a camera would have sent it is late, whether its source or its taker is slow."""
    started_s = None
    with closing(frames):
        for frame in frames:
            started_s = started_s or time.monotonic()  # the first frame may take a while to come
            late_s = time.monotonic() - started_s - frame.time_s
            time.sleep(max(0.0, -late_s))
            yield replace(frame, late_s=max(0.0, late_s))
            if late_s > LONGEST_WAIT_S:  # it goes on from here, as a camera's backlog starts afresh
                started_s = time.monotonic() - frame.time_s
