"""Courses' readings and quizzes in the database."""

from collections.abc import Callable, Collection, Mapping, Sequence

from pydantic import TypeAdapter
from sqlalchemy import ColumnElement, Connection, select

from bot.core.discussion import new_id
from bot.core.errors import MoothallError
from bot.features.course.search import Part
from bot.features.course.state import MAX_PAGES, MAX_READINGS, Details, Question, Reading, Review
from bot.store.database import Database, take_lock
from bot.store.rows import from_json, to_json
from bot.store.schema import (
    discussions,
    quiz_progress,
    quiz_questions,
    reading_parts,
    reading_terms,
    readings,
)

_DETAILS, _QUESTION, _REVIEWS = TypeAdapter(Details), TypeAdapter(Question), TypeAdapter(dict[str, Review])
_DAY = 86_400
_own, _parts = readings.c, reading_parts.c


class SqlCourses:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def readings(self, course: str) -> list[Reading]:
        """In the order of adding."""
        return await self._database.read(lambda connection: _readings(connection, course))

    async def add(
        self,
        course: str,
        adder: str,
        owner: str,
        details: Details,
        parts: Sequence[Part],
        index: Mapping[int, bytes],
        now: float,
    ) -> tuple[Reading, bool]:
        """Gives the reading, and whether it is new. The same text twice is one reading."""
        reading_id = new_id()

        def work(connection: Connection) -> tuple[Reading, bool]:
            take_lock(connection, f"course {course}")
            known = _readings(connection, course)
            if same := next((each for each in known if each.details.digest == details.digest), None):
                return same, same.id == reading_id
            if len(known) >= MAX_READINGS:
                raise MoothallError("course.too_many_readings", most=MAX_READINGS)
            if (total := sum(each.details.size for each in known)) + details.size > MAX_PAGES:
                raise MoothallError(
                    "course.too_many_pages", pages=details.size, room=MAX_PAGES - total, most=MAX_PAGES
                )
            number = max((each.number for each in known), default=0) + 1
            row = {
                "id": reading_id,
                "course": course,
                "number": number,
                "used_at": now,
                "adder": adder,
                "owner": owner,
            }
            connection.execute(readings.insert(), row | {"body": to_json(details.model_dump())})
            part_rows = [
                {"reading": reading_id, "part": n, "page": p.page, "text": p.text}
                for n, p in enumerate(parts)
            ]
            connection.execute(reading_parts.insert(), part_rows)
            if index:
                term_rows = [{"reading": reading_id, "bucket": b, "postings": p} for b, p in index.items()]
                connection.execute(reading_terms.insert(), term_rows)
            return Reading(reading_id, number, adder, owner, details), True

        return await self._database.write(work)

    async def mark_used(self, course: str, now: float) -> None:
        """Puts off the course's retention. It is noted once a day, since each note rewrites its rows."""
        update = readings.update().where(_own.course == course, _own.used_at < now - _DAY).values(used_at=now)
        await self._database.write(lambda connection: connection.execute(update).close())

    async def buckets(self, course: str, wanted: Collection[int]) -> list[tuple[str, int, bytes]]:
        ids = select(_own.id).where(_own.course == course)
        query = select(*reading_terms.c["reading", "bucket", "postings"]).where(
            reading_terms.c.reading.in_(ids), reading_terms.c.bucket.in_(wanted)
        )
        return await self._database.read(
            lambda connection: [(r, b, bytes(p)) for r, b, p in connection.execute(query)]
        )

    async def parts(self, reading: str, numbers: Collection[int] | None = None) -> dict[int, Part]:
        query = select(_parts.part, _parts.page, _parts.text).where(_parts.reading == reading)
        query = query if numbers is None else query.where(_parts.part.in_(numbers))
        return await self._database.read(
            lambda connection: {number: Part(page, text) for number, page, text in connection.execute(query)}
        )

    async def remove(self, reading: str) -> None:
        await self._database.write(lambda connection: _remove(connection, _own.id == reading))

    async def remove_courses(self, server: str, channel: str = "") -> int:
        """Deletes one channel's course, or all of a server's, and counts the rows that held anything."""

        def matches(column: ColumnElement[str]) -> ColumnElement[bool]:
            return (
                column == f"{server}:{channel}"
                if channel
                else column.startswith(f"{server}:", autoescape=True)
            )

        def work(connection: Connection) -> int:
            tables = (quiz_questions, quiz_progress)
            count = sum(connection.execute(t.delete().where(matches(t.c.course))).rowcount for t in tables)
            return count + _remove(connection, matches(_own.course))

        return await self._database.write(work)

    async def forget(self, member: str) -> int:
        """Deletes their files and quiz results, and takes their ID off the links that they added."""

        def work(connection: Connection) -> int:
            theirs = select(_own.id, _own.body).where((_own.adder == member) | (_own.owner == member))
            rows = connection.execute(theirs).all()
            files = [reading for reading, body in rows if not from_json(_DETAILS, body).url]
            _remove(connection, _own.id.in_(files))
            for column in ("adder", "owner"):
                connection.execute(readings.update().where(_own[column] == member).values({column: ""}))
            results = connection.execute(quiz_progress.delete().where(quiz_progress.c.member == member))
            return len(rows) + results.rowcount

        return await self._database.write(work)

    async def expire(self, before: float) -> int:
        """Deletes what servers have not used since then. The terminal's courses stay."""

        def work(connection: Connection) -> int:
            used = select(_own.course).where(_own.used_at >= before)
            count = _remove(connection, _own.course.not_in(used) & ~_own.course.startswith(":"))
            stale = (quiz_progress.c.used_at < before) & ~quiz_progress.c.course.startswith(":")
            return count + connection.execute(quiz_progress.delete().where(stale)).rowcount

        return await self._database.write(work)

    async def questions(self, course: str) -> list[Question]:
        query = (
            select(quiz_questions.c.body)
            .where(quiz_questions.c.course == course)
            .order_by(quiz_questions.c.id)
        )
        return await self._database.read(
            lambda connection: [from_json(_QUESTION, body) for body in connection.scalars(query)]
        )

    async def add_questions(self, course: str, questions: Sequence[Question], epoch: int | None) -> None:
        """Stores nothing if their subject has gone meanwhile. `epoch` is a debate's, which erasure raises."""
        subject = questions[0].subject
        if epoch is None:
            stands, keys = select(_own.id).where(_own.id == subject), {"reading": subject, "discussion": ""}
        else:
            stands = select(discussions.c.id).where(discussions.c.id == subject, discussions.c.epoch == epoch)
            keys = {"reading": "", "discussion": subject}
        rows = [keys | {"id": q.id, "course": course, "body": to_json(q.model_dump())} for q in questions]

        def work(connection: Connection) -> None:
            if connection.scalar(stands.with_for_update()):
                connection.execute(
                    quiz_questions.delete().where(quiz_questions.c.id.in_([q.id for q in questions]))
                )
                connection.execute(quiz_questions.insert(), rows)

        await self._database.write(work)

    async def reviews(self, course: str, member: str) -> dict[str, Review]:
        return await self._database.read(lambda connection: _reviews(connection, course, member))

    async def review(
        self, course: str, member: str, question: str, change: Callable[[Review | None], Review], now: float
    ) -> Review:
        def work(connection: Connection) -> Review:
            take_lock(connection, f"course {course}")
            reviews = _reviews(connection, course, member)
            reviews[question] = change(reviews.get(question))
            connection.execute(quiz_progress.delete().where(_progress_of(course, member)))
            row = {
                "course": course,
                "member": member,
                "used_at": now,
                "body": to_json(_REVIEWS.dump_python(reviews)),
            }
            connection.execute(quiz_progress.insert(), row)
            return reviews[question]

        return await self._database.write(work)


def _readings(connection: Connection, course: str) -> list[Reading]:
    query = (
        select(*_own["id", "number", "adder", "owner", "body"])
        .where(_own.course == course)
        .order_by(_own.number)
    )
    return [
        Reading(i, n, adder, owner, from_json(_DETAILS, body))
        for i, n, adder, owner, body in connection.execute(query)
    ]


def _remove(connection: Connection, which: ColumnElement[bool]) -> int:
    ids = list(connection.scalars(select(_own.id).where(which)))
    for reading in ids:
        connection.execute(readings.delete().where(_own.id == reading))
        for table in (reading_parts, reading_terms, quiz_questions):
            connection.execute(table.delete().where(table.c.reading == reading))
    return len(ids)


def _progress_of(course: str, member: str) -> ColumnElement[bool]:
    return (quiz_progress.c.course == course) & (quiz_progress.c.member == member)


def _reviews(connection: Connection, course: str, member: str) -> dict[str, Review]:
    return from_json(
        _REVIEWS, connection.scalar(select(quiz_progress.c.body).where(_progress_of(course, member))) or "{}"
    )
