"""One worker on one core, with too many cameras: python -m benchmarks.overload FALLS_FOLDER 40 60 [--minutes M]

The cameras are those of `benchmarks.cameras`, all busy, with a fall every two minutes. They start at once. With
--bell they are still for 80 s, and then all wake within a second or two. At the end, all but a few are switched off,
the watched ones first, so the worker has to take the rest back. Everything else runs on another core.
"""

import io
import math
import os
import sys
import time
from contextlib import contextmanager, redirect_stdout
from itertools import cycle, pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
import typer

from benchmarks.cameras import (
    PIECE_S,
    SAME_ALARM_S,
    alarms_by_detect,
    falls_due,
    laps,
    published,
    room_and_time,
    rooms,
    without_match,
)
from fallwatch.cli.options import DEFAULT_CACHE
from tests.support.service import Service
from tests.support.waiting import wait_for

STREAMS = 3
STILL_PIECES = 2  # before the bell
LEFT_AT_THE_END = 12
FALL_TAKES_S = 4  # of video before its alarm; a room counts as watched if it was for all of them
LONGEST_RECOVERY_S = 300
CORES = sorted(os.sched_getaffinity(0))


class Statuses:
    """When staff were told that each room was, or was not, watched."""

    def __init__(self, events):
        self.changes = {}
        for event in events:
            if event["type"].startswith("camera.") and "alarm_id" not in event["data"]:
                (room, at_s), is_watched = room_and_time(event), event["type"] != "camera.offline"
                changes = self.changes.setdefault(room, [])
                if not changes or changes[-1][1] != is_watched:
                    changes.append((at_s, is_watched))

    def was_watched(self, room, from_s, to_s):
        spells = pairwise([*self.changes.get(room, []), (float("inf"), False)])
        return any(
            is_watched and began_s <= from_s and to_s <= ended_s for (began_s, is_watched), (ended_s, _) in spells
        )

    def lost_again(self):
        """How often a room that had come back was given up once more."""
        return sum(max(sum(not is_watched for _, is_watched in each) - 1, 0) for each in self.changes.values())


def unwatched(service):
    return {each["id"] for each in service.items("/cameras") if each["status"] == "offline" and each["mode"] != "off"}


def relieve(service, ids):
    """The seconds until every room that is left is watched again."""
    given_up = unwatched(service)
    for camera_id in sorted(ids, key=given_up.__contains__)[:-LEFT_AT_THE_END]:
        service.api.put(f"/cameras/{camera_id}/mode", json={"mode": "off", "reason": "relief"}).raise_for_status()
    began_s = time.time()
    while unwatched(service) and time.time() < began_s + LONGEST_RECOVERY_S:
        time.sleep(1)
    return f"{time.time() - began_s:.0f} s" if not unwatched(service) else "never"


@contextmanager
def pinned_service(folder, sources):
    """Once its worker runs a model, and so begins to watch."""
    with redirect_stdout(io.StringIO()), Service(folder, workers=1, cameras=sources) as service:
        worker = psutil.Process(service.worker_pids[0])
        for thread in worker.threads():
            os.sched_setaffinity(thread.id, CORES[-1:])
        wait_for(lambda: "running model" in service.log)
        yield service, worker


def overload(cameras, minutes, videos, expected, folder, as_files, still_s):
    with published(videos, folder) as streams:
        sources = rooms(cameras, streams)
        if as_files:
            sources = {room: {"source": str(video.absolute())} for room, video in zip(sources, cycle(videos))}
        with pinned_service(folder, sources) as (service, worker):
            time.sleep(max(0, streams[0][1] + still_s - time.time()))
            began_s, used_s = time.time(), sum(worker.cpu_times()[:2])
            time.sleep(60 * minutes)
            ended_s, cores = time.time(), (sum(worker.cpu_times()[:2]) - used_s) / (60 * minutes)
            time.sleep(2 * SAME_ALARM_S)
            events, given_up = service.all("/events"), unwatched(service)
            back_after = relieve(service, sources)

    statuses, rang_s = Statuses(events), {}
    for event in events:
        for room in event["data"].get("cameras", []) if event["type"] == "camera.offline" else []:
            rang_s.setdefault(room, room_and_time(event)[1] - began_s)
    raised = [room_and_time(event) for event in events if event["type"] == "fall.detected"]
    due = falls_due(cameras, streams, expected, ended_s + 2 * SAME_ALARM_S)
    watched = [
        (room, at_s) for room, at_s in due if at_s < ended_s and statuses.was_watched(room, at_s - FALL_TAKES_S, at_s)
    ]
    for room, at_s in without_match(watched, raised):
        print(f"{room} missed its fall at {at_s - began_s:.0f} s", file=sys.stderr)
    for room, at_s in without_match(raised, due):
        nearest_s = min((at_s - due_s for due_in, due_s in due if due_in == room), key=abs, default=math.inf)
        was = "watched" if statuses.was_watched(room, at_s - FALL_TAKES_S, at_s) else "unwatched"
        print(f"{room}, {was}, alarmed at {at_s - began_s:.0f} s, {nearest_s:+.1f} s from a fall", file=sys.stderr)
    times = ", ".join(map(str, sorted(set(map(round, rang_s.values())))))
    cells = (
        cameras,
        cameras - len(given_up),
        f"{cores:.2f}",
        f"{len(given_up & rang_s.keys())} of {len(given_up)}, after {times} s",
        "" if as_files else f"{len(watched) - len(without_match(watched, raised))} of {len(watched)}",
        "" if as_files else len(without_match(raised, due)),
        statuses.lost_again(),
        back_after,
    )
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def main(
    falls: Path,
    counts: list[int],
    minutes: float = 2,
    files: bool = False,
    bell: bool = False,
    copies: Path = DEFAULT_CACHE / "footage",
):
    """With --files the cameras are recordings, whose falls cannot be timed."""
    copies.mkdir(parents=True, exist_ok=True)
    os.sched_setaffinity(0, CORES[:1])
    videos = list(laps(falls, copies, all_busy=True, streams=STREAMS, still_pieces=bell * STILL_PIECES))
    expected = [alarms_by_detect(video) for video in videos]
    print("| Cameras | Watched | Cores | The rest rang | Falls alarmed | Other alarms | Lost again | All back after |")
    print("|---|---|---|---|---|---|---|---|")
    for cameras in counts:
        with TemporaryDirectory() as folder:
            overload(cameras, minutes, videos, expected, Path(folder), files, bell * STILL_PIECES * PIECE_S)


if __name__ == "__main__":
    typer.run(main)
