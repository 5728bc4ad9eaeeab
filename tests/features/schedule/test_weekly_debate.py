import json
from dataclasses import replace

from bot.features.schedule import scheduler
from bot.features.schedule.motions import built_in
from tests.standins.classroom import rss
from tests.standins.hall import is_statement
from tests.standins.models.script import Hang, Refuse
from tests.standins.web import TITLE, Site

MOTIONS = built_in("en")


async def test_members_choose_the_debate_and_their_votes_are_not_kept(weekly):
    hall = weekly.hall
    assert "Manage Server" in await hall.ask(hall.mika, hall.channel, "moothall schedule")
    assert "None is set up" in await weekly.ask()
    assert "Missing: channel, time, timezone" in await weekly.ask(day="friday")
    zones = await hall.organiser.autocomplete(hall.channel, "moothall schedule", timezone="new y")
    assert [zone.value for zone in zones] == ["America/New_York"]
    shown = await weekly.set_up(time="2pm", timezone="new york")
    assert (
        "Next vote: Thursday 2027-01-07, 14:00" in shown and "Its debate: Friday 2027-01-08, 14:00" in shown
    )
    await weekly.at("2027-01-07 18:59")
    assert not hall.channel.messages

    ballot = await weekly.open_vote()
    assert (
        all(motion in ballot.text for motion in MOTIONS[:3])
        and f"<t:{weekly.now + 86400:.0f}:F>" in ballot.text
    )
    assert "A vote is open until Friday" in await weekly.ask()
    assert MOTIONS[0] in await hall.press(hall.mika, ballot, "1")
    await hall.press(hall.mika, ballot, "3")
    await hall.press(hall.ren, ballot, "2")
    await hall.press(hall.organiser, ballot, "1")
    confirm = await (await hall.organiser.command(hall.channel, "moothall forget")).reply()
    await hall.organiser.click(confirm, "Erase")
    await hall.discord.until(lambda: "Erased: your vote" in confirm.text)
    assert hall.on_disk(str(hall.mika.id)) and not hall.on_disk(str(hall.organiser.id))
    assert hall.model.count == 0

    await weekly.at("2027-01-08 19:00")
    thread = await hall.channel.next_thread()
    await thread.wait_for(is_statement)
    assert thread.name == MOTIONS[1]
    assert "tied, so motion 2 won" in ballot.text and str(thread.id) in ballot.text and not ballot.buttons
    assert not hall.on_disk(str(hall.mika.id))


async def test_two_unanswered_weeks_pause_it_until_it_is_resumed(weekly):
    hall = weekly.hall
    await weekly.set_up()
    for moment in ("01-07", "01-08", "01-14", "01-15", "01-21", "01-22"):
        await weekly.at(f"2027-{moment} 19:00")
    assert len(weekly.saying("Nobody voted, so")) == len(weekly.ballots()) == 2
    assert len(weekly.saying("action:resume")) == 1 and not hall.channel.threads and hall.model.count == 0
    assert "two weeks running" in await hall.ask(hall.mika, hall.channel, "moothall doctor")

    assert "2027-01-28" in await weekly.ask(action="resume")
    ballot = await weekly.open_vote("2027-01-28 19:00")
    assert MOTIONS[6] in ballot.text
    await hall.press(hall.mika, ballot, "1")
    assert "It is off" in await weekly.ask(action="off")
    await weekly.at("2027-02-04 19:00")
    assert "called off" in ballot.text and len(weekly.ballots()) == 3 and not hall.channel.threads


async def test_a_japanese_server_s_own_list_comes_first(weekly):
    hall = weekly.hall
    hall.organiser.locale = "ja"
    listed = "1. 部活動は地域に移すべきか？\r\n\r\n・@everyone **給食**は無償にすべきか？\r\n".encode("cp932")
    shown = await weekly.set_up(time="午後７時", timezone="東京", add_motions=("論題.txt", listed))
    assert "2027年1月8日 金曜日 19:00" in shown and "2件" in shown
    assert "読めません" in await weekly.ask(time="25時", remove_motion=1)
    ballot = await weekly.open_vote("2027-01-07 10:00")
    assert "部活動" in ballot.text and r"\*\*給食" in ballot.text and built_in("ja")[0] in ballot.text
    assert "新しい論題が足りません" in ballot.text
    await hall.press(hall.ren, ballot, "1")
    await weekly.at("2027-01-08 10:00")
    assert (await hall.state(await hall.channel.next_thread())).language == "ja"


async def test_the_longest_motions_fit_one_ballot_and_a_long_list_is_attached(weekly):
    hall = weekly.hall
    listed = "\n".join(f"{letter}{'*' * 199}" for letter in "abcdefg").encode()
    await weekly.set_up(add_motions=("motions.txt", listed))
    call = await hall.organiser.command(hall.channel, "moothall schedule")
    await call.wait_for(lambda message: message.attachments)
    [found] = await hall.organiser.autocomplete(hall.channel, "moothall schedule", remove_motion="g")
    assert found.value == 7
    assert len((await weekly.open_vote()).buttons) == 3 and len(hall.channel.messages) == 1


async def test_headlines_become_motions_and_the_article_is_the_reference(weekly):
    hall = weekly.hall
    async with Site() as site:
        stories = [("Bus crash", site.url("/crash")), ("College allows AI", site.url())]
        feed = site.serve("/feed", rss(*stories), "application/rss+xml")
        assert "no RSS" in await weekly.set_up(add_feed=site.url())
        assert "None is set up" in await weekly.ask()
        await weekly.set_up(add_feed=feed)
        question = "Should colleges lend AI tools to candidates?"
        entries = [(2, question), (1, "A bus has crashed."), (9, "Should we?")]
        hall.model.queue(json.dumps({"questions": [{"story": n, "question": q} for n, q in entries]}))
        ballot = await weekly.open_vote()
        assert f"{question} (World Post)" in ballot.text and MOTIONS[1] in ballot.text
        assert (await hall.deps.store.ledger.spent_by_day(weekly.server, 0))[0][1].calls == 1

        await hall.press(hall.mika, ballot, "1")
        await weekly.at("2027-01-08 19:00")
        thread = await hall.channel.next_thread()
        assert [reference.title for reference in (await hall.state(thread)).references.values()] == [TITLE]
        await hall.ask(hall.organiser, thread, "debate stop")

        hall.model.respond = lambda request: Refuse("bad_key")
        assert "made no new motion" in (await weekly.open_vote("2027-01-14 19:00")).text
        asked = hall.model.requests[-1].user
        assert "Bus crash" in asked and "College" not in asked
        site.serve("/feed", status=503)
        await weekly.at("2027-01-15 19:00")
        ballot = await weekly.open_vote("2027-01-21 19:00")
        assert "No news came from: 127.0.0.1" in ballot.text and len(ballot.buttons) == 3


async def test_the_server_s_roles_and_caps_hold(weekly):
    hall = weekly.hall
    async with Site() as site:
        await weekly.set_up(add_feed=site.serve("/feed", rss(("News", site.url())), "application/rss+xml"))
        for change in (
            {"cap": "server_day_calls", "limit": 0},
            {"cap": "server_debates", "limit": 0},
            {"allow_role": hall.guild.add_role("Students")},
        ):
            await hall.ask(hall.organiser, hall.channel, "moothall settings", **change)
        ballot = await weekly.open_vote()
    assert "a cap on model calls" in ballot.text
    assert "roles listed" in await hall.press(hall.mika, ballot, "1")
    await hall.press(hall.organiser, ballot, "2")
    await weekly.at("2027-01-08 19:00")
    [notice] = weekly.saying("could not start")
    assert "cap on running debates" in notice.text and MOTIONS[1] in notice.text
    assert not hall.channel.threads and hall.model.count == 0 and "2027-01-14" in await weekly.ask()


async def test_another_server_s_slow_draw_neither_delays_nor_shares_in_a_debate(unstarted, monkeypatch):
    weekly, hall = unstarted, unstarted.hall
    monkeypatch.setattr(scheduler, "_AT_ONCE", 1)
    other = hall.discord.add_guild()
    channel, owner = other.add_channel(), other.add_member("Owner", permissions=["manage_guild"])
    await hall.start_bot()
    await weekly.set_up(add_motion="Should our club meet on Sundays?")
    await hall.press(hall.mika, await weekly.open_vote(), "1")
    async with Site() as site:
        hall.model.queue(Hang())
        feed = site.serve("/feed", rss(("News", site.url())), "application/rss+xml")
        timing = {"day": "friday", "time": "12:00", "timezone": "UTC"}
        call = await owner.command(channel, "moothall schedule", channel=channel, add_feed=feed, **timing)
        assert "our club" not in (await call.reply()).text and feed not in await weekly.ask()
        await hall.model.received(1)
        await weekly.at("2027-01-08 19:00")
    assert (await hall.channel.next_thread()).name == "Should our club meet on Sundays?"
    assert not channel.messages


async def test_the_doctor_names_a_private_channel_only_to_those_who_may_know_it(weekly):
    hall = weekly.hall
    channel = hall.guild.add_channel("private-club")
    channel.deny(hall.mika, "view_channel")
    await weekly.set_up(channel=channel)
    channel.deny(hall.discord.bot_user, "create_public_threads")
    for moment in ("2027-01-05 19:00", "2027-01-07 19:00"):
        await weekly.at(moment)
        assert "private-club" not in await hall.ask(hall.mika, hall.channel, "moothall doctor")
        assert "private-club" in await hall.ask(hall.ren, hall.channel, "moothall doctor")


async def test_a_motion_that_the_model_cannot_debate_is_refused_before_anyone_votes(weekly, monkeypatch):
    speaker = weekly.hall.deps.speaker
    info = replace(speaker.info, english_only=True)
    monkeypatch.setattr(type(speaker), "info", property(lambda _: info), raising=False)
    assert "cannot debate in Japanese" in await weekly.set_up(add_motion="制服は必要か？")
    assert "None is set up" in await weekly.ask()
    assert "Ban zoos" in await weekly.set_up(add_motion="Ban zoos")


async def test_motions_can_come_from_the_newest_reading(weekly):
    hall = weekly.hall
    for name, text in (
        ("old.txt", b"Otters eat urchins all day."),
        ("new.txt", b"Oral checks caught nobody."),
    ):
        await hall.ask(hall.ren, hall.channel, "readings add", file=(name, text))
    assert "newest reading" in await weekly.set_up(source="readings")
    hall.model.queue(json.dumps({"questions": [{"story": 1, "question": "Should exams have oral checks?"}]}))

    ballot = await weekly.open_vote()

    assert "Should exams have oral checks?" in ballot.text
    assert "Oral checks" in hall.model.requests[0].user and "Otters" not in hall.model.requests[0].user
