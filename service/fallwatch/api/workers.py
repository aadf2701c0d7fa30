"""`/workers`"""

import time
from datetime import datetime
from http import HTTPStatus

from fastapi import APIRouter, HTTPException, Response
from sqlalchemy import Connection

from fallwatch.alarms.coverage import Sighting, is_name_taken
from fallwatch.api.access import WORKERS
from fallwatch.api.site import TheSite
from fallwatch.config import REVEAL, Name
from fallwatch.events import utc_now
from fallwatch.heartbeat import Assignment, Heartbeat
from fallwatch.store import models, workers

MAX_HEARTBEAT_BYTES = 2**20

router = APIRouter(prefix="/workers", dependencies=[WORKERS])


@router.post("/{name}/heartbeat", response_model=Assignment, max_body_size=MAX_HEARTBEAT_BYTES)
async def take_heartbeat(site: TheSite, name: Name, heartbeat: Heartbeat) -> Response:
    """The one answer that holds cameras' passwords, and only those of this worker's cameras."""
    site.heard_at_s[name] = time.monotonic()
    model_id = await site.database.write(_note, name, heartbeat, utc_now())
    own = [camera_id for camera_id, worker in site.config.camera_workers.items() if worker == name]
    assignment = Assignment(model=model_id, cameras={camera_id: site.config.cameras[camera_id] for camera_id in own})
    return Response(assignment.model_dump_json(context=REVEAL), media_type="application/json")


def _note(connection: Connection, name: str, heartbeat: Heartbeat, now: datetime) -> str | None:
    if is_name_taken(heartbeat.identity, workers.sightings(connection, name).get(name), now):
        raise HTTPException(HTTPStatus.CONFLICT, f"another worker is running as {name}; choose a different --name")
    workers.note(connection, name, Sighting(heartbeat, now))
    return models.active_id(connection, models.FALL_TASK)
