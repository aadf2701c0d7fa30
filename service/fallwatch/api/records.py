"""`/exports`, and a room's data: to take away, or to erase."""

from collections.abc import Callable, Iterator
from typing import Annotated

from fastapi import APIRouter, Query
from fastapi.responses import StreamingResponse
from pydantic import BaseModel
from sqlalchemy import Connection

from fallwatch.alarms.alarm import AlarmState
from fallwatch.api.access import ADMINISTRATORS, STAFF, Desk, TheDesk
from fallwatch.care import exports
from fallwatch.events import Timestamp
from fallwatch.store import erasure
from fallwatch.store.alarms import AlarmFilter
from fallwatch.store.period import Period
from fallwatch.values import Name

router = APIRouter()


class ErasedPeriod(Period, frozen=True, extra="forbid"):
    """Both ends must be given, so that no slip erases everything."""

    since: Timestamp
    until: Timestamp


class Erased(BaseModel):
    alarms: int
    other_events: int
    gaps: int
    unresolved_alarms_kept: int


@router.get("/exports/alarms.csv", dependencies=[STAFF], response_class=StreamingResponse)
async def export_alarms(desk: TheDesk, wanted: Annotated[AlarmFilter, Query()]) -> StreamingResponse:
    await desk.audit("alarms.exported", "alarms.csv", **wanted.model_dump(mode="json", exclude_none=True))
    return _download("alarms.csv", "text/csv", exports.alarms_csv(desk.site.database, wanted))


@router.get("/exports/training.jsonl", dependencies=[ADMINISTRATORS], response_class=StreamingResponse)
async def export_training_data(desk: TheDesk) -> StreamingResponse:
    """The feature vectors of resolved alarms, without tests, simulations and drills."""
    await desk.audit("alarms.exported", "training.jsonl")
    lines = exports.examples_jsonl(desk.site.database, AlarmFilter(state=AlarmState.RESOLVED, test=False))
    return _download("training.jsonl", "application/jsonl", lines)


@router.get("/cameras/{camera_id}/export", dependencies=[ADMINISTRATORS], response_class=StreamingResponse)
async def export_room(desk: TheDesk, camera_id: Name, period: Annotated[Period, Query()]) -> StreamingResponse:
    """Also for a camera that has been removed."""
    await desk.audit("camera.exported", camera_id, **period.model_dump(mode="json"))
    return _download(f"{camera_id}.zip", "application/zip", exports.room_zip(desk.site.database, camera_id, period))


@router.post("/cameras/{camera_id}/erase", dependencies=[ADMINISTRATORS])
def erase_room(desk: TheDesk, camera_id: Name, period: ErasedPeriod) -> Erased:
    """Also for a camera that has been removed."""
    with desk.changing() as change:
        change.audit("camera.erased", camera_id, **period.model_dump(mode="json"))
        gaps = erasure.erase_gaps(change.connection, camera_id, period)
    alarms = _bit_by_bit(desk, lambda connection: erasure.erase_some_alarms(connection, camera_id, period))
    events = _bit_by_bit(desk, lambda connection: erasure.erase_some_events(connection, camera_id, period))
    desk.site.database.scrub()
    with desk.site.database.reading() as connection:
        kept = erasure.alarms_left(connection, camera_id, period)
    return Erased(alarms=alarms, other_events=events, gaps=gaps, unresolved_alarms_kept=kept)


def _bit_by_bit(desk: Desk, erase_some: Callable[[Connection], int]) -> int:
    def erase() -> int:
        with desk.changing() as change:
            return erase_some(change.connection)

    return sum(iter(erase, 0))


def _download(name: str, media_type: str, chunks: Iterator[bytes]) -> StreamingResponse:
    return StreamingResponse(
        chunks, media_type=media_type, headers={"Content-Disposition": f'attachment; filename="{name}"'}
    )
