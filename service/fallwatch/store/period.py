"""A stretch of time to look in."""

from typing import Any, Self

from pydantic import BaseModel, model_validator
from sqlalchemy import ColumnElement

from fallwatch.events import Timestamp
from fallwatch.store.paging import Window


class Period(BaseModel, frozen=True):
    since: Timestamp | None = None
    until: Timestamp | None = None  # not included

    def holds(self, moment: ColumnElement[Any]) -> list[ColumnElement[bool]]:
        return [*([moment >= self.since] if self.since else []), *([moment < self.until] if self.until else [])]

    @property
    def exact(self) -> dict[str, Any]:
        """The keys that a filter adds, each of which must match its column."""
        return self.model_dump(exclude={*Period.model_fields, *Window.model_fields}, exclude_none=True)

    @model_validator(mode="after")
    def _runs_forward(self) -> Self:
        if self.since and self.until and self.since > self.until:
            raise ValueError("since must not be after until")
        return self
