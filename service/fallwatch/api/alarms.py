"""`/alarms`"""

from fastapi import APIRouter

from fallwatch.alarms.alarm import Alarm
from fallwatch.api.access import ADMINISTRATORS
from fallwatch.api.answers import Cursor, Limit, Page, found
from fallwatch.api.site import TheSite
from fallwatch.store import alarms

router = APIRouter(prefix="/alarms", dependencies=[ADMINISTRATORS])


@router.get("")
async def list_alarms(
    site: TheSite, limit: Limit = 100, cursor: Cursor = None, camera: str | None = None
) -> Page[Alarm]:
    """Newest first."""
    items, following = await site.database.read(alarms.newest, limit, cursor, camera)
    return Page(items=items, next=following)


@router.get("/{alarm_id}")
async def get_alarm(site: TheSite, alarm_id: str) -> Alarm:
    return found(await site.database.read(alarms.find, alarm_id), "alarm")
