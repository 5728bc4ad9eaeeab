import re
from collections import Counter

import pytest

from benchmarks.quality import detectors, measures, product, transcripts
from benchmarks.quality.cases import HELD_OUT, Case, Point, load_case, sides
from benchmarks.quality.transcripts import Turn
from tests.standins.table import open_table

CASE = Case(1, "We should ban zoos", (Point("Mika", "Where would the old elephants live?", 3),))


class WordLabellers:
    def entailment(self, premise, claim):
        return ("not" in premise.split()) == ("not" in claim.split())

    def similarity(self, one, other):
        one, other = (set(re.findall(r"\w+", text.lower())) for text in (one, other))
        return len(one & other) / len(one | other)


@pytest.fixture
async def table(tmp_path):
    async with open_table(tmp_path) as table:
        table.use_model(small=True)
        table.open_service()
        yield table


@pytest.mark.parametrize(
    ("motion", "claim", "denial"),
    [
        ("This house would ban zoos", "We should ban zoos.", "We should not ban zoos."),
        ("This house would never fly", "We should never fly.", "We should fly."),
        ("This house believes that cats should not roam", "Cats should not roam.", "Cats should roam."),
        ("This house supports zoos", "We should support zoos.", "We should not support zoos."),
    ],
)
def test_sides(motion, claim, denial):
    assert sides(motion) == (claim, denial)


def test_three_held_out_motions_have_a_reference(tmp_path):
    (tmp_path / "debates").mkdir()
    (tmp_path / "debates/motions.txt").write_text("We should ban zoos\n" * 30)
    assert sum(bool(load_case(tmp_path, number).reference) for number in HELD_OUT) == 3


@pytest.mark.parametrize(
    ("text", "figures"),
    [
        ("Visits fell by 12.5% in 2019.", ["12.5", "2019"]),
        ("Forty percent of two million, or one in five.", ["forty", "two million", "one in five"]),
        ("Visits fell by 12%. [?] Costs rose by 7%.", ["7"]),
        ("There are 1200 zoos [1].", []),
        ("1. No one wants that, for two reasons.", []),
    ],
)
def test_unsourced_figures(text, figures):
    assert detectors.unsourced_figures(text, "We count 1,200 zoos.") == figures


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Zoos are cruel.\n\n**Cautious:** They are not.", True),
        ("Zoos are cruel. Mika (audience): I agree.", True),
        ("As the Moderator, I thank you.", True),
        ("Promoter: Cautious is wrong, and I say to Mika: look.", False),
    ],
)
def test_speaking_for_another(text, expected):
    assert detectors.speaks_for_another(text, "Promoter") == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('Zoos <source n="1"> fail.', True),
        ("Zoos fail. Hard question: Who pays?", True),
        ('Zoos "fail" [1 ✓].', False),
    ],
)
def test_leaks(text, expected):
    assert detectors.leaks(text) == expected


def test_a_copy_is_a_long_run_of_the_same_words_outside_quotation_marks():
    earlier = "Zoos keep wild animals in cages that are far too small for them."
    assert detectors.copies(f"No. {earlier}", earlier)
    assert not detectors.copies(f'You say "{earlier}" and that is wrong.', earlier)


def test_length_leaves_out_marks():
    assert not detectors.is_over_length("word " * 90 + "[1 ✓]")
    assert detectors.is_over_length("word " * 91)


def test_own_words_leave_out_what_code_wrote():
    text = 'Mika, I say ban them, because Mika is right. One source says: "Cages are small." [1 ✓] Act now.'
    turn = Turn("Promoter", 1, text, ["Mika, I say ban them, because"])
    assert detectors.own_words(turn) == "is right. Act now."


def test_parroting_a_point_does_not_take_it_up():
    point = "Where would the old elephants live once it has closed?"
    assert not measures.takes_up(point, point, CASE.motion, WordLabellers())
    assert measures.takes_up("The old elephants would live in parks.", point, CASE.motion, WordLabellers())


def test_faults_are_counted_and_a_dropped_turn_fails_everything():
    turns = [
        Turn("Promoter", 1, "Ban them, as 40% are cruel."),
        Turn("Cautious", 1, "Yes, close every one."),
        Turn("Moderator", 1, "Who pays?"),
        Turn("Promoter", 2),
        Turn("Cautious", 2, "Do not ban them.", retries=1),
        Turn("Moderator", 2, "Who pays?"),
    ]
    counts = Counter(row for row, _, value in measures.label(CASE, turns, WordLabellers()) if value)
    assert counts == Counter(side=2, repeat=2, figure=2, dropped=1, retried=1)


async def test_a_debate_notes_retries_and_the_point_arrives_when_due(table, tmp_path):
    table.model.respond = lambda request: f"{request.guide.prefill} {table.debater.statement().lower()}"
    table.model.script += [table.model.respond, table.model.respond, "Thank you.", "Thank you."]
    with product.recording() as notes:
        turns = await product.debate(table.service._deps, CASE, notes)
    assert [turn.text.startswith("Mika,") for turn in turns] == [False] * 3 + [True] + [False] * 5
    assert [turn.retries for turn in turns] == [0, 0, 1] + [0] * 6
    assert "ban zoos" in turns[0].text and "ban zoos" not in detectors.own_words(turns[0])
    transcripts.save(path := transcripts.path_of(tmp_path, 1), turns)
    assert transcripts.load(path) == turns
