import pytest

from bot.core.erasure import erase
from bot.core.events import Restarted
from bot.core.feature import replay
from bot.core.sources import GroundedBy
from bot.features.debate.events import FloorClosed, FloorGiven, SideTaken
from bot.features.debate.exports.argument_map import argument_maps
from bot.features.debate.framing import as_asked
from bot.views.exports.files import export_kinds
from tests.features.debate.exports.logs import MIKA, REN, Log, panel
from tests.standins.table import open_table

REASON = "stalls bring shoppers into the town centre."


@pytest.mark.parametrize(
    ("preset", "expected"),
    [
        ("panel", [{}, {}, {}, {"2": "attacks"}, {"4": "attacks"}, {}]),
        ("oxford", [{}, {}, {"2": "attacks"}, {"3": "attacks"}]),
        ("roundtable", [{}, *({str(number): "answers"} for number in range(1, 6))]),
    ],
)
async def test_each_preset_s_statements_bear_on_those_that_they_were_asked_to_answer(
    tmp_path, preset, expected
):
    async with open_table(tmp_path) as table:
        [argument] = argument_maps(await table.debate(preset=preset, rounds=2))
    statements = [node for node in argument.nodes.values() if node.kind == "statement"]
    own_side = [{n.role: "supports"} if n.role in ("for", "against") else {} for n in statements]
    assert [node.relations for node in statements] == [a | b for a, b in zip(own_side, expected, strict=True)]
    assert ("for" in argument.nodes) == (preset != "roundtable")


def test_a_small_model_attacks_only_what_it_was_shown():
    log = Log(small_model=True)
    log.frame()
    for round_number in (1, 2, 3):
        log.speak("pro", round_number)
        log.speak("con", round_number)
    assert [number for number, to in log.relations().items() if "attacks" in to.values()] == ["3", "4"]


def test_a_practice_turn_is_its_side_s_statement_and_a_comment_takes_no_side():
    log = Log()
    log.frame()
    team = log.add(SideTaken(author=REN, side="for", turn_seconds=60))
    log.add(FloorGiven(speaker="pro", round=1, seconds=60, team=[team]))
    member_statement = log.write(f"Hello. The {REASON} Really [?]")
    comment = log.write("Well said", MIKA, reply_to=member_statement)
    log.add(FloorClosed(speaker="pro", round=1, parts=[member_statement], rival="con"))
    log.speak("con", 1, answers=[member_statement])
    log.speak("con", 0, answers=[comment])
    assert log.relations() == {
        "1": {"for": "supports"},
        "2": {"1": "answers"},
        "3": {"against": "supports", "1": "attacks"},
        "4": {"2": "answers"},
    }
    turn = log.nodes()["1"]
    assert (turn.speaker, turn.text, turn.doubts) == ("Ren", f"The {REASON}", ())


def test_marks_survive_wherever_they_stood_and_grounded_text_is_never_cut():
    log = Log()
    log.frame()
    log.speak("pro", 1, f"The {REASON} Sales soar [?].")
    log.speak("con", 1, f'Buses crawl past {"shops and " * 80}"empty stalls" [✗].')
    log.speak("pro", 2, f"The {REASON} More.", grounded_by=GroundedBy(links=(), queries=()))
    unsourced, long, grounded = (log.nodes()[number].text for number in "123")
    assert unsourced == f"The {REASON} [?]" and long.endswith("… [✗]")
    assert "stalls" not in grounded and f"The {REASON} More." in log.export("md").decode()


def test_a_new_debate_has_its_own_map_and_attacks_nothing_in_the_old_one():
    log = panel()
    log.add(Restarted(author=MIKA, topic=""))
    log.add(Restarted(author=MIKA, topic="Zoos"))
    log.frame("Zoos should close.")
    log.speak("pro", 2)
    log.write("As you said before", reply_to=4)
    old, new = argument_maps(log.state)
    assert (len(old.nodes), new.nodes["motion"].text) == (11, "Zoos should close.")
    assert log.relations() == {"8": {"for": "supports"}, "9": {}}
    assert [*old.seqs, *new.seqs] == [record.seq for record in log.state.records]


@pytest.mark.parametrize("kind", export_kinds())
def test_erased_words_are_in_no_export_and_an_empty_debate_has_one(kind):
    log = panel()
    log.finish()
    changed = {record.seq: record for record in erase(log.state.records, lambda event: True, topic=True)}
    log.state = replay("test", [changed.get(record.seq, record) for record in log.state.records])
    assert log.nodes()["motion"].text == "(erased)"
    assert log.relations()["5"] == {"against": "supports"}
    content = log.export(kind)
    assert not [word for word in (b"Mika", b"Ren,", b"gran ", b"buses go", b"high street") if word in content]
    assert Log().export(kind)


@pytest.mark.parametrize(
    ("language", "topic", "answers"),
    [("en", "Should cars go?", ["Yes.", "No."]), ("ja", "車を禁止すべきか", ["はい", "いいえ"])],
)
def test_the_positions_on_a_yes_or_no_question_do_not_repeat_it(language, topic, answers):
    log = Log(topic, language)
    log.add(as_asked(topic, language))
    assert [node.text for node in log.nodes().values()] == [topic, *answers]
