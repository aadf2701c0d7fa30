"""The process that holds one Kinect. Its standard input is a socket, on which it sends what it sees."""

import os
import signal
import socket
import sys
from collections.abc import Generator
from contextlib import closing, suppress
from importlib import import_module

import cv2

from fallwatch.capture.errors import CaptureError
from fallwatch.capture.kinect import v1, v2
from fallwatch.capture.kinect.process import Message, send
from fallwatch.util.priority import set_scheduling_policy

_DRIVERS = {"kinect": ("freenect", v1.images), "kinect2": ("freenect2", v2.images)}  # a scheme is also its extra's name
_ORPHANED_AFTER_S = 20


def main(scheme: str, index: int) -> None:
    cv2.setNumThreads(1)
    set_scheduling_policy(os.SCHED_OTHER)  # not its worker's, since USB transfers cannot wait
    line = socket.socket(fileno=sys.stdin.fileno())
    with suppress(ConnectionError), closing(_messages(scheme, index)) as messages:
        for message in messages:
            signal.alarm(_ORPHANED_AFTER_S)  # the kernel ends a driver that hangs after its reader was killed
            send(line, message)


def _messages(scheme: str, index: int) -> Generator[Message]:
    name, images = _DRIVERS[scheme]
    try:
        binding = import_module(name)
    except ImportError as error:
        yield CaptureError(f"its driver is missing ({error}); install lib{name}, then the extra fallwatch[{scheme}]")
        return
    yield None
    try:
        yield from images(binding, index)
    except CaptureError as error:
        yield error


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
