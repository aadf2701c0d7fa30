import subprocess

import pytest

from fallwatch.capture.decoding import read_file
from fallwatch.worker.picture import PictureWatch
from tests.support.footage import moving_block

NOISE = "noise=alls=4:allf=t"
CLOCK = "drawtext=text='%{pts\\:hms}':x=4:y=4:fontsize=14:fontcolor=white"


@pytest.mark.parametrize(
    ("filters", "fault"),
    [
        (NOISE, None),
        (f"hue=s=0,lutyuv=y=16+val/10,{NOISE}", None),
        ("null", "the picture is frozen"),
        (f"lutyuv=y=16,{NOISE},{CLOCK}", "the picture is black"),
        (f"gblur=sigma=80:steps=3,{NOISE},{CLOCK}", "the lens is covered, or sees nothing"),
    ],
    ids=["an empty room", "a quiet, dark bedroom", "frozen", "black", "covered"],
)
def test_a_picture_that_shows_nothing_is_a_fault_and_a_quiet_room_is_not(falls_dir, program, tmp_path, filters, fault):
    room = ["-i", falls_dir / "le2i/Office/video_07.mp4", "-an"]
    held = f"trim=end_frame=1,tpad=stop_mode=clone:stop_duration=40,fps=5,{filters}"
    encoding = ["-preset", "veryfast", "-bf", "0", "-g", "10", "-crf", "23"]
    subprocess.run([program("ffmpeg"), "-v", "error", *room, "-vf", held, *encoding, tmp_path / "a.mp4"], check=True)
    watch, faults = PictureWatch(), []
    for frame in read_file(tmp_path / "a.mp4"):
        watch.look(frame)
        faults.append(watch.fault)
    assert set(faults) == {None, fault}
    assert faults[-1] == fault


@pytest.mark.parametrize(("rate_hz", "is_too_slow"), [(5, False), (1, True)])
def test_a_camera_can_be_too_slow_to_show_a_fall(tmp_path, rate_hz, is_too_slow):
    watch = PictureWatch()
    for frame in read_file(moving_block(tmp_path / "a.mp4", rate_hz)):
        watch.look(frame)
    assert ("too few" in (watch.fault or "")) is is_too_slow
