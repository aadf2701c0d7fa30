"""A real RTSP camera on loopback: mediamtx, with FFmpeg publishing a clip in a loop."""

import socket
import subprocess
from contextlib import contextmanager

import yaml

from tests.support.waiting import wait_for

USERNAME, PASSWORD = "viewer", "pa@ss#w0rd"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def running(*command, **options):
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, **options) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def rtsp_camera(program, clip, folder, port):
    """Serves rtsp://127.0.0.1:PORT/room to those who log in."""
    mediamtx, ffmpeg = program("mediamtx"), program("ffmpeg")
    config = dict.fromkeys(("rtmp", "hls", "webrtc", "srt"), False) | {
        "rtspAddress": f"127.0.0.1:{port}",
        "rtspTransports": ["tcp"],
        "authInternalUsers": [
            {"user": "any", "permissions": [{"action": "publish"}]},
            {"user": USERNAME, "pass": PASSWORD, "permissions": [{"action": "read"}]},
        ],
        "paths": {"room": {}},
    }
    (folder / "mediamtx.yml").write_text(yaml.safe_dump(config))
    log = folder / "mediamtx.log"
    # As a camera sends it: a keyframe every second, and no B-frames.
    encode = f"-an -c:v libx264 -preset veryfast -tune zerolatency -g 25 -rtsp_transport tcp -f rtsp rtsp://127.0.0.1:{port}/room"
    with log.open("w") as output, running(mediamtx, "mediamtx.yml", cwd=folder, stdout=output):
        wait_for(lambda: "listener opened" in log.read_text())
        with running(ffmpeg, "-v", "error", "-re", "-stream_loop", "-1", "-i", clip, *encode.split()):
            wait_for(lambda: "is publishing" in log.read_text())
            yield
