import os
import resource
import signal
import subprocess

from tests.support.footage import moving_block
from tests.support.receiver import Receiver
from tests.support.rtsp import running
from tests.support.service import FALLWATCH, Service, environment, event, is_running, next_event
from tests.support.waiting import DEADLINE_S, wait_for


def test_the_outbox_survives_a_killed_service_whose_worker_ends_with_it(tmp_path):
    with Receiver(status=503) as receiver, Service(tmp_path, webhooks=[receiver.config]) as service:
        wait_for(lambda: service.api.get("/readyz").is_success)
        fall = service.report()
        wait_for(lambda: receiver.events("fall.detected", status=503))
        service.stop(signal.SIGKILL)
        wait_for(lambda: not is_running(service.worker_pids[0]))

        receiver.status = 204
        service.start()
        assert wait_for(lambda: receiver.events("fall.detected")) == [fall]
        assert [alarm["id"] for alarm in service.items("/alarms")] == [fall["data"]["alarm_id"]]
        wait_for(lambda: service.metric("deliveries_pending") == 0)


def test_a_disk_that_takes_no_writes_costs_no_alarm_which_is_recorded_afterwards(tmp_path):
    cameras = {"a": {"source": str(moving_block(tmp_path / "clip.mp4"))}}
    with Receiver() as receiver, Service(tmp_path, cameras=cameras, webhooks=[receiver.config]) as service:
        nurse = service.new_user("Ann")
        wait_for(lambda: receiver.events("camera.online") and service.metric("deliveries_pending") == 0)
        limits = resource.prlimit(service.process.pid, resource.RLIMIT_FSIZE)
        with service.socket() as socket:
            resource.prlimit(service.process.pid, resource.RLIMIT_FSIZE, (0, limits[1]))
            fall = event()
            assert [service.api.post("/events", json=fall).status_code for _ in range(3)] == [503] * 3
            wait_for(lambda: fall["id"] in [sent["id"] for sent in receiver.events()])
            wait_for(lambda: next_event(socket, "fall.detected")["id"] == fall["id"])
        assert "the database failed" in wait_for(lambda: receiver.events("system.fault"))[0]["data"]["reason"]
        assert [sent["id"] for sent in receiver.events()].count(fall["id"]) == 1
        assert fall["id"] in [sent["id"] for sent in nurse.get("/board").json()["unrecorded"]]
        wait_for(lambda: service.api.get("/readyz").status_code == 503)

        resource.prlimit(service.process.pid, resource.RLIMIT_FSIZE, limits)
        wait_for(lambda: service.items("/alarms", camera=fall["data"]["camera"]))
        wait_for(lambda: not service.get("/board")["unrecorded"] and service.camera("a")["status"] == "online")
        assert len(service.worker_pids) == 1


def test_a_killed_or_frozen_worker_is_replaced_and_subscribers_hear_of_the_gap(tmp_path):
    with Service(tmp_path, cameras={"a": {"source": str(moving_block(tmp_path / "clip.mp4"))}}) as service:
        for life, (number, cause) in enumerate([(signal.SIGKILL, "signal 9"), (signal.SIGSTOP, "stopped reporting")]):
            wait_for(lambda life=life: len(service.events("camera.online")) > life)
            os.kill(service.worker_pids[life], number)
            wait_for(lambda life=life: len(service.worker_pids) == life + 2)
            assert cause in service.events("system.fault")[life]["data"]["reason"]
            assert not is_running(service.worker_pids[life])
            wait_for(lambda life=life: len(service.events("camera.offline")) > life)
        wait_for(lambda: service.camera("a")["status"] == "online")


def test_a_worker_elsewhere_needs_the_token_and_a_name_of_its_own_and_outlasts_the_api(tmp_path):
    camera = {"source": str(moving_block(tmp_path / "clip.mp4")), "worker": "annex"}
    with Service(tmp_path, cameras={"a": camera}) as service:
        command = [*FALLWATCH, "worker", "--api", service.url, "--name", "annex", "--data-dir"]
        allowed = environment(FALLWATCH_TOKEN=service.token("worker"))

        def refusal(env):
            run = subprocess.run([*command, tmp_path / "other"], env=env, capture_output=True, text=True, timeout=120)
            assert run.returncode == 1
            (line,) = run.stderr.splitlines()
            return line

        assert "token is missing or wrong" in refusal(environment(FALLWATCH_TOKEN="wrong"))
        with running(*command, tmp_path / "annex", env=allowed) as worker:
            wait_for(lambda: service.camera("a")["status"] == "online")
            assert "another worker is running as annex" in refusal(allowed)

            started = service.metric("worker_start_time_seconds", worker="annex")
            service.stop()
            service.start()
            wait_for(lambda: service.camera("a")["status"] == "online")
            assert service.metric("worker_start_time_seconds", worker="annex") == started
            worker.terminate()
            assert worker.wait(DEADLINE_S) == 0
