import json
import signal

import cv2
import numpy as np

from tests.support.footage import played
from tests.support.receiver import Receiver
from tests.support.rtsp import free_port
from tests.support.service import Service
from tests.support.waiting import DEADLINE_S, wait_for


def colours(jpeg):
    return len(np.unique(cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR).reshape(-1, 3) // 32, axis=0))


def test_an_installer_sets_up_a_ward_with_no_file_and_a_nurse_answers_its_first_fall_across_a_power_cut(tmp_path):
    with Service(tmp_path) as service, Receiver() as on_call:
        assert service.client().get("/login").json() == {"first_start": True}
        installer, nurse = service.new_user("Ida", "administrator"), service.new_user("Ann")
        assert service.client().get("/login").json() == {"first_start": False}
        assert installer.delete(f"/users/{service.items('/users')[1]['id']}").status_code == 409

        wait_for(lambda: service.api.get("/readyz").is_success)
        dead = installer.post("/cameras/test", json={"source": f"rtsp://127.0.0.1:{free_port()}/x", "password": "w0rd"})
        assert "refused" in dead.json()["error"]
        assert "w0rd" not in dead.text
        room = {"name": "Demo room", "source": "demo://", "ward": "Demo"}
        assert installer.post("/cameras/test", json=room).json()["picture"] == {
            "width": 640,
            "height": 480,
            "rate_hz": 15,
        }
        installer.post("/cameras", json=room).raise_for_status()
        wait_for(lambda: service.camera("demo-room")["status"] == "online")
        with service.socket(path="/cameras/demo-room/walk") as walk:
            (region, *_) = wait_for(lambda: json.loads(walk.recv(DEADLINE_S))["regions"])
        assert 0 <= region["box"][0] < region["box"][2] <= 1
        own, full = (
            installer.post("/cameras/demo-room/still", json=body).content for body in ({}, {"privacy": "full"})
        )
        assert colours(own) < colours(full)
        stills = service.items("/audit", action="camera.still_taken")
        assert [entry["detail"]["above_its_level"] for entry in stills] == [True, False]

        path = f"/alarms/{wait_for(lambda: nurse.get('/board').json()['alarms'])[0]['id']}"
        wait_for(lambda: len(nurse.get(path).json()["evidence"]) == 2)
        times_s, pictures = played(nurse.get(f"{path}/evidence/clip").content)
        assert times_s[-1] > 3
        assert any((picture[60:] > 150).sum() > 2000 for picture in pictures)
        assert {kept["privacy"] for kept in nurse.get(path).json()["evidence"]} == {"silhouette"}

        steps = [{"after_s": 5, "channels": [service.post("/channels", **on_call.config, escalation_only=True)["id"]]}]
        installer.put("/wards/Demo/escalation", json={"steps": steps}).raise_for_status()
        drill = nurse.post("/wards/Demo/drill").json()
        service.stop(signal.SIGKILL)
        on_call.requests.clear()
        service.start()
        assert wait_for(lambda: on_call.events("alarm.escalated"))[0]["data"]["alarm_id"] == drill["id"]
        assert nurse.post(f"{path}/acknowledge").json()["acknowledged_by"] == "Ann"
        gap = wait_for(lambda: [gap for gap in nurse.get("/board").json()["gaps"] if gap["ended_at"]])[-1]
        assert (gap["camera"], gap["reason"]) == ("demo-room", "stopped")
        nurse.post(f"/gaps/{gap['id']}/dismiss").raise_for_status()
        assert gap not in nurse.get("/board").json()["gaps"]
        assert "Traceback" not in service.log
