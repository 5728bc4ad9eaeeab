from dataclasses import replace

import pytest

from bot.adapters.painter import paint
from bot.engine.dependencies import Defaults
from bot.features.experiment.conditions import plan_conditions
from bot.features.experiment.debates import RunOutput
from bot.features.experiment.design import Condition, Design
from bot.features.experiment.estimate import estimate
from bot.features.experiment.progress import SavedProgress
from tests.standins.table import TOPIC, open_table

POINTS = ("Who pays?", "What about parking?", "Who checks?", "Is it fair?")


@pytest.fixture
async def table(tmp_path):
    async with open_table(tmp_path) as table:
        yield table


@pytest.fixture
def estimate_and_run(table, tmp_path):
    async def both(topic=TOPIC, **factors):
        table.open_service()
        output = RunOutput(replace(table.service._deps, painter=paint))
        table.service = output.service
        design = Design("", "en", (Condition("A", topic, **factors),), tmp_path)
        [plan] = await plan_conditions(output.service, design, {})
        needs = await estimate(output.service._deps.models, [plan])
        assert not table.model.requests
        await output.check_judge(plan)
        assert (await output.run(plan, 1, SavedProgress(tmp_path))).status == "complete"
        return needs

    return both


@pytest.mark.parametrize("small", [False, True])
@pytest.mark.parametrize(
    "factors",
    [
        {},
        {"topic": "We should ban zoos"},
        {"topic": "Homework", "thinking": True},
        {"comments": POINTS[:1]},
        {"comments": POINTS, "comments_after": 0, "preset": "oxford"},
        {"comments": POINTS, "comments_after": 2, "thinking": True},
        {"comments": ("Moderator, who pays?", "Cautious, who checks?")},
        {"comments": POINTS[:2], "preset": "roundtable"},
    ],
    ids=str,
)
async def test_the_calls_estimated_are_the_calls_made(table, estimate_and_run, small, factors):
    def respond(request):
        if not (guide := request.guide):
            return table.debater(request)
        return guide.choices[0] if guide.choices else f"{guide.prefill} {table.debater.statement().lower()}"

    table.use_model(small=small)
    table.model.respond = respond
    needs = await estimate_and_run(rounds=2, **factors)
    assert needs.calls == len(table.model.requests) + table.model.positions_asked


async def test_long_comments_count_towards_the_cost(table, estimate_and_run):
    table.model.price = lambda read, written: read
    short = await estimate_and_run(rounds=1, comments=("Who pays?",))
    table.model.requests.clear()
    long = await estimate_and_run(rounds=1, comments=("Who pays for it all? " * 190,))
    assert long.cost - short.cost > 1000


async def test_every_turn_that_searches_google_is_charged_for(table, estimate_and_run):
    table.use_model(grounds=True)
    table.defaults = Defaults(grounding=True)
    needs = await estimate_and_run(rounds=4, search=True)
    assert sum(request.grounded for request in table.model.requests) == 4
    assert needs.cost == pytest.approx(4 * 0.014)
