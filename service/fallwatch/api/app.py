"""The routers put together, with the limits and error answers that hold for all."""

import logging
from collections.abc import Mapping
from http import HTTPStatus
from importlib.metadata import version
from typing import cast

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import ValidationError
from sqlalchemy.exc import SQLAlchemyError

from fallwatch.api import alarms, cameras, events, health, metrics, models, webhooks, workers
from fallwatch.api.access import Gate, Role
from fallwatch.api.site import Site
from fallwatch.classifiers.model import ModelError
from fallwatch.errors import explain
from fallwatch.store.database import cause_of

MAX_BODY_BYTES = 64 * 2**10

log = logging.getLogger(__name__)


def create_app(site: Site, tokens: Mapping[Role, str]) -> FastAPI:
    app = FastAPI(
        title="Fallwatch",
        version=version("fallwatch"),
        docs_url=None,  # these two pages load scripts from elsewhere
        redoc_url=None,
        max_body_size=MAX_BODY_BYTES,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        exception_handlers={RequestValidationError: _invalid, ModelError: _bad_model, SQLAlchemyError: _no_database},
    )
    app.state.site = site
    app.add_middleware(Gate, tokens=tokens)
    for resource in (alarms, cameras, events, health, metrics, models, webhooks, workers):
        app.include_router(resource.router)
    return app


async def _invalid(_request: Request, error: RequestValidationError) -> JSONResponse:
    # FastAPI's own answer repeats the input, secrets and all. Its error lists its faults as pydantic's does.
    return JSONResponse({"detail": explain(cast(ValidationError, error))}, HTTPStatus.UNPROCESSABLE_ENTITY)


async def _bad_model(_request: Request, error: ModelError) -> JSONResponse:
    return JSONResponse({"detail": str(error)}, HTTPStatus.UNPROCESSABLE_ENTITY)


async def _no_database(_request: Request, error: SQLAlchemyError) -> JSONResponse:
    log.error("the database failed: %s", cause_of(error))
    return JSONResponse({"detail": "the database failed; see the service's log"}, HTTPStatus.SERVICE_UNAVAILABLE)
