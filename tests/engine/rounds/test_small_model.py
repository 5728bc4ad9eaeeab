import pytest

from bot.core.document import Document
from tests.standins.table import REN

FACTS = [
    "Average marks in exams with AI tools rose sharply at Northfield last year.",
    "Several universities found that AI tools made cheating in exams harder to prove.",
    "Blind students said that screen readers finally let them finish their exams.",
]


@pytest.fixture
def small(table):
    def guided(request):
        guide = request.guide
        return guide.choices[0] if guide.choices else f"{guide.prefill} {table.debater.statement().lower()}"

    table.use_model(small=True)
    table.model.respond = guided
    return table


@pytest.mark.parametrize("facts", [FACTS[:1], FACTS])
async def test_openings_never_quote_the_same_sentence(small, facts):
    state = await small.debate(rounds=1, readings=[" ".join(facts)])
    quotes = [citation.quote for statement in state.statements[:2] for citation in statement.citations]
    assert len(quotes) == len(set(quotes)) == min(len(facts), 2)


async def test_the_chair_is_made_to_end_on_a_question(small):
    await small.debate(rounds=3)
    guides = [r.guide for r in small.model.requests if "neutral chair" in r.system]
    assert [guide.question for guide in guides] == [False, True] * 3


@pytest.mark.parametrize(
    ("point", "quotes"), [("Do screen readers help blind people?", FACTS[2:]), ("What about parking?", [])]
)
async def test_an_answer_draws_on_a_source_only_if_it_bears_on_the_point(small, point, quotes):
    await small.debate(rounds=1)
    await small.service.discussions.add_reference(small.id, REN, Document("Notes", " ".join(FACTS)))
    state = await small.say(point)
    assert [citation.quote for citation in state.statements[-1].citations] == quotes
    assert (FACTS[2] in small.model.requests[-2].user) == bool(quotes)
