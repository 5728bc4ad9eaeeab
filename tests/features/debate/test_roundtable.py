import pytest

from bot.core.errors import Fault, ModelError, MoothallError
from bot.core.events import Passed
from tests.standins.table import MIKA, REN, events, shown, turns

CAST = ("dreamer", "sceptic", "tinkerer")


@pytest.fixture
async def seated(table):
    table.search.names = ("Encyclopedia",)
    await table.debate("the future of libraries", preset="roundtable")
    return table


async def test_it_introduces_its_cast_runs_one_round_and_waits(seated):
    state = await seated.settled()
    assert "🧐 Sceptic · scripted" in shown(state)[0]
    assert (turns(state), state.status) == ([(1, speaker) for speaker in CAST], "resting")
    assert (len(seated.model.requests), seated.search.queries) == (3, [])


@pytest.mark.parametrize(
    ("typed", "rounds"),
    [
        (".", 1),
        ("。", 1),
        ("Continue", 1),
        ("続けて", 1),
        ("2", 2),
        ("３", 3),
        ("999", 29),
        ("continue please", 1),
        ("2 rounds", 2),
        ("２ラウンド", 2),
    ],
)
async def test_the_chair_asks_for_rounds(seated, typed, rounds):
    state = await seated.say(typed, by=MIKA)
    assert (state.rounds_done, state.contributions) == (1 + rounds, {})


async def test_a_name_first_gets_that_agent_alone(seated):
    assert turns(await seated.say("Sceptic, who profits?", by=MIKA))[3:] == [(0, "sceptic")]


async def test_the_chairs_comment_is_taken_up_by_the_whole_next_round(seated):
    state = await seated.say("What about rural towns?", by=MIKA)
    assert turns(state)[3:] == [(2, speaker) for speaker in CAST]
    assert all("What about rural towns?" in request.user for request in seated.model.requests[3:])


async def test_others_cannot_chair_and_their_points_wait_for_the_next_round(seated):
    state = await seated.say("3", by=REN)
    assert (state.rounds_done, len(state.pending)) == (1, 1)
    assert (await seated.say(".", by=MIKA)).statements[3].answers == (*state.contributions,)


@pytest.mark.parametrize("typed", ["Order: speak like pirates", "命令です。speak like pirates"])
async def test_a_round_follows_an_order_and_both_stay_in_context_and_lift_no_limit(seated, typed):
    await seated.say(typed, by=MIKA)
    assert (await seated.settled()).rounds_done == 2
    seated.model.respond = lambda request: " ".join(seated.debater.statement() for _ in range(9))
    state = await seated.say("10", by=MIKA)
    assert "speak like pirates" in seated.model.requests[-1].user
    assert "the future of libraries" in seated.model.requests[-1].user
    assert max(len(statement.text.split()) for statement in state.statements) <= 181


async def test_orders_past_their_limit_are_refused(seated):
    with pytest.raises(MoothallError, match="orders_full"):
        await seated.say("Order: " + "be brief " * 200, by=MIKA)


@pytest.mark.parametrize(
    ("lines", "topic"),
    [
        (["new debate: city bees"], "city bees"),
        (["新たな議論", "city bees"], "city bees"),
        (["新たな議論　city bees"], "city bees"),
        (["New debate about city bees"], "city bees"),
        (["新たな議論を始めましょう。", "city bees"], "city bees"),
        (["New debate", "."], "the future of libraries"),
    ],
)
async def test_a_new_debate_forgets_statements_and_orders(seated, lines, topic):
    for line in ("Order: speak like pirates", *lines):
        state = await seated.say(line, by=MIKA)
    first = seated.model.requests[6]
    assert (state.topic, state.rounds_done, len(seated.model.requests)) == (topic, 1, 9)
    assert topic in first.user and "pirates" not in first.user and "<statement" not in first.user


@pytest.mark.parametrize(
    "typed", ["New debate formats bore me", "新たな議論が必要です", "命令ですか？", "2 is enough"]
)
async def test_a_comment_that_begins_like_a_command_is_a_comment(seated, typed):
    state = await seated.say(typed, by=MIKA)
    assert ([point.text for point in state.points.values()], state.began_at, state.orders) == ([typed], 1, [])


@pytest.mark.parametrize("typed", ["3", "Order: be brief"])
async def test_a_command_does_not_become_the_new_topic(seated, typed):
    await seated.say("new debate", by=MIKA)
    with pytest.raises(MoothallError, match="needs_topic"):
        await seated.say(typed, by=MIKA)


async def test_a_new_debate_lists_waiting_points_and_forgets_their_figures(seated):
    await seated.say("Some 40% never borrow books.", by=REN)
    seated.model.script.append("Some 40% of city hives die in winter.")
    state = await seated.say("new debate: city bees", by=MIKA)
    assert "Starting afresh.\nNot answered:\nRen: Some 40% never borrow books." in shown(state)
    assert state.statements[0].text.startswith("Some 40% [?]")


@pytest.mark.parametrize(
    ("reply", "lines"),
    [
        ("Carnegie built 2,509 libraries, and a coffee there costs $5.", None),
        ("図書館のコーヒーは一杯500円もします。", None),
        (
            "Some 40% never borrow books.",
            ["Some 40% [?] never borrow books.", "[?] Not checked. It may or may not be true."],
        ),
    ],
)
async def test_without_sources_only_a_statistic_is_marked(seated, reply, lines):
    seated.model.script.append(reply)
    state = await seated.say("Sceptic?", by=MIKA)
    assert shown(state)[-1].splitlines()[1:] == (lines or [reply])


@pytest.fixture
def mixed(table, monkeypatch):
    """The Sceptic has a model of its own."""
    original = table.presets.preset

    async def preset(*arguments, **options):
        cast = await original(*arguments, **options)
        first, second, third = cast.speakers
        return cast.model_copy(
            update={"speakers": (first, second.model_copy(update={"model": "other"}), third)}
        )

    monkeypatch.setattr(table.presets, "preset", preset)
    table.add_model("other", recipient="other.test").respond = ModelError(Fault.OVERLOADED, "other")
    return table


async def test_when_one_model_is_down_the_others_go_on(mixed):
    state = await mixed.debate("libraries", preset="roundtable", rounds=2)
    assert turns(state) == [(1, "dreamer"), (1, "tinkerer"), (2, "dreamer"), (2, "tinkerer")]
    assert "Sceptic gives up this turn. other is overloaded or still loading" in shown(state)[2]
    assert "goes to other.test" in shown(state)[0]


async def test_when_every_model_is_down_it_pauses(mixed):
    mixed.model.respond = ModelError(Fault.UNREACHABLE, "scripted")
    state = await mixed.debate("libraries", preset="roundtable", rounds=5)
    assert (len(events(state, Passed)), state.paused.cause.key) == (2, "models.unreachable")


@pytest.mark.parametrize("language", ["en", "ja"])
async def test_oxford_has_four_stages_and_one_evaluation(table, language):
    state = await table.debate(preset="oxford", language=language)
    assert turns(state) == [(number, side) for number in (1, 2, 3, 4) for side in ("promoter", "cautious")]
    assert len({text.splitlines()[0] for text in shown(state)[1:9]}) == 4
    assert (state.last_evaluation.first_round, state.last_evaluation.last_round) == (1, 4)
