"""One page of a long list."""

from typing import Any, Generic, TypeVar

from pydantic import BaseModel, Field
from sqlalchemy import ColumnElement, Connection, Select

Item = TypeVar("Item")
Model = TypeVar("Model", bound=BaseModel)


class Page(BaseModel, Generic[Item]):
    items: list[Item]
    next: int | None = None


class Window(BaseModel, frozen=True):
    limit: int = Field(default=100, ge=1, le=1000)
    cursor: int | None = Field(default=None, ge=0, lt=2**63)  # the `next` of the page before


def page(
    connection: Connection,
    model: type[Model],
    query: Select[*tuple[Any, ...]],
    key: ColumnElement[int],
    window: Window,
    newest_first: bool = True,
) -> Page[Model]:
    if window.cursor is not None:
        query = query.where(key < window.cursor if newest_first else key > window.cursor)
    query = query.order_by(key.desc() if newest_first else key).limit(window.limit + 1)
    rows = connection.execute(query).mappings().all()
    items = [model.model_validate(row) for row in rows[: window.limit]]
    return Page(items=items, next=rows[window.limit - 1][key] if len(rows) > window.limit else None)
