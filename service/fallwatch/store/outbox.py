"""What each receiver has yet to be told. A delivery is marked sent only once the receiver has answered."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum

from sqlalchemy import Connection, func, insert, select, update

from fallwatch.events import Envelope
from fallwatch.store import webhooks
from fallwatch.store.tables import deliveries, events
from fallwatch.store.webhooks import Webhook


class DeliveryState(StrEnum):
    PENDING = "pending"
    SENT = "sent"
    ABANDONED = "abandoned"


@dataclass(frozen=True)
class Delivery:
    webhook: Webhook
    envelope: Envelope
    attempts: int


_PENDING = deliveries.c.state == DeliveryState.PENDING


def add(connection: Connection, envelope: Envelope, now: datetime) -> None:
    for webhook in webhooks.every(connection):
        if webhook.wants(envelope.type):
            connection.execute(
                insert(deliveries).values(
                    webhook_id=webhook.id,
                    cursor=envelope.cursor,
                    urgent=envelope.type.is_about_a_person,
                    state=DeliveryState.PENDING,
                    attempts=0,
                    due_at=now,
                )
            )


def next_due(connection: Connection, webhook_id: str, now: datetime, longest_wait: timedelta) -> Delivery | None:
    """Falls go ahead of faults, and a first attempt ahead of retries."""
    clock_was_set_back = deliveries.c.due_at > now + longest_wait
    query = (
        select(events, deliveries.c.attempts)
        .join_from(deliveries, events)
        .where(_PENDING, deliveries.c.webhook_id == webhook_id)
        .where((deliveries.c.attempts == 0) | (deliveries.c.due_at <= now) | clock_was_set_back)
        .order_by(deliveries.c.urgent.desc(), deliveries.c.attempted_at.nulls_first(), deliveries.c.cursor)
        .limit(1)
    )
    row = connection.execute(query).mappings().first()
    if row is None or (webhook := webhooks.find(connection, webhook_id)) is None:
        return None
    return Delivery(webhook, Envelope.model_validate(row), row["attempts"])


def mark_sent(connection: Connection, delivery: Delivery, now: datetime) -> None:
    _mark(connection, delivery, now, state=DeliveryState.SENT, error=None)


def mark_failed(connection: Connection, delivery: Delivery, now: datetime, error: str, wait: timedelta | None) -> None:
    """With no wait, it is not tried again."""
    if wait is None:
        _mark(connection, delivery, now, error=error, state=DeliveryState.ABANDONED)
    else:
        _mark(connection, delivery, now, error=error, due_at=now + wait)


def has_untried(connection: Connection) -> bool:
    return (
        connection.execute(select(deliveries).where(_PENDING, deliveries.c.attempts == 0).limit(1)).first() is not None
    )


def pending_counts(connection: Connection) -> dict[str, int]:
    """By webhook."""
    query = select(deliveries.c.webhook_id, func.count()).where(_PENDING).group_by(deliveries.c.webhook_id)
    return {webhook_id: count for webhook_id, count in connection.execute(query)}  # noqa: C416 - a result has keys()


def pending_error(connection: Connection, webhook_id: str) -> str | None:
    """Why the latest attempt at a waiting delivery failed."""
    query = select(deliveries.c.error).where(_PENDING, deliveries.c.webhook_id == webhook_id, deliveries.c.attempts > 0)
    error: str | None = connection.scalar(query.order_by(deliveries.c.attempted_at.desc()).limit(1))
    return error


def _mark(connection: Connection, delivery: Delivery, now: datetime, **values: object) -> None:
    connection.execute(
        update(deliveries)
        .where(deliveries.c.webhook_id == delivery.webhook.id, deliveries.c.cursor == delivery.envelope.cursor)
        .values(attempts=delivery.attempts + 1, attempted_at=now, **values)
    )
