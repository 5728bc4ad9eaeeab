import pytest

from bot.core.sources import Document
from bot.features.debate.framing import as_clause
from tests.features.debate.test_practice import argue, practise
from tests.standins.table import REN

FACTS = [
    "Average marks in exams with AI tools rose sharply at Northfield last year.",
    "Several universities found that AI tools made cheating in exams harder to prove.",
    "Blind students said that screen readers finally let them finish their exams.",
]


@pytest.fixture
def small(table):
    def guided(request):
        if not (guide := request.guide):
            return table.debater(request)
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


async def test_a_practice_turn_is_rebutted_and_the_chair_hears_it_under_the_member_s_name(small):
    await practise(small, rounds=1)
    member_statement = "Exams should be like work. Every office uses these tools."
    state = await argue(small, member_statement)
    rebuttal = next(s for s in state.statements if s.speaker == "cautious")
    assert rebuttal.text.startswith(("That is too optimistic", "Despite that argument"))
    assert any(f'Mika says: "{member_statement}"' in request.user for request in small.model.requests)
    assert 'Mika said: "Exams should be like work."' in [
        line for request in small.model.requests for line in request.user.splitlines()
    ]


@pytest.mark.parametrize(
    ("claim", "topic", "clause"),
    [
        ("Israel should open the port.", "Israel should open the port", "Israel should open the port"),
        ("New Zealand should join.", "New Zealand should join", "New Zealand should join"),
        ("New homes should be smaller.", "New homes should be smaller", "new homes should be smaller"),
        ("Google should be split.", "Should Google be split?", "Google should be split"),
        ("Zoos should Close.", "Should Zoos Close?", "zoos should Close"),
        ("AI should vote.", "AI should vote", "AI should vote"),
    ],
)
def test_a_name_keeps_its_capital_inside_a_sentence(claim, topic, clause):
    assert as_clause(claim, topic) == clause
