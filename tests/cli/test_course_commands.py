"""`moothall readings`, `ask`, `quiz`, `check --claim` and `forget`."""

import json
from pathlib import Path

import pytest
from anki.collection import Collection, ImportCsvRequest
from bs4 import BeautifulSoup

from bot.features.course.state import Question
from bot.features.course.views import anki_file
from tests.standins.course import OTTERS, PILOT, Tutor


@pytest.fixture(autouse=True)
def files(model):
    model.respond = Tutor()
    Path("pilot.txt").write_text(PILOT, encoding="utf-8")
    Path("otters.txt").write_text(OTTERS, encoding="utf-8")


def imported(path, folder):
    """Each note's fields, as Anki's own importer reads them."""
    collection = Collection(str(folder / "collection.anki2"))
    try:
        for _ in range(2):
            metadata = collection.get_csv_metadata(str(path), None)
            collection.import_csv(ImportCsvRequest(path=str(path), metadata=metadata))
        return [collection.get_note(note).fields for note in collection.find_notes("")]
    finally:
        collection.close()


def test_readings_are_kept_by_course_and_a_bad_one_keeps_no_other_out(moothall):
    result = moothall("readings", "add", "missing.txt", "pilot.txt", "--course", "Exams")
    assert result.status == 1 and "missing.txt" in result.err and "Added: 1. pilot.txt" in result.out
    assert [
        line["title"] for line in moothall("readings", "list", "--course", "exams", "--json").lines()
    ] == ["pilot.txt"]
    assert "no readings" in moothall("readings", "list").out
    assert moothall("readings", "remove", "2", "--course", "exams").status == 1
    assert "Removed" in moothall("readings", "remove", "1", "--course", "exams").err


def test_ask_gives_citations_as_a_statement_s(moothall):
    assert "readings add" in moothall("ask", "How long did marking take?").err
    moothall("readings", "add", "otters.txt", "pilot.txt")
    [answer] = moothall("ask", "How long did marking take?", "--json").lines()
    assert [(c["title"], c["page"], c["found"]) for c in answer["citations"]] == [("pilot.txt", 2, True)]
    [answer] = moothall("ask", "How long did marking take?", "--url", "otters.txt", "--json").lines()
    assert (answer["covered"], answer["citations"]) == (False, [])


def test_a_debate_draws_on_its_course_and_on_no_other(moothall, model):
    moothall("readings", "add", "pilot.txt", "--course", "exams")
    assert (
        "pilot.txt" in moothall("debate", "We should allow tools", "--rounds", "1", "--course", "exams").out
    )
    assert "pilot.txt" not in moothall("debate", "We should allow tools", "--rounds", "1").out


def test_a_quiz_is_asked_in_the_terminal_and_exported(moothall, model, tmp_path):
    moothall("readings", "add", "pilot.txt")
    result = moothall("quiz", stdin="what\nＡ\n2\n".encode())
    assert result.out.count("The answer") == 2 and result.err.count("Type a letter") == 3
    assert moothall("quiz", "--export", "cards.txt").status == 0 and model.count == 1
    assert len(imported(Path("cards.txt").absolute(), tmp_path)) == 2
    assert "could not be written" in moothall("quiz", "--export", "no/cards.txt").err


def test_text_in_a_card_stays_text(tmp_path):
    texts = ['=1+1 "q"\t<img src=x> [sound:a.mp3] {{c1::x}}', "#html:false\n採点 & 🎓 \\(x\\)"]
    questions = [
        Question(
            id=str(n), subject="s", text=text, options=(text, "b"), right=0, why="", passage=text, source="s"
        )
        for n, text in enumerate(texts)
    ]
    (tmp_path / "cards.txt").write_bytes(anki_file(questions).content)
    notes = imported(tmp_path / "cards.txt", tmp_path)
    assert sorted(BeautifulSoup(front, "lxml").text for front, _ in notes) == sorted(
        " ".join(t.split()) for t in texts
    )
    assert not any(sign in "".join(fields) for fields in notes for sign in ("<img", "[sound", "{{"))


def test_a_claim_is_checked_against_a_reference(moothall, model):
    model.queue('{"passage": 2, "result": "supported"}', "No idea.")
    result = moothall("check", "pilot.txt", "--claim", "Marking took longer.", "--json")
    found = json.loads(result.out)
    assert (result.status, found["result"], found["page"]) == (0, "supported", 2) and "twice" in found[
        "context"
    ]
    assert "could not be read" in moothall("check", "pilot.txt", "--claim", "Marking took longer.").err
    assert moothall("check", "pilot.txt").status == 2


def test_forget_takes_a_member_s_id(moothall):
    assert moothall("forget", "Mika").status == 2
    assert "records of 0" in moothall("forget", "1234").err


@pytest.mark.parametrize(("prompts", "result"), [("lean", "unclear"), ("full", "supported")])
def test_a_small_model_cannot_support_a_name_that_the_reading_lacks(
    moothall, model, monkeypatch, prompts, result
):
    monkeypatch.setenv("MOOTHALL_PROMPTS", prompts)
    number = 1 if prompts == "lean" else 2
    model.respond = lambda request: json.dumps({"passage": number, "result": "supported"})

    def check(claim):
        return json.loads(moothall("check", "pilot.txt", "--claim", claim, "--json").out)["result"]

    assert (check("Marking took longer."), check("Marking took longer in Oslo.")) == ("supported", result)
