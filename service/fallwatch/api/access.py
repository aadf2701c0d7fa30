"""Who is calling, and what they may do. A path is closed unless it is listed here."""

from collections.abc import Mapping
from enum import StrEnum
from hmac import compare_digest
from http import HTTPStatus

from fastapi import HTTPException, params
from fastapi.requests import HTTPConnection
from fastapi.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

OPEN_PATHS = frozenset({"/healthz", "/readyz"})


class Role(StrEnum):
    ADMINISTRATOR = "administrator"
    WORKER = "worker"


class Gate:
    """Middleware, since FastAPI reads a whole body before it runs a dependency."""

    def __init__(self, app: ASGIApp, tokens: Mapping[Role, str]) -> None:
        self._app = app
        self._tokens = tokens

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self._app
        if scope["path"] not in OPEN_PATHS:
            scope["auth"] = self._role(HTTPConnection(scope).headers.get("authorization", ""))
            if scope["auth"] is None:
                refusal = {"detail": "the token is missing or wrong; send the header Authorization: Bearer TOKEN"}
                app = JSONResponse(refusal, HTTPStatus.UNAUTHORIZED, {"WWW-Authenticate": "Bearer"})
        await app(scope, receive, send)

    def _role(self, authorization: str) -> Role | None:
        scheme, _, given = authorization.partition(" ")
        for role, token in self._tokens.items():
            if scheme.lower() == "bearer" and compare_digest(given.strip().encode(), token.encode()):
                return role
        return None


def only(*roles: Role) -> params.Depends:
    async def check(connection: HTTPConnection) -> None:
        if connection.auth not in roles:
            raise HTTPException(HTTPStatus.FORBIDDEN, f"this needs the {' or '.join(roles)} token")

    return params.Depends(check)


ADMINISTRATORS = only(Role.ADMINISTRATOR)
WORKERS = only(Role.WORKER)
ADMINISTRATORS_AND_WORKERS = only(Role.ADMINISTRATOR, Role.WORKER)
