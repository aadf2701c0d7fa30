from datetime import timedelta

from fallwatch.worker.link import LinkError
from fallwatch.worker.spool import Spool
from tests.support.store import NOON, fall, fault
from tests.support.waiting import DEADLINE_S, wait_for


def unreachable(_event):
    raise LinkError("cannot reach the API")


def test_events_outlast_their_worker_and_go_out_falls_first(tmp_path):
    events = [fault(), fall(NOON + timedelta(seconds=1)), fall(NOON + timedelta(seconds=2))]
    first = Spool(tmp_path, unreachable)
    for event in events:
        first.add(event)
    first.close(0)
    (tmp_path / "damaged.json").write_text("{")

    sent = []
    Spool(tmp_path, sent.append).close(DEADLINE_S)
    assert sent == [*events[1:], events[0]]
    assert [file.name for file in tmp_path.iterdir()] == ["damaged.json"]


def test_an_event_is_sent_again_until_the_api_takes_it(tmp_path):
    errors, sent, event = [LinkError("down"), LinkError("busy", 503), LinkError("wrong token", 401)], [], fall()

    def report(event):
        if errors:
            raise errors.pop()
        sent.append(event)

    spool = Spool(tmp_path, report)
    spool.add(event)
    spool.close(DEADLINE_S)
    assert sent == [event]


def test_an_event_that_the_api_rejects_is_kept_and_holds_up_no_other(tmp_path):
    rejected, sound, sent = fall(), fall(), []

    def report(event):
        if event == rejected:
            raise LinkError("unknown type", 422)
        sent.append(event)

    spool = Spool(tmp_path, report)
    spool.add(rejected)
    spool.add(sound)
    spool.close(DEADLINE_S)
    assert sent == [sound]
    assert [file.stem for file in tmp_path.iterdir()] == [rejected.id]


def test_a_fall_goes_out_from_memory_when_the_disk_fails(tmp_path):
    sent, event = [], fall()
    spool = Spool(tmp_path / "spool", sent.append)
    (tmp_path / "spool").rmdir()
    spool.add(event)
    assert wait_for(lambda: sent) == [event]


def test_an_api_that_can_record_nothing_is_still_shown_every_fall(tmp_path):
    falls, shown = [fall(), fall()], set()

    def report(event):
        shown.add(event.id)
        raise LinkError("the database failed", 503)

    spool = Spool(tmp_path, report)
    for event in falls:
        spool.add(event)
    wait_for(lambda: shown == {event.id for event in falls})
    assert len(spool) == 2
    spool.close(0)
