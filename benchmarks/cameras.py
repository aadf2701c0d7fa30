"""The whole service on many live RTSP cameras: python -m benchmarks.cameras FALLS_FOLDER 96 160 [--minutes M]

In each lap of five minutes, a camera shows 40 s of someone who walks about and falls, and else a still room
with a clock. So an eighth of the rooms are busy at any time. With --all-busy, someone walks about in place of the still
room. The streams come from mediamtx on the same cores. Each count of cameras gets a new service with default settings.
"""

import io
import shutil
import sys
import time
from contextlib import contextmanager, redirect_stdout
from datetime import datetime
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
import typer

from benchmarks.footage import CLOCK, RATE_HZ, as_streamed, ffmpeg, held
from fallwatch.capture.recordings import read_recording
from fallwatch.cli.options import DEFAULT_CACHE
from fallwatch.config.camera import Tuning
from fallwatch.detection.detector import Detector
from fallwatch.detection.models.model import load_model
from tests.support.rtsp import PASSWORD, USERNAME, RtspServer
from tests.support.service import Service
from tests.support.waiting import wait_for

DAILY, FALL = "le2i/Coffee_room_02/video_61.mp4", "le2i/Coffee_room_02/video_55.mp4"
STREAMS = 8  # each is a lap with its fall at another place, and is read by several cameras
PIECE_S = 40
SETTLE_S = 30  # until the evidence buffers are full
SAME_ALARM_S = 2.5


def laps(falls, copies, all_busy, streams=STREAMS, still_pieces=0):
    """Each begins with `still_pieces`, before its pieces proper."""
    half_s = PIECE_S / 2
    daily = as_streamed(falls / DAILY, copies / "lap-walk.mp4", length_s=half_s)
    fall = as_streamed(falls / FALL, copies / "lap-fall.mp4", length_s=half_s, before=held(last_s=half_s))

    def still(place):
        """Its neighbours have other noise, also at the lap's ends. The same keyframes again are a frozen picture."""
        seed = 1 + place % 2
        picture = f"trim=end_frame=1,{held(last_s=PIECE_S)},noise=alls=1:allf=t:all_seed={seed}"
        return as_streamed(
            falls / FALL, copies / f"lap-still-{seed}.mp4", length_s=PIECE_S, before=picture, after=CLOCK
        )

    for stream in range(streams):
        pieces = [still(place) for place in range(still_pieces)]
        for place in range(streams):
            pieces += [fall, daily] if place == stream else [daily, daily] if all_busy else [still(place)]
        (copies / "pieces.txt").write_text("".join(f"file '{piece.name}'\n" for piece in pieces))
        lap = copies / f"lap-{stream}-of-{streams}.mp4"
        ffmpeg("-f", "concat", "-i", copies / "pieces.txt", "-c", "copy", lap)
        yield lap


def alarms_by_detect(lap):
    """When `detect` raises fall.detected in a lap, and the lap's length."""
    detector, alarms_s = Detector(load_model(None), Tuning()), []
    for frame in read_recording(lap, viewer=detector):
        alarms_s += [found.time_s for found in detector.feed(frame) if found.type == "fall.detected"]
    return alarms_s, frame.time_s + 1 / RATE_HZ


@contextmanager
def published(videos, folder):
    """Each stream's address, with the Unix time at which it began."""
    with RtspServer(shutil.which, folder) as server:
        streams = []
        for video in videos:
            server.publish(video, video.stem)
            streams.append((server.url(video.stem), time.time()))
        yield streams


class Reading:
    def __init__(self, service):
        api = psutil.Process(service.process.pid)
        processes = [api, *api.children(recursive=True)]
        self.at_s = time.time()
        self.cpu_s = sum(sum(process.cpu_times()[:4]) for process in processes)
        self.mb = sum(process.memory_info().rss for process in processes) / 1e6
        lines = service.api.get("/metrics").text.splitlines()
        self.frames, self.dropped = (
            sum(float(line.split()[-1]) for line in lines if line.startswith(f"fallwatch_{name}_total{{"))
            for name in ("frames", "frames_dropped")
        )


def due_s(began_s, alarms_s, lap_s, until_s):
    for lap in count():
        if (start_s := began_s + lap * lap_s) > until_s:
            return
        yield from (start_s + alarm_s for alarm_s in alarms_s)


def rooms(cameras, streams):
    login = {"username": USERNAME, "password": PASSWORD}
    return {f"room-{number}": login | {"source": streams[number % len(streams)][0]} for number in range(cameras)}


def falls_due(cameras, streams, expected, until_s):
    return [
        (f"room-{number}", at_s)
        for number in range(cameras)
        for at_s in due_s(streams[number % len(streams)][1], *expected[number % len(streams)], until_s)
    ]


def room_and_time(event):
    return event["data"]["camera"], datetime.fromisoformat(event["timestamp"]).timestamp()


def without_match(alarms, others):
    return [a for a in alarms if not any(a[0] == b[0] and abs(a[1] - b[1]) < SAME_ALARM_S for b in others)]


def watch(cameras, minutes, videos, expected, folder):
    with (
        published(videos, folder) as streams,
        redirect_stdout(io.StringIO()),
        Service(folder, cameras=rooms(cameras, streams)) as service,
    ):
        wait_for(lambda: all(camera["status"] != "offline" for camera in service.items("/cameras")))
        time.sleep(SETTLE_S)
        readings = [Reading(service)]
        while time.time() < readings[0].at_s + 60 * minutes:
            time.sleep(10)
            readings.append(Reading(service))
        time.sleep(2 * SAME_ALARM_S)
        events, outages = service.events("fall.detected"), service.events("camera.offline")
    first, last = readings[0], readings[-1]
    for outage in outages:
        print(f"At {room_and_time(outage)[1] - first.at_s:.0f} s: {outage['data']}", file=sys.stderr)
    raised, due = list(map(room_and_time, events)), falls_due(cameras, streams, expected, last.at_s)

    def unmatched(alarms, others):
        timely = [(camera, at_s) for camera, at_s in alarms if first.at_s < at_s < last.at_s]
        return len(timely), len(without_match(timely, others))

    (injected, missed), (_, extra) = unmatched(due, raised), unmatched(raised, due)
    took_s, quarter = last.at_s - first.at_s, max(len(readings) // 4, 1)
    memory = [sum(r.mb for r in readings[at : at + quarter]) / quarter for at in range(0, 4 * quarter, quarter)]
    cells = (
        cameras,
        f"{(last.cpu_s - first.cpu_s) / took_s:.2f}",
        f"{(last.frames - first.frames) / took_s / cameras:.2f}",
        f"{(last.dropped - first.dropped) / (RATE_HZ * took_s * cameras):.3%}",
        sum(first.at_s < datetime.fromisoformat(each["timestamp"]).timestamp() for each in outages),
        f"{injected - missed} of {injected}, {extra} more",
        ", ".join(f"{mb:.0f}" for mb in memory),
    )
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def main(
    falls: Path, counts: list[int], minutes: float = 1, all_busy: bool = False, copies: Path = DEFAULT_CACHE / "footage"
):
    copies.mkdir(parents=True, exist_ok=True)
    videos = list(laps(falls, copies, all_busy))
    expected = [alarms_by_detect(video) for video in videos]
    print("| Cameras | Cores | Frames analysed a second, each | Dropped | Offline |", end="")
    print(" Alarms as by `detect` | MB, by quarter of the run |\n|---|---|---|---|---|---|---|")
    for cameras in counts:
        with TemporaryDirectory() as folder:
            watch(cameras, minutes, videos, expected, Path(folder))


if __name__ == "__main__":
    typer.run(main)
