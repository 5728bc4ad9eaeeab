"""The tables. A change here needs a migration."""

import re
from typing import Any

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Dialect,
    Double,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    TypeDecorator,
    text,
)

_SURROGATE = re.compile("[\ud800-\udfff]")
_ESCAPE = "\ufdd0"  # A code point that Unicode sets aside for a program's internal use.


class AnyText(TypeDecorator[str]):
    """Escapes NUL, which PostgreSQL refuses, and replaces lone surrogates, which UTF-8 cannot hold."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        if value is None or (value.isascii() and "\0" not in value):
            return value
        return _SURROGATE.sub("\ufffd", value).replace(_ESCAPE, _ESCAPE + "1").replace("\0", _ESCAPE + "0")

    def process_result_value(self, value: str | None, dialect: Dialect) -> str | None:
        return value and value.replace(_ESCAPE + "0", "\0").replace(_ESCAPE + "1", _ESCAPE)


# Spelled out, since a query uses a partial index only if it repeats the condition without parameters.
IS_RUNNING = text("status = 'running'")
IS_WAITING_DEBATE = text("format = 'rounds' AND status IN ('resting', 'paused')")
IS_UNFINISHED = text("unfinished")
IS_AUTHORED = text("authored")
HAS_AUTHOR = text("author <> ''")


def _required(kind: Any, *names: str) -> list[Column[Any]]:
    return [Column(name, kind, nullable=False) for name in names]


def _padding() -> Column[bytes]:
    """A column of zeros. Whatever must be erasable goes after it, and into no index.

    When SQLite rebalances a tree it leaves stray copies of rows, which `secure_delete` never reaches.
    It moves only a row's first bytes, though, at most a page of them. The column's default fills those
    with zeros, so the rest lies on overflow pages, which stay put and are wiped when freed.
    """
    return Column("padding", LargeBinary)


VERSION_TABLE = "moothall_version"
metadata = MetaData()

discussions = Table(
    "discussions",
    metadata,
    Column("id", AnyText, primary_key=True),
    *_required(AnyText, "front", "server", "channel", "thread", "format", "status", "owner"),
    *_required(Double, "started_at", "active_at"),
    *_required(Integer, "last_seq", "delivered", "epoch", "drafts_version"),
    *_required(Boolean, "unfinished", "authored"),
    _padding(),
    *_required(AnyText, "starter", "title", "drafts"),
    Index("discussions_by_thread", "thread"),
    Index("discussions_by_activity", "active_at"),
    Index("discussions_by_server", "server", "active_at"),
    Index("discussions_running", "server", sqlite_where=IS_RUNNING, postgresql_where=IS_RUNNING),
    Index("discussions_waiting", "front", sqlite_where=IS_WAITING_DEBATE, postgresql_where=IS_WAITING_DEBATE),
    Index("discussions_unfinished", "front", sqlite_where=IS_UNFINISHED, postgresql_where=IS_UNFINISHED),
    Index(
        "discussions_authored", "front", "active_at", sqlite_where=IS_AUTHORED, postgresql_where=IS_AUTHORED
    ),
)

events = Table(
    "events",
    metadata,
    Column("discussion", AnyText, primary_key=True),
    Column("seq", Integer, primary_key=True),
    *_required(Double, "at"),
    *_required(Integer, "version"),
    _padding(),
    *_required(AnyText, "author", "body"),
    Index("events_authored", "discussion", sqlite_where=HAS_AUTHOR, postgresql_where=HAS_AUTHOR),
)

receipts = Table(
    "receipts",
    metadata,
    Column("discussion", AnyText, primary_key=True),
    Column("seq", Integer, primary_key=True),
    Column("part", Integer, primary_key=True),
    *_required(AnyText, "message_id", "webhook_id"),
    sqlite_with_rowid=False,
)

exchanges = Table(
    "exchanges",
    metadata,
    Column("id", AnyText, primary_key=True),
    *_required(AnyText, "parent", "discussion"),
    *_required(Integer, "seq"),
    _padding(),
    *_required(AnyText, "asked", "said"),
    Index("exchanges_by_discussion", "discussion"),
)

# Money is whole billionths of a dollar, so that a tally stays exact however often it is corrected.
calls = Table(
    "calls",
    metadata,
    Column("id", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
    *_required(AnyText, "discussion", "server", "model", "purpose"),
    *_required(Double, "at"),
    *_required(BigInteger, "input_tokens", "output_tokens"),
    Column("nanodollars", BigInteger),
    *_required(Boolean, "estimated"),
    Index("calls_by_model", "model", "at"),
)

AMOUNTS = ("calls", "input_tokens", "output_tokens", "nanodollars", "unpriced_calls", "estimated_calls")

# Sums of `calls`. In the scope "overall" or "server" the period is a day; in "discussion", a root ID.
# "member" and "refused" count one member's calls and refusals today, with a digest in place of the server.
tallies = Table(
    "tallies",
    metadata,
    Column("scope", AnyText, primary_key=True),
    Column("period", AnyText, primary_key=True),
    Column("server", AnyText, primary_key=True),
    *_required(Double, "last_at"),
    *_required(BigInteger, *AMOUNTS),
    sqlite_with_rowid=False,
)

schedules = Table(
    "schedules",
    metadata,
    Column("server", AnyText, primary_key=True),
    Column("due_at", Double),
    *_required(Double, "saved_at"),
    *_required(AnyText, "body"),
)

schedule_votes = Table(
    "schedule_votes",
    metadata,
    *_required(AnyText, "server"),
    _padding(),
    *_required(Integer, "choice"),
    *_required(AnyText, "member"),
    Index("schedule_votes_by_server", "server"),
)

# A course is a channel's readings. Its key is "server:channel", or ":name" in the terminal.
readings = Table(
    "readings",
    metadata,
    Column("id", AnyText, primary_key=True),
    *_required(AnyText, "course"),
    *_required(Integer, "number"),
    *_required(Double, "used_at"),
    _padding(),
    *_required(AnyText, "adder", "owner", "body"),
    Index("readings_by_course", "course"),
)

reading_parts = Table(
    "reading_parts",
    metadata,
    Column("reading", AnyText, primary_key=True),
    Column("part", Integer, primary_key=True),
    *_required(Integer, "page"),
    _padding(),
    *_required(AnyText, "text"),
)

reading_terms = Table(
    "reading_terms",
    metadata,
    Column("reading", AnyText, primary_key=True),
    Column("bucket", Integer, primary_key=True),
    _padding(),
    *_required(LargeBinary, "postings"),
)

# A question is on a reading or on a discussion, and goes when that is deleted or any of it erased.
quiz_questions = Table(
    "quiz_questions",
    metadata,
    Column("id", AnyText, primary_key=True),
    *_required(AnyText, "course", "reading", "discussion"),
    _padding(),
    *_required(AnyText, "body"),
    Index("quiz_questions_by_course", "course"),
    Index("quiz_questions_by_discussion", "discussion"),
)

quiz_progress = Table(
    "quiz_progress",
    metadata,
    *_required(AnyText, "course"),
    *_required(Double, "used_at"),
    _padding(),
    *_required(AnyText, "member", "body"),
    Index("quiz_progress_by_course", "course"),
)

memory = Table("memory", metadata, Column("key", AnyText, primary_key=True), *_required(AnyText, "value"))

server_settings = Table(
    "server_settings", metadata, Column("server", AnyText, primary_key=True), *_required(AnyText, "body")
)
