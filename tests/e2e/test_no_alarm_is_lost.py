import random
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

from tests.support.broker import broker_channel, mosquitto
from tests.support.receiver import Receiver
from tests.support.rtsp import free_port, running
from tests.support.service import FALLWATCH, Service, environment, next_event
from tests.support.waiting import wait_for

EVENTS = 1000
ROOT = Path(__file__).parents[2]


def alarms_in(envelopes):
    return {(envelope["id"], envelope["data"]["alarm_id"]) for envelope in envelopes}


def test_killing_the_api_and_the_worker_at_random_loses_no_alarm_or_delivery_and_doubles_no_alarm(tmp_path, program):
    port, dice, taken, kills = free_port(), random.Random(0), 0, 0
    with (
        mosquitto(program, tmp_path, port) as broker,
        Receiver() as receiver,
        Service(tmp_path, webhooks=[receiver.config], channels=[broker_channel(port)]) as service,
    ):
        allowed = environment(FALLWATCH_TOKEN=service.token("worker"))
        reporter = (sys.executable, "-m", "tests.support.reporter", service.url, tmp_path / "spool")
        while taken < EVENTS:
            with running(*reporter, str(taken), str(EVENTS), env=allowed, cwd=ROOT, stdout=subprocess.PIPE) as worker:
                for _ in range(min(dice.randint(40, 110), EVENTS - taken)):
                    taken = int(worker.stdout.readline()) + 1
                time.sleep(dice.uniform(0, 0.05))
                if kills % 2:
                    service.stop(signal.SIGKILL)
                    time.sleep(dice.uniform(0, 0.5))
                worker.kill()
                taken = max([taken, *(int(line) + 1 for line in worker.stdout)])
            if kills % 2:
                service.start()
            kills += 1
        with running(*reporter, "0", "0", env=allowed, cwd=ROOT):
            wait_for(lambda: not list((tmp_path / "spool").glob("*.json")))

        recorded = alarms_in(service.events("fall.detected"))
        assert {event_id for event_id, _ in recorded} == {f"fall-{number}" for number in range(EVENTS)}
        assert sorted(alarm["id"] for alarm in service.all("/alarms")) == sorted(alarm_id for _, alarm_id in recorded)
        wait_for(lambda: alarms_in(broker.events("fall.detected")) == recorded)
        wait_for(lambda: alarms_in(receiver.events("fall.detected")) == recorded)
        assert kills >= 8


def test_a_worker_cut_off_from_the_api_spools_a_fall_and_catches_up_with_its_evidence(tmp_path):
    with Service(tmp_path, cameras={"a": {"source": "demo://", "worker": "annex"}}) as service:
        command = (*FALLWATCH, "worker", "--api", service.url, "--name", "annex", "--data-dir", tmp_path / "annex")
        with running(*command, env=environment(FALLWATCH_TOKEN=service.token("worker"))):
            wait_for(lambda: service.camera("a")["status"] == "online")
            service.stop(signal.SIGKILL)
            spool = tmp_path / "annex/spool"
            (file, *_) = wait_for(
                lambda: [each for each in spool.glob("*.json") if "fall.detected" in each.read_text()]
            )
            service.start()
            (fall,) = wait_for(lambda: [fall for fall in service.events("fall.detected") if fall["id"] == file.stem])
            wait_for(lambda: len(service.get(f"/alarms/{fall['data']['alarm_id']}")["evidence"]) == 2)
            assert not file.exists()


def test_a_websocket_client_that_stops_reading_holds_nobody_up_and_misses_nothing(tmp_path):
    with Receiver() as receiver, Service(tmp_path, webhooks=[receiver.config]) as service:
        line = socket.socket()
        line.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        line.connect(("127.0.0.1", service.api.base_url.port))
        with service.socket(sock=line, max_queue=1, ping_interval=None) as stalled, service.socket() as keen:
            falls = []
            for _ in range(200):  # 12 MB, more than any socket's buffers hold
                falls.append(service.report(padding="x" * 60_000))
                assert next_event(keen, "fall.detected") == falls[-1]
            wait_for(lambda: len(receiver.events("fall.detected")) == len(falls))
            assert next_event(stalled, "fall.detected") == falls[0]
        with service.socket(f"?after={falls[0]['cursor']}") as again:
            assert [next_event(again, "fall.detected") for _ in falls[1:]] == falls[1:]
