"""The event log, alarms, the outbox, models and workers."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    log_head = op.create_table("log_head", sa.Column("cursor", sa.BigInteger, nullable=False))
    op.bulk_insert(log_head, [{"cursor": 0}])
    op.create_table(
        "events",
        sa.Column("cursor", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("id", sa.Text, nullable=False, unique=True),
        sa.Column("type", sa.Text, nullable=False),
        sa.Column("timestamp", sa.DateTime, nullable=False),
        sa.Column("received_at", sa.DateTime, nullable=False),
        sa.Column("data", sa.JSON, nullable=False),
    )
    op.create_table(
        "alarms",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("cursor", sa.BigInteger, sa.ForeignKey("events.cursor"), nullable=False, unique=True),
        sa.Column("type", sa.Text, nullable=False),
        sa.Column("camera", sa.Text, nullable=False),
        sa.Column("state", sa.Text, nullable=False),
        sa.Column("raised_at", sa.DateTime, nullable=False),
        sa.Column("test", sa.Boolean, nullable=False),
    )
    op.create_index("ix_alarms_camera", "alarms", ["camera", "type"])
    op.create_table(
        "webhooks",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("url", sa.Text, nullable=False),
        sa.Column("secret", sa.Text, nullable=False),
        sa.Column("events", sa.JSON),
        sa.Column("read_only", sa.Boolean, nullable=False),
        sa.Column("created_at", sa.DateTime, nullable=False),
    )
    op.create_table(
        "deliveries",
        sa.Column("webhook_id", sa.Text, sa.ForeignKey("webhooks.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("cursor", sa.BigInteger, sa.ForeignKey("events.cursor"), primary_key=True),
        sa.Column("urgent", sa.Boolean, nullable=False),
        sa.Column("state", sa.Text, nullable=False),
        sa.Column("attempts", sa.Integer, nullable=False),
        sa.Column("due_at", sa.DateTime, nullable=False),
        sa.Column("attempted_at", sa.DateTime),
        sa.Column("error", sa.Text),
    )
    op.create_index("ix_deliveries_state", "deliveries", ["state", "webhook_id"])
    op.create_table(
        "models",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("task", sa.Text, nullable=False),
        sa.Column("method", sa.Text, nullable=False),
        sa.Column("threshold", sa.Float, nullable=False),
        sa.Column("added_at", sa.DateTime, nullable=False),
        sa.Column("file", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "active_models",
        sa.Column("task", sa.Text, primary_key=True),
        sa.Column("model_id", sa.Text, sa.ForeignKey("models.id"), nullable=False),
    )
    op.create_table(
        "workers",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("seen_at", sa.DateTime, nullable=False),
        sa.Column("heartbeat", sa.JSON, nullable=False),
    )
    op.create_table(
        "camera_statuses",
        sa.Column("camera", sa.Text, primary_key=True),
        sa.Column("status", sa.Text, nullable=False),
    )
