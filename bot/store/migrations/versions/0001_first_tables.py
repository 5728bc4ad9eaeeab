"""The first tables."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def required(kind: Any, *names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False) for name in names]


def padding() -> sa.Column[bytes]:
    # A 512-byte page holds at most 477 bytes of a row.
    zeros = sa.text("(zeroblob(477))") if op.get_bind().dialect.name == "sqlite" else None
    return sa.Column("padding", sa.LargeBinary, server_default=zeros)


def partial_index(name: str, table: str, columns: list[str], condition: str) -> None:
    op.create_index(
        name, table, columns, sqlite_where=sa.text(condition), postgresql_where=sa.text(condition)
    )


def upgrade() -> None:
    op.create_table(
        "discussions",
        *required(sa.Text, "id", "front", "server", "channel", "thread", "format", "status", "owner"),
        *required(sa.Double, "started_at", "active_at"),
        *required(sa.Integer, "last_seq", "delivered", "epoch", "drafts_version"),
        *required(sa.Boolean, "unfinished", "authored"),
        padding(),
        *required(sa.Text, "starter", "title", "drafts"),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("discussions_by_thread", "discussions", ["thread"])
    op.create_index("discussions_by_activity", "discussions", ["active_at"])
    op.create_index("discussions_by_server", "discussions", ["server", "active_at"])
    partial_index("discussions_running", "discussions", ["server"], "status = 'running'")
    partial_index(
        "discussions_waiting",
        "discussions",
        ["front"],
        "format = 'rounds' AND status IN ('resting', 'paused')",
    )
    partial_index("discussions_unfinished", "discussions", ["front"], "unfinished")
    partial_index("discussions_authored", "discussions", ["front", "active_at"], "authored")

    op.create_table(
        "events",
        *required(sa.Text, "discussion"),
        *required(sa.Integer, "seq"),
        *required(sa.Double, "at"),
        *required(sa.Integer, "version"),
        padding(),
        *required(sa.Text, "author", "body"),
        sa.PrimaryKeyConstraint("discussion", "seq"),
    )
    partial_index("events_authored", "events", ["discussion"], "author <> ''")

    op.create_table(
        "receipts",
        *required(sa.Text, "discussion"),
        *required(sa.Integer, "seq", "part"),
        *required(sa.Text, "message_id", "webhook_id"),
        sa.PrimaryKeyConstraint("discussion", "seq", "part"),
        sqlite_with_rowid=False,
    )

    op.create_table(
        "exchanges",
        *required(sa.Text, "id", "parent", "discussion"),
        *required(sa.Integer, "seq"),
        padding(),
        *required(sa.Text, "asked", "said"),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("exchanges_by_discussion", "exchanges", ["discussion"])

    op.create_table(
        "calls",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
        *required(sa.Text, "discussion", "server", "model", "purpose"),
        *required(sa.Double, "at"),
        *required(sa.BigInteger, "input_tokens", "output_tokens"),
        sa.Column("nanodollars", sa.BigInteger),
        *required(sa.Boolean, "estimated"),
    )
    op.create_index("calls_by_model", "calls", ["model", "at"])

    op.create_table(
        "tallies",
        *required(sa.Text, "scope", "period", "server"),
        *required(sa.Double, "last_at"),
        *required(sa.BigInteger, "calls", "input_tokens", "output_tokens", "nanodollars"),
        *required(sa.BigInteger, "unpriced_calls", "estimated_calls"),
        sa.PrimaryKeyConstraint("scope", "period", "server"),
        sqlite_with_rowid=False,
    )

    op.create_table(
        "schedules",
        *required(sa.Text, "server"),
        sa.Column("due_at", sa.Double),
        *required(sa.Double, "saved_at"),
        *required(sa.Text, "body"),
        sa.PrimaryKeyConstraint("server"),
    )
    op.create_table(
        "schedule_votes",
        *required(sa.Text, "server"),
        padding(),
        *required(sa.Integer, "choice"),
        *required(sa.Text, "member"),
    )
    op.create_index("schedule_votes_by_server", "schedule_votes", ["server"])

    op.create_table("memory", *required(sa.Text, "key", "value"), sa.PrimaryKeyConstraint("key"))
    op.create_table(
        "server_settings", *required(sa.Text, "server", "body"), sa.PrimaryKeyConstraint("server")
    )
