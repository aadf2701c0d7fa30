"""The tables as they are today. A change here needs a migration."""

from datetime import UTC, datetime

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    DateTime,
    Dialect,
    Float,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    TypeDecorator,
)


class Moment(TypeDecorator[datetime]):
    """Stored as UTC and always read back aware, as SQLite keeps no time zone."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


# SQLite can alter a constraint only if it has a name.
metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_name)s",
    }
)

# One row. Its lock makes cursors follow commit order, which a sequence would not.
log_head = Table("log_head", metadata, Column("cursor", BigInteger, nullable=False))

events = Table(
    "events",
    metadata,
    Column("cursor", BigInteger, primary_key=True, autoincrement=False),
    Column("id", Text, nullable=False, unique=True),
    Column("type", Text, nullable=False),
    Column("timestamp", Moment, nullable=False),
    Column("received_at", Moment, nullable=False),
    Column("data", JSON, nullable=False),
)

alarms = Table(
    "alarms",
    metadata,
    Column("id", Text, primary_key=True),
    Column("cursor", BigInteger, ForeignKey("events.cursor"), nullable=False, unique=True),
    Column("type", Text, nullable=False),
    Column("camera", Text, nullable=False),
    Column("state", Text, nullable=False),
    Column("raised_at", Moment, nullable=False),
    Column("test", Boolean, nullable=False),
    Index("ix_alarms_camera", "camera", "type"),
)

webhooks = Table(
    "webhooks",
    metadata,
    Column("id", Text, primary_key=True),
    Column("url", Text, nullable=False),
    Column("secret", Text, nullable=False),
    Column("events", JSON(none_as_null=True)),
    Column("read_only", Boolean, nullable=False),
    Column("created_at", Moment, nullable=False),
)

deliveries = Table(
    "deliveries",
    metadata,
    Column("webhook_id", Text, ForeignKey("webhooks.id", ondelete="CASCADE"), primary_key=True),
    Column("cursor", BigInteger, ForeignKey("events.cursor"), primary_key=True),
    Column("urgent", Boolean, nullable=False),
    Column("state", Text, nullable=False),
    Column("attempts", Integer, nullable=False),
    Column("due_at", Moment, nullable=False),
    Column("attempted_at", Moment),
    Column("error", Text),
    Index("ix_deliveries_state", "state", "webhook_id"),
)

models = Table(
    "models",
    metadata,
    Column("id", Text, primary_key=True),
    Column("name", Text, nullable=False),
    Column("task", Text, nullable=False),
    Column("method", Text, nullable=False),
    Column("threshold", Float, nullable=False),
    Column("added_at", Moment, nullable=False),
    Column("file", LargeBinary, nullable=False),
)

active_models = Table(
    "active_models",
    metadata,
    Column("task", Text, primary_key=True),
    Column("model_id", Text, ForeignKey("models.id"), nullable=False),
)

workers = Table(
    "workers",
    metadata,
    Column("name", Text, primary_key=True),
    Column("seen_at", Moment, nullable=False),
    Column("heartbeat", JSON, nullable=False),
)

# What subscribers were last told of each camera.
camera_statuses = Table(
    "camera_statuses",
    metadata,
    Column("camera", Text, primary_key=True),
    Column("status", Text, nullable=False),
)
