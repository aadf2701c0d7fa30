"""`/webhooks`"""

import base64
import secrets
from http import HTTPStatus

from fastapi import APIRouter, HTTPException
from pydantic import BaseModel, Field, SecretStr
from sqlalchemy import Connection

from fallwatch.api.access import ADMINISTRATORS
from fallwatch.api.answers import Page, found
from fallwatch.api.site import TheSite
from fallwatch.config import EventTypes, SigningSecret, Strict, WebhookConfig, WebhookUrl
from fallwatch.events import Envelope, EventType, new_id, utc_now
from fallwatch.notify.webhook import post
from fallwatch.store import outbox, webhooks
from fallwatch.store.webhooks import Webhook

router = APIRouter(prefix="/webhooks", dependencies=[ADMINISTRATORS])


def _new_secret() -> SecretStr:
    return SecretStr("whsec_" + base64.b64encode(secrets.token_bytes(32)).decode())


class NewWebhook(WebhookConfig):
    secret: SigningSecret = Field(default_factory=_new_secret)


class WebhookChange(Strict):
    url: WebhookUrl | None = None
    secret: SigningSecret | None = None
    events: EventTypes | None = None


class WebhookView(BaseModel):
    id: str
    url: str  # without its login and path
    events: EventTypes | None
    read_only: bool
    pending: int
    error: str | None


class AddedWebhook(WebhookView):
    secret: str | None  # only one that was made here, and only this once


class Trial(BaseModel):
    delivered: bool
    error: str | None


@router.get("")
def list_webhooks(site: TheSite) -> Page[WebhookView]:
    with site.database.reading() as connection:
        return Page(items=[_view(connection, webhook) for webhook in webhooks.every(connection)])


@router.post("", status_code=HTTPStatus.CREATED)
def add_webhook(site: TheSite, new: NewWebhook) -> AddedWebhook:
    with site.database.writing() as connection:
        view = _view(connection, webhooks.add(connection, new, utc_now()))
    made = None if "secret" in new.model_fields_set else new.secret.get_secret_value()
    return AddedWebhook(**view.model_dump(), secret=made)


@router.get("/{webhook_id}")
def get_webhook(site: TheSite, webhook_id: str) -> WebhookView:
    with site.database.reading() as connection:
        return _view(connection, found(webhooks.find(connection, webhook_id), "webhook"))


@router.patch("/{webhook_id}")
def change_webhook(site: TheSite, webhook_id: str, change: WebhookChange) -> WebhookView:
    """Deliveries that are waiting go to the new URL."""
    with site.database.writing() as connection:
        old = _changeable(connection, webhook_id)
        events = change.events if "events" in change.model_fields_set else old.events
        new = old.model_copy(
            update={"url": change.url or old.url, "secret": change.secret or old.secret, "events": events}
        )
        webhooks.change(connection, webhook_id, new)
        return _view(connection, new)


@router.delete("/{webhook_id}", status_code=HTTPStatus.NO_CONTENT)
def remove_webhook(site: TheSite, webhook_id: str) -> None:
    with site.database.writing() as connection:
        webhooks.remove(connection, _changeable(connection, webhook_id).id)


@router.post("/{webhook_id}/test")
async def try_webhook(site: TheSite, webhook_id: str) -> Trial:
    """One attempt, to this receiver alone. The event is not kept."""
    webhook = found(await site.database.read(webhooks.find, webhook_id), "webhook")
    envelope = Envelope(
        id=new_id(), cursor=site.feed.head, type=EventType.WEBHOOK_TEST, timestamp=utc_now(), data={"test": True}
    )
    failure = await post(site.client, webhook, envelope)
    return Trial(delivered=failure is None, error=failure.reason if failure else None)


def _changeable(connection: Connection, webhook_id: str) -> Webhook:
    webhook = found(webhooks.find(connection, webhook_id), "webhook")
    if webhook.read_only:
        raise HTTPException(HTTPStatus.CONFLICT, "this webhook is declared in the configuration file; change it there")
    return webhook


def _view(connection: Connection, webhook: Webhook) -> WebhookView:
    return WebhookView(
        id=webhook.id,
        url=webhook.origin,
        events=webhook.events,
        read_only=webhook.read_only,
        pending=outbox.pending_counts(connection).get(webhook.id, 0),
        error=outbox.pending_error(connection, webhook.id),
    )
