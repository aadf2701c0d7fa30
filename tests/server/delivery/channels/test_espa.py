"""The channel against a panel, with no server around it."""

import asyncio
import termios
from contextlib import asynccontextmanager
from types import SimpleNamespace

import pytest

from fallwatch.config.channels import channel_config
from fallwatch.config.site import Config
from fallwatch.protocol.events import Envelope
from fallwatch.server.delivery.channels.espa import Espa, line, station
from fallwatch.server.delivery.channels.short_text import printable_ascii
from fallwatch.server.store.database import open_database
from fallwatch.server.store.peers import Peers
from tests.support.panel import Panel
from tests.support.store import event_of
from tests.support.waiting import DEADLINE_S

ACK, NAK = "\x06", "\x15"
STATUS = "\x012\x027\x1f5\x03\x2e"  # a block of the panel's own


def fall(**data):
    keys = {"camera": "a", "camera_name": "Zimmer Müller", "ward": "Süd"} | data
    return Envelope(**dict(event_of("fall.detected", **keys)), cursor=1)


@asynccontextmanager
async def running(panel, lines=None, database=None, **keys):
    known, database = SimpleNamespace(room_settings=lambda _: None), database or SimpleNamespace(peers=Peers())
    context = SimpleNamespace(known=known, database=database, connections={} if lines is None else lines)
    channel = Espa(channel_config(panel.channel(**keys)), context)
    channel.statuses = []

    async def report(failure):
        channel.statuses.append(failure and failure.reason)

    async with asyncio.timeout(DEADLINE_S), asyncio.TaskGroup() as tasks:
        task = tasks.create_task(channel.run(report))
        yield channel
        task.cancel()


async def until(condition):
    while not condition():
        await asyncio.sleep(0.01)


def send(panel, envelope=None, **keys):
    async def once():
        async with running(panel, **keys) as channel:
            await until(lambda: panel.polls > 2 or not panel.controls)  # an opening port drops the first polls
            failure = await channel.send(envelope or fall())
        return failure and failure.reason

    return asyncio.run(once())


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch):
    monkeypatch.setattr(line, "POLL_S", 0.05)
    monkeypatch.setattr(line, "REOPEN_S", 0.05)
    monkeypatch.setattr(station, "ANSWER_S", DEADLINE_S)


@pytest.fixture(params=[(medium, role) for medium in ("tcp", "serial") for role in ("control", "polled")], ids="-".join)
def panel(request):
    medium, role = request.param
    with Panel(medium, controls=role == "polled") as panel:
        yield panel


def test_a_block_ends_in_the_check_byte_of_the_protocols_example():
    assert station.call_block({station.Record.CALL_ADDRESS: "A"}).hex(" ") == "01 31 02 31 1f 41 03 5f"


def test_a_fall_is_an_alarm_call_in_7_bits_with_the_room_first(panel):
    assert send(panel, language="de", beep_coding=0) is None
    assert panel.calls == [{"1": "100", "2": "Zimmer Mueller: Sturz (Sued)", "3": "0", "4": "3", "6": "1"}]


def test_by_default_station_1_polls_itself_and_selects_station_2():
    with Panel() as panel:
        send(panel)
        assert b"1\x052\x05\x011\x02" in panel.heard
    with Panel(own="7", other="0") as panel:
        assert send(panel, station=0, peer_station=7) is None


def test_a_name_cannot_add_a_record_and_a_long_text_is_cut():
    with Panel() as panel:
        send(panel, fall(camera_name="12\x1e1\x1f999\x03", drill=True), text_length=16)
        assert (panel.calls[0]["1"], panel.texts) == ("100", ["12 1 999 : DRILL"])


def test_any_alphabet_becomes_printable_ascii():
    assert printable_ascii("Größe Éloïse Mu\u0308ller Łódź\r\n– Ærø") == "Groesse Eloise Mueller Lodz - Aero"  # noqa: RUF001


def test_a_block_is_sent_again_after_a_nak_through_noise(panel):
    panel.replies, panel.noise = [NAK, f"1{NAK}"], b"\xff\x00~\x86"
    assert send(panel) is None
    assert (len(panel.blocks), len(panel.calls)) == (3, 1)


@pytest.mark.parametrize(("reply", "cause"), [(NAK, "refused it"), (f"2{NAK}", "busy"), (f"3{NAK}", "call address")])
def test_after_three_naks_it_fails_with_the_panels_reason(reply, cause):
    with Panel() as panel:
        panel.replies = [reply] * 3
        assert cause in send(panel)
        assert (len(panel.blocks), panel.calls) == (3, [])


def test_an_ack_in_a_stream_of_noise_confirms_nothing(monkeypatch):
    monkeypatch.setattr(station, "_QUIET_S", 1)
    with Panel() as panel:
        panel.replies = [f"\xf3{ACK}" + "\x9c" * 40] * 3
        assert "noisy" in send(panel)


def test_a_block_that_goes_unanswered_is_not_delivered(panel, monkeypatch):
    monkeypatch.setattr(station, "ANSWER_S", 0.2)
    panel.replies = [""]
    assert send(panel) == "the panel does not answer"


def test_an_idle_line_is_supervised_and_recovers(panel, monkeypatch):
    monkeypatch.setattr(station, "ANSWER_S", 0.3)
    monkeypatch.setattr(line, "UNPOLLED_S", 0.6)

    async def watch():
        async with running(panel) as channel:
            await until(lambda: panel.polls > 2 and channel.statuses[-1:] == [None])
            panel.is_mute = True
            await until(lambda: "the panel" in (channel.statuses[-1] or ""))
            panel.is_mute = False
            await until(lambda: channel.statuses[-1] is None)

    asyncio.run(watch())


def test_the_panels_own_blocks_are_confirmed_only_if_they_are_sound(panel):
    async def listen():
        async with running(panel) as channel:
            await until(lambda: panel.polls > 2)
            panel.outgoing = [STATUS, STATUS[:-1] + "x"]
            await until(lambda: len(panel.confirmations) == 2)
            return await channel.send(fall())

    assert asyncio.run(listen()) is None
    assert panel.confirmations == [ACK, f"1{NAK}"]


def test_a_serial_port_gets_the_lines_settings_each_time_that_it_is_opened():
    with Panel("serial") as panel:
        for _ in range(2):
            assert send(panel, url=f"{panel.url}?baud=1200&format=7e2") is None
        _, _, flags, _, speed, *_ = termios.tcgetattr(panel.far_end)
        assert (speed, bool(flags & termios.CSTOPB)) == (termios.B1200, True)  # a virtual port keeps no parity


def test_a_port_that_is_not_there_is_named_as_the_cause():
    with Panel() as panel:
        assert send(panel, url="serial:///dev/fallwatch-test-absent") == "cannot connect: No such file or directory"


def test_channels_share_one_connection_and_one_with_other_settings_fails():
    async def share(panel):
        lines = {}
        async with running(panel, lines) as first, running(panel, lines, call_address="200") as second:
            assert await asyncio.gather(first.send(fall()), second.send(fall())) == [None, None]
            async with running(panel, lines, role="polled") as third:
                assert "other settings" in (await third.send(fall())).reason
            assert panel.connections == 1
            panel.hang_up()
            await until(lambda: panel.connections == 2)
            assert await second.send(fall()) is None

    with Panel() as panel:
        asyncio.run(share(panel))
        assert [call["1"] for call in panel.calls] == ["100", "200", "200"]


def test_of_two_servers_one_holds_the_line_and_the_other_takes_it_over(postgres, tmp_path):
    async def take_over(panel, one, other):
        assert await one.peers.claim(job := f"line {panel.url.removeprefix('tcp://')}")
        async with running(panel, database=other) as standby:
            await until(lambda: standby.is_on_standby)
            async with running(panel, database=one) as holder:
                assert (await holder.send(fall()), holder.is_on_standby) == (None, False)
            await until(lambda: not standby.is_on_standby)
            assert (await standby.send(fall()), await one.peers.claim(job)) == (None, False)

    config = Config(data_dir=tmp_path, database=postgres.new_database())
    with Panel() as panel, open_database(config) as one, open_database(config) as other:
        asyncio.run(take_over(panel, one, other))
        assert len(panel.calls) == 2


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"url": "tcp://127.0.0.1"}, "must be tcp://HOST:PORT"),
        ({"url": "/dev/ttyUSB0"}, "must be tcp://HOST:PORT"),
        ({"url": "serial:///dev/../tmp/x"}, "must be tcp://HOST:PORT"),
        ({"url": "serial:///dev/ttyUSB0?speed=9600"}, "takes the settings baud and format"),
        ({"url": "serial:///dev/ttyUSB0?baud=960"}, "baud must be one of"),
        ({"url": "serial:///dev/ttyUSB0?format=7"}, "such as 7E2"),
        ({"call_address": "1\x1e2"}, "ASCII letters"),
        ({"station": 2}, "must differ"),
    ],
)
def test_a_mistake_in_the_settings_is_named(keys, cause):
    with pytest.raises(ValueError, match=cause):
        channel_config({"kind": "espa", "url": "tcp://127.0.0.1:4001", "call_address": 100} | keys)
