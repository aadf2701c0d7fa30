"""`/models`"""

from http import HTTPStatus

from fastapi import APIRouter, Response, UploadFile
from fastapi.concurrency import run_in_threadpool

from fallwatch.api.access import ADMINISTRATORS, ADMINISTRATORS_AND_WORKERS
from fallwatch.api.answers import Page, found
from fallwatch.api.site import Site, TheSite
from fallwatch.classifiers.model import MAX_FILE_BYTES, Model
from fallwatch.events import utc_now
from fallwatch.store import models
from fallwatch.store.models import StoredModel

_FORM_BYTES = 2**20  # room for the form around the file

router = APIRouter(prefix="/models")


@router.get("", dependencies=[ADMINISTRATORS])
async def list_models(site: TheSite) -> Page[StoredModel]:
    return Page(items=await site.database.read(models.every))


@router.post(
    "", dependencies=[ADMINISTRATORS], status_code=HTTPStatus.CREATED, max_body_size=MAX_FILE_BYTES + _FORM_BYTES
)
async def upload_model(site: TheSite, file: UploadFile) -> StoredModel:
    """Checks it, keeps it, and has every worker swap it in."""
    return await _activate(site, await file.read())


@router.post("/{model_id}/activate", dependencies=[ADMINISTRATORS])
async def activate_model(site: TheSite, model_id: str) -> StoredModel:
    """Checks it again, since another release may have stored it."""
    return await _activate(site, found(await site.database.read(models.file_of, model_id), "model"))


@router.get("/{model_id}/file", dependencies=[ADMINISTRATORS_AND_WORKERS])
async def download_model(site: TheSite, model_id: str) -> Response:
    file = found(await site.database.read(models.file_of, model_id), "model")
    return Response(file, media_type="application/octet-stream")


async def _activate(site: Site, file: bytes) -> StoredModel:
    model = await run_in_threadpool(Model.from_bytes, file)
    stored = await site.database.write(models.activate, model, file, utc_now())
    site.feed.written.ring()
    return stored
