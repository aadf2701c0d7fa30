import threading
from contextlib import closing

import av
import pytest

from fallwatch.capture import backlog
from fallwatch.capture.backlog import MOST_BYTES, arrivals
from fallwatch.capture.decoder import Decoder
from fallwatch.capture.errors import CaptureError
from fallwatch.capture.timing import Clock
from fallwatch.config.camera import Layout
from tests.support.footage import moving_block, recoded
from tests.support.rtsp import H264
from tests.support.waiting import DEADLINE_S, wait_for


def test_what_came_before_a_failure_is_taken_before_it():
    def items():
        yield from "ab"
        raise CaptureError("gone")

    taken = []
    with pytest.raises(CaptureError, match="gone"):
        taken.extend(arrival.item for arrival in arrivals(items(), len))
    assert taken == ["a", "b"]


@pytest.mark.parametrize(
    ("size", "pause_s", "expected"),
    [(MOST_BYTES // 2, 0, [(1, 0), (2, 0), (5, 2)]), (1, backlog.LONGEST_WAIT_S + 1, [(5, 4)])],
    ids=["too large", "too old"],
)
def test_a_taker_that_stalls_loses_items_and_is_told_how_many(monkeypatch, size, pause_s, expected):
    now_s, (stalled, sent, resumed) = [0], (threading.Event() for _ in range(3))
    monkeypatch.setattr(backlog, "monotonic", lambda: now_s[0])

    def items():
        yield 0
        stalled.wait(DEADLINE_S)
        yield from (1, 2, 3, 4)
        sent.set()
        resumed.wait(DEADLINE_S)
        yield 5

    with closing(arrivals(items(), lambda _: size)) as waiting:
        next(waiting)
        stalled.set()
        sent.wait(DEADLINE_S)
        now_s[0] += pause_s
        taken = [next(waiting) for _ in expected[1:]]
        resumed.set()
        assert [(arrival.item, arrival.dropped) for arrival in (*taken, *waiting)] == expected


def test_after_dropped_packets_decoding_resumes_at_a_keyframe_and_at_the_true_time(program, tmp_path):
    clip, frames = recoded(program, moving_block(tmp_path / "a.mp4"), tmp_path / "b.mp4", H264), []
    with av.open(clip) as container:
        stream = container.streams.video[0]
        decoder = Decoder("a", stream.codec_context, float(stream.time_base), Clock(), Layout.COLOUR)
        for index, packet in enumerate(list(container.demux())[:27]):
            frames += decoder.decode(packet) if index != 2 else decoder.drop(1) or []
    assert [(round(frame.time_s * 15), frame.dropped) for frame in frames] == [(0, 0), (1, 0), (25, 23), (26, 0)]


@pytest.mark.parametrize("last", [["urgent"], []], ids=["an urgent one", "the end"])
def test_items_that_can_wait_are_taken_in_order_as_soon_as_anything_urgent_comes(monkeypatch, last):
    monkeypatch.setattr(backlog, "_BATCH_S", 10 * DEADLINE_S)
    took_first, done, taken = threading.Event(), threading.Event(), []

    def items():
        yield "a"
        took_first.wait(DEADLINE_S)
        yield from ["b", "c", *last]
        if last:
            done.wait(10 * DEADLINE_S)

    def take():
        for arrival in arrivals(items(), len, can_wait=lambda item: item != "urgent"):
            taken.append(arrival.item)
            took_first.set()

    threading.Thread(target=take, daemon=True).start()
    wait_for(lambda: taken == ["a", "b", "c", *last])
    done.set()
