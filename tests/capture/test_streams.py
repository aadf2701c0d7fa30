"""The faults of network cameras, against mediamtx and a real HTTP server."""

import base64
import random
import signal
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import cv2
import numpy as np
import pytest

from fallwatch.capture import mjpeg, rtsp, streams
from fallwatch.capture.decoding import read_file
from fallwatch.capture.errors import CaptureError
from fallwatch.capture.live import watch
from fallwatch.config.address import Address
from fallwatch.config.camera import DEFAULT_SOURCE_OPTIONS, SourceOptions
from tests.support.footage import moving_block, recoded
from tests.support.mjpeg import answering, jpegs, mjpeg_camera, streaming
from tests.support.relay import relay, restamped
from tests.support.rtsp import H264, H265, PASSWORD, USERNAME, RtspServer, free_port
from tests.support.simulated import detected
from tests.support.waiting import wait_for


def opened(url, options=DEFAULT_SOURCE_OPTIONS, **limits):
    return closing(watch(Address(url, USERNAME, PASSWORD), options, **limits))


def failure(url, options=DEFAULT_SOURCE_OPTIONS, **limits):
    with pytest.raises(CaptureError) as caught, opened(url, options, **limits) as frames:
        for _ in frames:
            pass
    return str(caught.value)


@pytest.fixture(scope="module")
def clip(program, tmp_path_factory):
    folder = tmp_path_factory.mktemp("clip")
    return recoded(program, moving_block(folder / "block.mp4"), folder / "clip.mp4", H264.replace("25", "3"))


@pytest.fixture(scope="module")
def server(program, clip, tmp_path_factory):
    with RtspServer(program, tmp_path_factory.mktemp("server")) as server:
        server.publish(clip)
        yield server


@pytest.fixture
def impatient(monkeypatch):
    for module in (rtsp, mjpeg):
        monkeypatch.setattr(module, "TIMEOUT_S", 1)


def losing(share):
    dice = random.Random(1)
    return lambda packet: None if dice.random() < share else packet


TAMPERS = {
    "clean": restamped(lambda stamp_s: stamp_s),
    "2000 a second": restamped(lambda stamp_s: stamp_s * 25 / 2000),
    "repeated": restamped(lambda stamp_s: round(stamp_s * 25) // 3 * 3 / 25),
    "stuck": restamped(lambda stamp_s: 0),
    "jumping": restamped(lambda stamp_s: stamp_s + 4 * (stamp_s > 3) - 900 * (stamp_s > 3.6) + 3600 * (stamp_s > 4.2)),
}


@pytest.fixture(scope="module")
def watched(falls_dir, real_fall, program, server, tmp_path_factory):
    """One real fall, sent in real time in many faulty ways at once, and a walk over a lossy network."""
    folder, source = tmp_path_factory.mktemp("falls"), real_fall
    fall = recoded(program, source, folder / "fall.mp4", f"-an -t 7 {H264}")
    parts = [
        recoded(program, source, folder / "a.h264", f"-t 3 {H264}"),
        recoded(program, source, folder / "b.h264", f"-ss 3 -t 4 -s 640x480 -pix_fmt yuv422p10le {H264}"),
    ]
    (folder / "resized.h264").write_bytes(b"".join(part.read_bytes() for part in parts))
    walk = falls_dir / "le2i/Office/video_01.mp4"
    clips = {
        "fall": fall,
        "resized": folder / "resized.h264",
        "h265": recoded(program, fall, folder / "h265.mp4", H265),
        "walk": recoded(program, walk, folder / "walk.mp4", f"-an -ss 3 -t 7 {H264} -crf 16"),
    }

    def read(url):
        got = []
        with pytest.raises(CaptureError, match="ended"), opened(url) as frames:
            got.extend(frames)
        return got

    pictures = streaming(jpegs(fall), 25, is_looped=False)
    with ExitStack() as stack, mjpeg_camera({"/": pictures}) as http, ThreadPoolExecutor(16) as pool:
        reads = {"mjpeg": pool.submit(read, http.url)}
        for path, file in clips.items():
            server.publish(file, path, loops=0)
            ways = {"fall": TAMPERS, "walk": {"lossy": losing(0.08)}}.get(path, {path: lambda packet: packet})
            for name, tamper in ways.items():
                port = stack.enter_context(relay(server.port, tamper))
                reads[name] = pool.submit(read, f"rtsp://127.0.0.1:{port}/{path}")
        return {name: each.result() for name, each in reads.items()} | {"file": list(read_file(fall))}


@pytest.mark.parametrize("name", [*TAMPERS, "resized", "h265", "mjpeg"])
def test_a_faulty_stream_gives_the_same_events_as_the_clean_clip(watched, name):
    def events(frames):
        """Timed from the end, since a reader joins a stream at some keyframe."""
        return [(found.type, frames[-1].time_s - found.time_s) for found in detected(frames)]

    ((kind, before_end_s),) = events(watched["file"])
    assert kind == "fall.detected"
    assert events(watched[name]) == [(kind, pytest.approx(before_end_s, abs=0.7))]


def test_lost_packets_are_reported_and_raise_no_alarm(watched):
    assert sum(frame.damaged for frame in watched["lossy"]) > 0
    assert len(watched["lossy"]) > 60
    assert not any(frame.picture.is_corrupt for frame in watched["lossy"])
    assert detected(watched["lossy"]) == []


def test_a_password_with_every_awkward_mark_logs_in(server, clip):
    awkward = "p@:/#%41 @w0rd"
    rename = [base64.b64encode(f"{USERNAME}:{password}".encode()) for password in (awkward, PASSWORD)]
    paths = {"/": streaming(jpegs(clip))}
    with (
        relay(server.port, rename=rename) as port,
        mjpeg_camera(paths, "Basic", password=awkward) as basic,
        mjpeg_camera(paths, "Digest", password=awkward) as digest,
    ):
        for url in (f"rtsp://127.0.0.1:{port}/room", basic.url, digest.url):
            with closing(watch(Address(url, USERNAME, awkward))) as frames:
                assert next(frames).size == (160, 120)


def test_a_login_in_the_path_reaches_the_camera_as_it_is(server, clip):
    path = "user=admin_password=hunter2_channel=0"
    server.publish(clip, "x" * len(path))  # mediamtx has no = in its paths
    with (
        relay(server.port, rename=(path.encode(), b"x" * len(path))) as port,
        opened(f"rtsp://127.0.0.1:{port}/{path}") as frames,
    ):
        assert next(frames).size == (160, 120)
    assert "hunter2" not in failure(server.url(path))


def test_a_server_that_goes_silent_or_is_killed_is_noticed(program, clip, tmp_path, impatient):
    with RtspServer(program, tmp_path) as server:
        server.publish(clip)
        for number, cause in ((signal.SIGSTOP, "no answer"), (signal.SIGKILL, "ended")):
            with opened(server.url()) as frames, pytest.raises(CaptureError, match=cause):
                next(frames)
                server.process.send_signal(number)
                list(frames)
            server.process.send_signal(signal.SIGCONT)


def test_a_server_that_sends_reports_but_no_more_pictures_is_noticed_and_keeps_one_session_at_most(
    server, impatient, monkeypatch
):
    monkeypatch.setattr(streams, "_NEXT_PACKET_S", 2)
    has_stopped, sender_report, others = set(), b"\x80\xc8\x00\x06" + bytes(24), set(threading.enumerate())
    port = free_port()
    for attempt in range(3):
        with (
            relay(server.port, lambda sent, it=attempt: sender_report if it in has_stopped else sent, on_port=port),
            opened(f"rtsp://127.0.0.1:{port}/room") as frames,
        ):
            next(frames)
            has_stopped.add(attempt)
            with pytest.raises(CaptureError, match="no answer"):
                list(frames)
    wait_for(lambda: sum(each.name == "reader" for each in set(threading.enumerate()) - others) <= 1)


def test_an_http_camera_that_goes_silent_is_noticed(clip, impatient):
    with mjpeg_camera({"/": streaming(jpegs(clip)[:3], is_looped=False, then_silent_s=5)}) as camera:
        assert "no answer" in failure(camera.url)


@pytest.mark.parametrize("scheme", ["rtsp", "http"])
def test_a_camera_that_is_down_or_never_answers_is_told_apart(scheme, impatient):
    assert "refused" in failure(f"{scheme}://127.0.0.1:{free_port()}/room")
    with socket.create_server(("127.0.0.1", 0)) as mute:
        assert "no answer" in failure(f"{scheme}://127.0.0.1:{mute.getsockname()[1]}/room")


def test_a_codec_that_cannot_be_decoded_is_told_as_that(server):
    with relay(server.port, rename=(b"SVAC/90000", b"H264/90000")) as port:
        assert "codec cannot be decoded" in failure(f"rtsp://127.0.0.1:{port}/room")


def test_a_stream_of_sound_alone_is_told_as_that(server, program, tmp_path, clip):
    server.publish(recoded(program, clip, tmp_path / "a.wav", "-f lavfi -i sine=d=2"), "sound", "-c:a pcm_alaw")
    assert "video" in failure(server.url("sound"))


def test_a_transport_that_the_camera_lacks_is_told_as_that(server):
    assert "does not send over UDP" in failure(server.url(), SourceOptions(transport="udp"))


def test_data_that_never_makes_a_picture_is_told_as_that(server):
    slice_at = {24: 15, 28: 13}  # where the first slice's type is in a bundle and in a fragment (RFC 6184)
    with relay(server.port, lambda rtp: rtp if rtp[slice_at.get(rtp[12] & 31, 12)] & 31 == 1 else None) as port:
        assert "no keyframe comes" in failure(f"rtsp://127.0.0.1:{port}/room", first_picture_s=0.5)


def test_an_http_source_reads_nothing_but_jpegs_from_its_own_address(clip):
    huge = cv2.imencode(".jpg", np.zeros((4400, 8200), np.uint8))[1].tobytes()
    answers = {
        "/a.m3u8": (answering(f"#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\nfile://{clip}\n".encode()), "not send"),
        "/a.ffconcat": (answering(f"ffconcat version 1.0\nfile {clip}\n".encode()), "not send MJPEG"),
        "/a.mp4": (answering(clip.read_bytes()), "not send MJPEG"),
        "/moved": (answering(b"", 302, {"Location": f"file://{clip}"}), "redirects"),
        "/snapshot": (answering(jpegs(clip)[0]), "one still picture"),
        "/busy": (answering(b"", 503), "HTTP 503"),
        "/endless": (answering(b"\xff\xd8\xff\xdb" + bytes(17 * 2**20)), "over 16 MB"),
        "/huge": (streaming([huge]), "larger than 8K"),
    }
    with mjpeg_camera({path: answer for path, (answer, _) in answers.items()}) as camera:
        for path, (_, cause) in answers.items():
            assert cause in failure(camera.url + path)
        assert {path for path, _ in camera.asked} == answers.keys()


def test_a_camera_that_asks_for_a_digest_is_never_sent_the_password(clip):
    with mjpeg_camera({}, "Digest") as camera, pytest.raises(CaptureError, match="wrong user name"):
        next(watch(Address(camera.url, USERNAME, "mistyped")))
    assert [proof.partition(" ")[0] for _, proof in camera.asked] == ["", "Digest"]


@pytest.mark.parametrize("form", ["file://{}", "concat://{}", "subfile://{}"])
def test_no_address_opens_a_file(clip, form):
    assert "not a kind of source" in failure(form.format(clip))
