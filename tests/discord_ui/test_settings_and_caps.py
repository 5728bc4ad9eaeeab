import pytest

from tests.standins.hall import TOPIC, has, is_rest


async def configure(hall, **options):
    return await hall.ask(hall.organiser, hall.channel, "moothall settings", **options)


async def test_anyone_reads_the_settings_only_organisers_change_them_and_they_last(hall):
    assert "Manage Server" in await hall.ask(hall.mika, hall.channel, "moothall settings", pace=5)
    await configure(hall, pace=2.5, language="ja", preset="Panel", cap="debate_cost", limit=0.25)
    await hall.stop_bot()
    await hall.start_bot()

    shown = await hall.ask(hall.mika, hall.channel, "moothall settings")
    for line in ("statements: 2.5", "Language: 日本語", "preset: panel", "Dollars per debate: 0.25"):
        assert line in shown
    assert "Dollars per debate: 0.5" in await configure(hall, reset="caps")


async def test_a_bad_setting_is_explained_and_changes_nothing(hall):
    before = await configure(hall)

    assert "to 1,000." in await configure(hall, cap="server_day_calls", limit=1001, pace=9)
    assert "whole number" in await configure(hall, cap="debate_calls", limit=1.5)
    assert "both" in await configure(hall, cap="debate_calls")
    assert "no preset" in await configure(hall, preset="none")
    assert await configure(hall) == before


async def test_debates_open_only_in_listed_channels(hall):
    study = hall.guild.add_channel("study")
    assert "Channels: #study" in await configure(hall, allow_channel=study)

    assert "not allowed" in await hall.ask(hall.mika, hall.channel, "debate start", topic=TOPIC)
    assert "not allowed" in await hall.ask(hall.mika, hall.channel, "moothall doctor")
    await hall.rested_debate(channel=study, rounds=1)
    assert "Channels: all" in await configure(hall, remove_channel=study)


async def test_an_unlisted_member_costs_nothing_and_is_told_why_once(hall):
    role = hall.guild.add_role("Students")
    student = hall.guild.add_member("Sora", roles=[role])
    await configure(hall, allow_role=role)
    thread = await hall.rested_debate(by=student, rounds=1)

    assert "roles" in await hall.ask(hall.ren, hall.channel, "debate start", topic=TOPIC)
    assert "roles" in await hall.ask(hall.ren, thread, "debate say", text="Let me in")
    assert "roles" in await hall.ask(hall.ren, thread, "debate reveal-thinking")
    messages = [await member.say(thread, "Let me in") for member in (hall.ren, hall.ren, hall.mika)]
    await hall.answered(student, thread, "Who pays?")

    assert [reply.reply_to for reply in filter(has("roles"), thread.messages)] == messages[::2]
    assert await hall.points(thread) == ["Who pays?"]


async def test_a_servers_pace_holds_the_next_statement_back(hall):
    await configure(hall, pace=600)
    thread = await hall.debate()
    await thread.wait_for(has("Round 1"))

    await hall.ask(hall.mika, thread, "debate stop")
    await thread.wait_for(has("ended the debate"))
    assert len(list(filter(has("Round 1"), thread.messages))) == 1


async def test_the_operator_can_limit_the_bot_to_listed_servers(empty_hall):
    hall = empty_hall
    await hall.start_bot(MOOTHALL_SERVERS=str(hall.discord.add_guild("Listed").id))

    assert "other servers" in await hall.ask(hall.mika, hall.channel, "debate start", topic=TOPIC)
    assert "other servers" in await hall.ask(hall.organiser, hall.channel, "moothall doctor")
    assert await hall.mika.autocomplete(hall.channel, "debate status", id="") == []
    assert not hall.model.count


@pytest.mark.parametrize(
    ("cap", "limit", "words", "calls"),
    [
        ("DEBATE_CALLS", "4", "model calls per debate (4)", 4),
        ("SERVER_DAY_CALLS", "4", "this server's model calls per day (4)", 4),
        ("DAY_CALLS", "4", "overall cap on model calls per day (4)", 4),
        ("DEBATE_COST", "0.01", "cost per debate ($0.01)", 0),
        ("SERVER_DAY_COST", "0.01", "this server's cost per day ($0.01)", 0),
        ("DAY_COST", "0.01", "overall cap on cost per day ($0.01)", 0),
    ],
)
async def test_a_cap_stops_the_call_that_would_pass_it_and_is_named(empty_hall, cap, limit, words, calls):
    prices = {} if calls else {"MOOTHALL_PRICES": "scripted=100/100"}
    await empty_hall.start_bot(**{f"MOOTHALL_CAP_{cap}": limit}, **prices)
    if calls:
        await (await empty_hall.debate()).wait_for(has(words))
    else:
        assert words in await empty_hall.ask(empty_hall.mika, empty_hall.channel, "debate start", topic=TOPIC)
    assert empty_hall.model.count + empty_hall.model.positions_asked == calls


async def test_raising_a_servers_own_cap_lets_the_debate_go_on(hall):
    await configure(hall, cap="debate_calls", limit=3)
    thread = await hall.debate(rounds=1)
    notice = await thread.wait_for(has("per debate (3)"))

    await configure(hall, reset="caps")
    await hall.press(hall.mika, notice, "Continue")
    await thread.wait_for(is_rest)


async def test_the_cap_on_running_debates_holds_for_continuing_too(hall):
    resting = await hall.rested_debate(rounds=1)
    await configure(hall, cap="server_debates", limit=1)
    await hall.hanging_debate(by=hall.ren)

    assert "in this server (1)" in await hall.ask(hall.mika, hall.channel, "debate start", topic=TOPIC)
    assert "in this server (1)" in await hall.ask(hall.mika, resting, "debate continue")


async def test_usage_is_shown_by_day_and_by_debate_and_outlives_a_deletion(hall):
    assert "No model" in await hall.ask(hall.ren, hall.channel, "moothall usage")
    thread = await hall.rested_debate(rounds=1)

    usage = await hall.ask(hall.ren, hall.channel, "moothall usage")
    assert usage.count("Calls 4 ") == usage.count("cost unknown") == 2
    assert TOPIC in usage
    await hall.ask(hall.mika, thread, "debate delete")
    usage = await hall.ask(hall.ren, hall.channel, "moothall usage")
    assert usage.count("Calls 4 ") == 2
    assert TOPIC not in usage
