"""`/workers` and `/errands`"""

import time
from http import HTTPStatus

from fastapi import APIRouter, Response
from sqlalchemy import Connection

from fallwatch.alarms.coverage import Sighting, is_name_taken
from fallwatch.alarms.room import Mode
from fallwatch.api.access import WORKERS
from fallwatch.api.site import TheSite
from fallwatch.errands import Answer
from fallwatch.errors import Conflict, NotFound
from fallwatch.events import utc_now
from fallwatch.heartbeat import Assignment, Heartbeat
from fallwatch.store import cameras, clock, models, workers
from fallwatch.values import REVEAL, Name, Privacy

MAX_HEARTBEAT_BYTES = 2**20

router = APIRouter(dependencies=[WORKERS])


@router.post("/workers/{name}/heartbeat", response_model=Assignment, max_body_size=MAX_HEARTBEAT_BYTES)
async def take_heartbeat(site: TheSite, name: Name, heartbeat: Heartbeat) -> Response:
    """The one answer that holds cameras' passwords, and only those of this worker's cameras."""
    site.heard_at_s[name] = time.monotonic()
    await site.database.write(_note, name, Sighting(heartbeat, utc_now()))
    assignment = await site.database.read(_assignment, name)
    assignment.errands = site.dispatch.take(name)
    return Response(assignment.model_dump_json(context=REVEAL), media_type="application/json")


@router.post("/errands/{errand_id}", status_code=HTTPStatus.NO_CONTENT, max_body_size=MAX_HEARTBEAT_BYTES)
async def take_answer(site: TheSite, errand_id: str, answer: Answer) -> None:
    if not site.dispatch.answer(errand_id, answer):
        raise NotFound("nobody waits for this errand")


def _note(connection: Connection, name: str, sighting: Sighting) -> None:
    if is_name_taken(sighting.heartbeat.identity, workers.sightings(connection, name).get(name), sighting.at):
        raise Conflict(f"another worker is running as {name}; choose a different --name")
    workers.note(connection, name, sighting)


def _assignment(connection: Connection, name: str) -> Assignment:
    """A camera that is off is not opened, and one that is snoozed for care buffers no footage."""
    now, unseen = clock.now(connection), {"privacy": Privacy.NONE}
    own = {
        camera.id: camera.config.model_copy(update=unseen) if camera.room.is_snoozed(now) else camera.config
        for camera in cameras.every(connection, name)
        if camera.room.mode is not Mode.OFF
    }
    return Assignment(model=models.active_id(connection, models.FALL_TASK), cameras=own)
