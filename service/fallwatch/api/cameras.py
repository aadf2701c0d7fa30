"""`/cameras`"""

from fastapi import APIRouter

from fallwatch.address import Layout
from fallwatch.alarms.coverage import camera_health
from fallwatch.api.access import ADMINISTRATORS
from fallwatch.api.answers import Page, found
from fallwatch.api.site import Site, TheSite
from fallwatch.events import utc_now
from fallwatch.heartbeat import CameraStatus
from fallwatch.store import workers
from fallwatch.tuning import Tuning

router = APIRouter(prefix="/cameras", dependencies=[ADMINISTRATORS])


class CameraView(Tuning):
    id: str
    name: str
    source: str  # without its login and path
    layout: Layout
    worker: str
    status: CameraStatus
    reason: str | None


@router.get("")
async def list_cameras(site: TheSite) -> Page[CameraView]:
    return Page(items=list((await _views(site)).values()))


@router.get("/{camera_id}")
async def get_camera(site: TheSite, camera_id: str) -> CameraView:
    return found((await _views(site)).get(camera_id), "camera")


async def _views(site: Site) -> dict[str, CameraView]:
    sightings, views = await site.database.read(workers.sightings), {}
    for camera_id, worker in site.config.camera_workers.items():
        camera = site.config.cameras[camera_id]
        views[camera_id] = CameraView(
            id=camera_id,
            name=camera.title(camera_id),
            source=str(camera.address),
            worker=worker,
            **camera.model_dump(include={"layout", *Tuning.model_fields}),
            **camera_health(camera_id, worker, sightings.get(worker), utc_now()).model_dump(),
        )
    return views
