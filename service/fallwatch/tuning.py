"""What a site may tell the detector about one camera."""

from enum import StrEnum
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

Share = Annotated[float, Field(ge=0, le=1)]
# Corners as (x, y), in shares of the picture's width and height from its top left, so a zone outlives a change of size.
Polygon = Annotated[tuple[tuple[Share, Share], ...], Field(min_length=3, max_length=64)]
Zones = Annotated[tuple[Polygon, ...], Field(max_length=32)]


class Sensitivity(StrEnum):
    LOW = "low"
    NORMAL = "normal"
    HIGH = "high"


class Tuning(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    sensitivity: Sensitivity = Sensitivity.NORMAL
    down_after_s: float = Field(default=20, ge=1, le=3600)
    ignore: Zones = ()
    rest: Zones = ()
