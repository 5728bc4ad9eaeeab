"""A channel's readings, and its quizzes."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def required(kind: Any, *names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False) for name in names]


def padding() -> sa.Column[bytes]:
    # A 512-byte page holds at most 477 bytes of a row.
    zeros = sa.text("(zeroblob(477))") if op.get_bind().dialect.name == "sqlite" else None
    return sa.Column("padding", sa.LargeBinary, server_default=zeros)


def upgrade() -> None:
    op.create_table(
        "readings",
        *required(sa.Text, "id", "course"),
        *required(sa.Integer, "number"),
        *required(sa.Double, "used_at"),
        padding(),
        *required(sa.Text, "adder", "owner", "body"),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("readings_by_course", "readings", ["course"])
    op.create_table(
        "reading_parts",
        *required(sa.Text, "reading"),
        *required(sa.Integer, "part", "page"),
        padding(),
        *required(sa.Text, "text"),
        sa.PrimaryKeyConstraint("reading", "part"),
    )
    op.create_table(
        "reading_terms",
        *required(sa.Text, "reading"),
        *required(sa.Integer, "bucket"),
        padding(),
        *required(sa.LargeBinary, "postings"),
        sa.PrimaryKeyConstraint("reading", "bucket"),
    )
    op.create_table(
        "quiz_questions",
        *required(sa.Text, "id", "course", "reading", "discussion"),
        padding(),
        *required(sa.Text, "body"),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("quiz_questions_by_course", "quiz_questions", ["course"])
    op.create_index("quiz_questions_by_discussion", "quiz_questions", ["discussion"])
    op.create_table(
        "quiz_progress",
        *required(sa.Text, "course"),
        *required(sa.Double, "used_at"),
        padding(),
        *required(sa.Text, "member", "body"),
    )
    op.create_index("quiz_progress_by_course", "quiz_progress", ["course"])
