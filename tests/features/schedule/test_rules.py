from datetime import UTC, datetime
from itertools import pairwise
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.core.causes import Cause
from bot.core.errors import MoothallError
from bot.core.language import LANGUAGES
from bot.features.schedule import rules
from bot.features.schedule.edits import Edit, edited
from bot.features.schedule.motions import as_question, built_in, choose, read_list, read_questions
from bot.features.schedule.state import Ballot, Motion, Schedule, Timing, digest_of
from bot.features.schedule.weeks import read_time, read_zone, slots_around, zones_like

DAY = 86_400
ZONES = ["UTC", "America/New_York", "Australia/Lord_Howe", "America/Santiago", "Pacific/Kiritimati"]
timings = st.builds(
    Timing,
    day=st.integers(0, 6),
    minute=st.integers(0, 1439),
    zone=st.sampled_from(ZONES),
    vote_hours=st.integers(1, 144),
)
FRIDAYS = Timing(day=4, minute=19 * 60, zone="UTC")


def at(moment):
    return datetime.fromisoformat(f"{moment}Z").timestamp()


class Server:
    """Does whatever is owed. Somebody always votes."""

    def __init__(self, timing=FRIDAYS, since="2027-01-04 09:00"):
        self.schedule = Schedule(status="on", channel="1", timing=timing, since=at(since))
        self.offers, self.debates = [], []

    def run(self, now):
        while (task := rules.next_task(schedule := self.schedule, now)) and task[1] <= now:
            ballot = schedule.ballot
            if task[0] == "draw":
                week, motions = rules.next_vote(schedule, now).week, (Motion(text="m"),)
                new = Ballot(id=week, week=week, channel="1", language="en", motions=motions, closes_at=0)
                self.schedule = rules.drawn(schedule, new, (), now)
            elif task[0] == "offer":
                self.offers.append(ballot)
                self.schedule = rules.ballot_changed(schedule, ballot.id, message="1")
            elif task[0] == "count":
                self.schedule = rules.counted(schedule, [0], now)
            elif task[0] == "debate":
                self.debates.append(now)
                self.schedule = rules.ballot_changed(schedule, ballot.id, thread="1")
            else:
                self.schedule = rules.wrapped_up(schedule, ballot.id)
        return task[1] if task else None


@settings(max_examples=10)
@given(timings)
def test_a_year_has_one_debate_every_week_at_the_local_time(timing):
    server = Server(timing)
    now = server.schedule.since
    while len(server.debates) < 53:
        now = server.run(now)
    local = [datetime.fromtimestamp(moment, ZoneInfo(timing.zone)) for moment in server.debates[1:]]
    assert all(abs(b - a - 7 * DAY) <= 3600 for a, b in pairwise(server.debates[1:]))
    assert sum((t.weekday(), t.hour * 60 + t.minute) != (timing.day, timing.minute) for t in local) <= 1


@settings(max_examples=40)
@given(timings, st.lists(st.integers(-20 * DAY, 60 * DAY), max_size=40))
def test_however_the_clock_jumps_no_week_comes_twice_and_none_pile_up(timing, moments):
    server = Server(timing)
    for moment in moments:
        offers, debates = len(server.offers), len(server.debates)
        server.run(server.schedule.since + moment)
        assert len(server.offers) <= offers + 1 and len(server.debates) <= debates + 1
    assert len({ballot.week for ballot in server.offers}) == len(server.offers)


@pytest.mark.parametrize(
    ("minute", "now", "expected"),
    [(150, "2027-03-10 00:00", "03-14 07:30"), (90, "2027-11-03 00:00", "11-07 05:30")],
)
def test_a_skipped_time_falls_later_and_a_repeated_one_first(minute, now, expected):
    _, slot = slots_around(Timing(day=6, minute=minute, zone="America/New_York"), at(now))
    assert f"{datetime.fromtimestamp(slot.starts_at, UTC):%m-%d %H:%M}" == expected


@pytest.mark.parametrize(
    ("back", "closes"),
    [
        ("2027-03-05 12:00", ["2027-03-05 19:00"]),
        ("2027-03-05 18:59", ["2027-03-05 19:04"]),
        ("2027-03-07 08:00", ["2027-03-08 08:00"]),
        ("2027-03-11 08:00", []),
    ],
)
def test_after_an_outage_the_last_week_is_made_up_if_there_is_time(back, closes):
    server = Server()
    server.run(at(back))
    assert [ballot.closes_at for ballot in server.offers] == [at(moment) for moment in closes]


def test_a_clock_that_ran_years_ahead_does_not_hold_up_the_weeks_between():
    server = Server()
    for moment in ("2035-01-04 20:00", "1970-01-01 00:00", "2027-01-05 00:00", "2027-01-07 19:00"):
        server.run(at(moment))
    assert [ballot.week for ballot in server.offers] == ["2035-W01", "2027-W01"]


def test_moving_the_day_gives_no_second_debate_that_week():
    server = Server()
    server.run(server.run(at("2027-01-07 19:00")))
    server.schedule = edited(server.schedule, Edit(day="sunday"), at("2027-01-09 09:00"))
    assert server.run(at("2027-01-09 09:00")) == at("2027-01-16 19:00")


@settings(max_examples=60)
@given(timings, timings)
def test_the_vote_foretold_after_a_move_is_the_one_that_comes(before, after):
    server = Server(before)
    now = rules.next_vote(server.schedule, server.schedule.since).opens_at
    server.run(now)
    server.schedule = server.schedule.model_copy(update={"timing": after, "since": now})
    foretold, due = rules.vote_to_come(server.schedule, now), now
    while len(server.offers) < 2:
        now, due = due, server.run(due)
    assert foretold == rules.Vote(server.offers[1].week, now, server.offers[1].closes_at)


@pytest.mark.parametrize(("cause", "again"), [("schedule.channel_gone", True), ("schedule.refused", False)])
def test_a_vote_called_off_gives_back_the_server_s_motions_unless_they_were_refused(cause, again):
    schedule = Server().schedule.model_copy(update={"motions": ("A?",)})
    motions = choose(schedule.motions, [], "en", ())
    ballot = Ballot(id="b", week="2027-W01", channel="1", language="en", motions=motions, closes_at=0)
    schedule = rules.drawn(schedule, ballot, [digest_of(m.text) for m in motions], at("2027-01-07 19:00"))
    schedule = rules.paused(schedule, Cause(key=cause), "n")
    assert (motions[0] in choose(schedule.motions, [], "en", schedule.offered)) is again


def test_a_schedule_set_up_as_off_keeps_its_organiser_s_language():
    edit = Edit("1", "friday", "19:00", "UTC", action="off", locale="ja")
    assert edited(edited(Schedule(), edit, 0), Edit(action="resume"), 0).locale == "ja"


def test_times_and_zones_are_read_as_people_type_them():
    for typed in ("19:30", "1930", "7:30 PM", "7.30p.m.", "１９：３０", "19時30分", "午後7時半", "19h30"):
        assert read_time(typed) == 1170, typed
    assert [read_time(typed) for typed in ("12am", "12pm", "9", "19", "930")] == [0, 720, 540, 1140, 570]
    for typed in ("24:00", "13pm", "19:60", "7:3", "noon", "-1"):
        with pytest.raises(MoothallError, match="bad_time"):
            read_time(typed)
    assert {read_zone(typed) for typed in ("asia/tokyo", " Tokyo", "ＪＳＴ", "日本")} == {"Asia/Tokyo"}
    for typed in ("EST", "Etc/GMT+9", "Asia", "Pacific", "../UTC", "Mars/Olympus"):
        with pytest.raises(MoothallError, match="bad_zone"):
            read_zone(typed)
    assert zones_like("lon")[0] == "Europe/London"
    assert (read_zone("São Paulo"), zones_like("Zür")) == ("America/Sao_Paulo", ["Europe/Zurich"])


@given(st.integers(0, 1439))
def test_every_time_reads_back(minute):
    hour, rest = divmod(minute, 60)
    assert read_time(f"{hour}:{rest:02}") == read_time(f"{hour}時{rest}分") == minute
    assert read_time(f"{hour % 12 or 12}:{rest:02} {'pm' if hour > 11 else 'am'}") == minute


@pytest.mark.parametrize("language", LANGUAGES)
def test_no_motion_returns_while_another_is_fresh_and_then_the_oldest_does(language):
    own, offered = ["A?", "B?", "C?"], []
    assert all(as_question(motion, language) == motion for motion in built_in(language))
    everything = [*own, *built_in(language)]
    shown = []
    while len(shown) < len(everything) + 3:
        week = [motion.text for motion in choose(own, [], language, offered)]
        shown += week
        offered += map(digest_of, week)
    assert shown == [*everything, *own]


def test_the_news_keeps_one_place_beside_a_list():
    news = [Motion(text="X?"), Motion(text="Y?")]
    assert [motion.text for motion in choose(["A?", "B?", "C?"], news, "en", ())] == ["A?", "B?", "X?"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp932"])
def test_a_list_reads_alike_however_it_was_saved(encoding):
    text = "1. 制服は必要か？\r\n\r\n- Ban zoos \r\n２．ban ZOOS!\r\n1.5 degrees is out of reach"
    motions = edited(Schedule(), Edit(add_motions=read_list(text.encode(encoding))), 0).motions
    assert motions == ("制服は必要か？", "Ban zoos", "1.5 degrees is out of reach")


@pytest.mark.parametrize(
    "bullet", ["1.", "1) ", "(1) ", "（１）", "1、", "①", "1\t", "●", "■ ", "•\t", "+ ", "– "]
)
def test_a_list_s_bullets_headings_and_rules_are_no_part_of_its_motions(bullet):
    motions = ("制服は必要か？", "1、2年生に宿題は必要か？", "-5 degrees is too cold", "#MeToo changed work")
    text = "\n".join(("# Spring term", "-----", f"{bullet}{motions[0]}", bullet, "\u200b", *motions[1:]))
    assert read_list(text.encode()) == motions


def test_a_column_saved_from_a_spreadsheet_loses_its_quoting():
    saved = b'"1. Ban ""free"" trials, now"\r\n2\t"Tax tea, too"\r\n"Free" is never "free"\r\n,,\r\n'
    assert read_list(saved) == ('Ban "free" trials, now', "Tax tea, too", '"Free" is never "free"')


@pytest.mark.parametrize(
    ("content", "key"),
    [
        (b"%PDF-1.7", "bad_file"),
        (b" \n", "bad_file"),
        (b"a\n" * 200_000, "big_file"),
        (b"a" * 201, "long_motion"),
        ("\n".join(f"m{n}" for n in range(201)).encode(), "too_many_motions"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_list_past_its_limits_is_refused(content, key):
    with pytest.raises(MoothallError, match=key):
        edited(Schedule(), Edit(add_motions=read_list(content)), 0)


@pytest.mark.parametrize(
    "reply", ["", '{"questions": 3}', '{"questions": [3, {"story": true, "question": "Should we?"}]}']
)
def test_a_malformed_reply_gives_no_motion(reply):
    assert read_questions(reply, 3, "en") == {}
