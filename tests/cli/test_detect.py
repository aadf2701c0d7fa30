import json

import pytest

from fallwatch.capture.decoding import read_file
from tests.support.footage import moving_block
from tests.support.models import constant_model


@pytest.fixture
def real_fall(falls_dir):
    return falls_dir / "le2i/Office/video_07.mp4"


def test_json_holds_one_event_a_line_and_nothing_else(fallwatch, real_fall):
    result = fallwatch("detect", "--json", real_fall)
    event = json.loads(result.out.splitlines()[0])
    assert (result.status, list(event)) == (0, ["type", "source", "time_s", "confidence"])
    assert (event["type"], event["source"]) == ("fall.detected", str(real_fall))


def test_a_bad_file_is_named_and_the_rest_are_still_read(fallwatch, tmp_path):
    (tmp_path / "always.npz").write_bytes(constant_model(1).to_bytes())
    good, bad = moving_block(tmp_path / "good.mp4"), tmp_path / "bad.mp4"
    bad.write_text("no video")
    result = fallwatch("detect", "--json", "--model", tmp_path / "always.npz", good, bad, good)
    assert result.status == 1
    assert [json.loads(line)["time_s"] for line in result.out.splitlines()] == [0.93, 0.93]
    assert result.err == f"fallwatch: {bad}: not a video, or a damaged one\n"


def test_annotating_keeps_the_events_and_every_frame(fallwatch, real_fall, tmp_path):
    assert fallwatch("detect", "--annotate", tmp_path / "out.mp4", real_fall).out == fallwatch("detect", real_fall).out
    times_s = [[frame.time_s for frame in read_file(video)] for video in (real_fall, tmp_path / "out.mp4")]
    assert times_s[1] == pytest.approx(times_s[0], abs=0.002)


def test_annotating_never_overwrites_the_recording(fallwatch, tmp_path):
    video = moving_block(tmp_path / "a.mp4")
    before = video.read_bytes()
    assert "would be overwritten" in fallwatch("detect", "--annotate", video, video).err
    assert video.read_bytes() == before


def test_a_cameras_ignore_zone_can_be_tried_on_a_recording(fallwatch, real_fall, tmp_path):
    config = tmp_path / "fallwatch.yaml"
    config.write_text("cameras: {hall: {source: 'demo://', ignore: [[[0, 0], [1, 0], [1, 1], [0, 1]]]}}")
    assert fallwatch("detect", "--config", config, "--camera", "hall", real_fall).out == f"{real_fall}: no events\n"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["--model", "gone.npz"], "gone.npz"), (["--down-after-s", "0"], "down_after_s"), (["--camera", "a"], "--config")],
)
def test_a_bad_option_gets_one_line(fallwatch, arguments, cause):
    result = fallwatch("detect", *arguments, "a.mp4")
    assert (result.status, result.err.count("\n")) == (1, 1)
    assert cause in result.err
