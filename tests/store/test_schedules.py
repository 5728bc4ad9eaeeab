import asyncio
import json

from bot.features.schedule import rules
from bot.features.schedule.state import Ballot, Motion, Schedule, Timing, digest_of
from bot.features.schedule.store import SqlSchedules

MOTIONS = tuple(Motion(text=text) for text in ("a\0", "b", "c"))
BALLOT = Ballot(id="b1", week="2027-W01", channel="1", language="en", motions=MOTIONS, closes_at=100)
VOTING = Schedule(status="on", channel="1", timing=Timing(day=0, minute=0, zone="UTC"), ballot=BALLOT)


async def count(store, server):
    counted = await SqlSchedules(store.database).change(
        server, lambda s, votes: (rules.counted(s, votes, 100), None), 100
    )
    return counted.ballot.tally


async def test_a_schedule_is_due_at_its_time_or_when_the_clock_is_set_back(store):
    assert await SqlSchedules(store.database).load("s") == Schedule()
    await SqlSchedules(store.database).change("s", lambda *_: (VOTING, 100), 50)
    await SqlSchedules(store.database).change("idle", lambda *_: (VOTING, None), 50)
    assert await SqlSchedules(store.database).load("s") == VOTING
    assert [await SqlSchedules(store.database).due(now) for now in (49, 50, 99, 100)] == [
        ["s"],
        [],
        [],
        ["s"],
    ]


async def test_a_member_has_one_vote_until_it_is_counted_or_forgotten(store, reopen):
    for server in ("s", "t"):
        await SqlSchedules(store.database).change(server, lambda *_: (VOTING, 100), 50)
        assert await SqlSchedules(store.database).vote(server, "b1", "ren", 0, 60) == "a\0"
    async with reopen() as other:
        await asyncio.gather(
            *(SqlSchedules(each.database).vote("s", "b1", "mika", 2, 60) for each in (store, other) * 4)
        )
    for ballot, choice, now in (("old", 0, 60), ("b1", 3, 60), ("b1", 0, 100)):
        assert await SqlSchedules(store.database).vote("s", ballot, "mika", choice, now) is None
    assert await SqlSchedules(store.database).forget("ren") == 2
    assert (await count(store, "s"), await count(store, "t")) == ((0, 0, 1), (0, 0, 0))
    assert await SqlSchedules(store.database).vote("s", "b1", "mika", 0, 60) is None
    assert await SqlSchedules(store.database).forget("mika") == 0


def test_a_schedule_of_format_1_is_still_read():
    """Its body has no version of its own, so a change to these fields or digests needs a migration."""
    cause = {"key": "caps.server_debates", "values": {"limit": 5}}
    stored = {
        "status": "paused",
        "cause": cause,
        "channel": "1",
        "timing": {"day": 4, "minute": 1140, "zone": "Asia/Tokyo", "vote_hours": 24},
        "locale": "ja",
        "since": 50.0,
        "weeks": ["2027-W01"],
        "unanswered": 1,
        "motions": ["Ban zoos!", "ガチャは賭博か？"],
        "offered": ["ede4270c2306", "daa0834da796"],
        "ballot": {
            "id": "b1",
            "week": "2027-W01",
            "channel": "1",
            "language": "ja",
            "motions": [{"text": "a", "url": "https://example.org/", "outlet": "Post"}],
            "notes": [cause],
            "closes_at": 100.0,
            "message": "2",
            "tally": [3],
            "thread": "4",
            "failure": cause,
            "sent_after": "5",
        },
        "notice": {"id": "b1", "cause": cause, "motion": "a", "sent_after": "6"},
    }
    schedule = Schedule.model_validate_json(json.dumps(stored))
    assert schedule.model_dump(mode="json") == stored | {"from_readings": False}
    assert tuple(map(digest_of, schedule.motions)) == schedule.offered
