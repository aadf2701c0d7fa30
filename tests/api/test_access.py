import re
import stat

import pytest
from websockets.exceptions import InvalidStatus

from tests.support.service import bearer

HEARTBEAT = {"identity": "x", "started_at_s": 0, "cpu_s": 0, "spooled_events": 0, "model": None, "cameras": {}}


def routes_not_answering(service, status, headers):
    paths, client = service.api.get("/openapi.json").json()["paths"], service.client(headers)
    assert len(paths) > 10
    return {
        f"{method.upper()} {path}"
        for path, methods in paths.items()
        for method in methods
        if client.request(method, re.sub(r"{\w+}", "x", path)).status_code != status
    }


@pytest.mark.parametrize("headers", [{}, bearer("wrong"), {"Authorization": b"Bearer \xe9"}])
def test_only_the_health_checks_are_open(service, headers):
    assert routes_not_answering(service, 401, headers) == {"GET /healthz", "GET /readyz"}


def test_a_workers_token_opens_only_what_a_worker_needs(service):
    assert routes_not_answering(service, 403, bearer(service.token("worker"))) == {
        "GET /healthz",
        "GET /readyz",
        "POST /events",
        "POST /workers/{name}/heartbeat",
        "GET /models/{model_id}/file",
    }


def test_the_websocket_is_for_administrators(service):
    for token, status in (("wrong", 401), (service.token("worker"), 403)):
        with pytest.raises(InvalidStatus) as refusal:
            service.socket(token=token)
        assert refusal.value.response.status_code == status


def test_a_cameras_password_goes_only_to_its_own_worker(service):
    worker = service.client(bearer(service.token("worker")))
    assert service.camera("annex-1")["source"] == "rtsp://127.0.0.1"
    assert service.camera("annex-1")["status"] == "offline"
    assert "hunter2" not in service.api.get("/cameras").text
    assert service.api.post("/workers/annex/heartbeat", json=HEARTBEAT).status_code == 403
    assert worker.post("/workers/other/heartbeat", json=HEARTBEAT).json()["cameras"] == {}
    assert worker.post("/workers/annex/heartbeat", json=HEARTBEAT).json()["cameras"]["annex-1"]["password"] == "hunter2"


@pytest.mark.parametrize("name", ["admin-token", "worker-token", "fallwatch.db"])
def test_files_with_secrets_are_private(service, name):
    assert stat.S_IMODE((service.folder / "data" / name).stat().st_mode) == 0o600
