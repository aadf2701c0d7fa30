"""The forms that all routes share."""

from http import HTTPStatus
from typing import Annotated, Generic, TypeVar

from fastapi import HTTPException, Query
from pydantic import BaseModel

T = TypeVar("T")

Cursor = Annotated[int | None, Query(ge=0, lt=2**63)]
Limit = Annotated[int, Query(ge=1, le=1000)]


class Page(BaseModel, Generic[T]):
    items: list[T]
    next: int | None = None


def found(thing: T | None, kind: str) -> T:
    if thing is None:
        raise HTTPException(HTTPStatus.NOT_FOUND, f"no such {kind}")
    return thing
