"""Webhook subscriptions."""

from collections.abc import Sequence
from datetime import datetime

from pydantic import ConfigDict
from sqlalchemy import Connection, delete, insert, select, update

from fallwatch.config import REVEAL, WebhookConfig
from fallwatch.events import new_id
from fallwatch.store.tables import webhooks


class Webhook(WebhookConfig):
    model_config = ConfigDict(extra="ignore")

    id: str
    read_only: bool


def every(connection: Connection) -> list[Webhook]:
    rows = connection.execute(select(webhooks).order_by(webhooks.c.created_at, webhooks.c.id)).mappings()
    return [Webhook.model_validate(row) for row in rows]


def find(connection: Connection, webhook_id: str) -> Webhook | None:
    row = connection.execute(select(webhooks).where(webhooks.c.id == webhook_id)).mappings().first()
    return Webhook.model_validate(row) if row else None


def add(connection: Connection, config: WebhookConfig, now: datetime, read_only: bool = False) -> Webhook:
    values = _columns(config) | {"id": new_id(), "read_only": read_only, "created_at": now}
    connection.execute(insert(webhooks).values(values))
    return Webhook.model_validate(values)


def change(connection: Connection, webhook_id: str, config: WebhookConfig) -> None:
    connection.execute(update(webhooks).where(webhooks.c.id == webhook_id).values(_columns(config)))


def remove(connection: Connection, webhook_id: str) -> None:
    """Its deliveries go with it."""
    connection.execute(delete(webhooks).where(webhooks.c.id == webhook_id))


def declare(connection: Connection, declared: Sequence[WebhookConfig], now: datetime) -> None:
    """Makes the read-only webhooks those of the configuration. One whose URL is the same keeps its deliveries."""
    earlier = {webhook.url: webhook for webhook in every(connection) if webhook.read_only}
    for config in declared:
        if kept := earlier.pop(config.url, None):
            change(connection, kept.id, config)
        else:
            add(connection, config, now, read_only=True)
    for webhook in earlier.values():
        remove(connection, webhook.id)


def _columns(config: WebhookConfig) -> dict[str, object]:
    return config.model_dump(mode="json", include=set(WebhookConfig.model_fields), context=REVEAL)
