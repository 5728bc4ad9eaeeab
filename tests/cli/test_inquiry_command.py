import json
from collections import Counter
from pathlib import Path

import pytest

from tests.standins.classroom import Classroom, rss
from tests.standins.web import PARAGRAPHS, TITLE, Site


@pytest.fixture(autouse=True)
def classroom(model, monkeypatch):
    model.respond = Classroom()
    monkeypatch.setenv("MOOTHALL_ALLOW_HOSTS", "127.0.0.1")


def test_depth_expands_every_branch_of_the_first_new_story(moothall, serve):
    site = serve(Site())
    feed = site.serve("/feed", rss((TITLE, site.url("/gone"))))
    result = moothall("inquiry", "--feed", site.url("/dead"), "--feed", feed, "--depth", 2, "--json")
    lines = result.lines()
    assert result.status == 0
    assert all(line.keys() >= {"discussion", "kind", "id", "parent", "title", "text"} for line in lines)
    kinds = Counter(line["kind"] for line in lines if line["id"])
    assert kinds == {"topic": 1, "point": 12, "question": 9, "feedback": 3}
    assert all(point["citations"][0]["found"] for point in result.lines("point"))

    again = moothall("inquiry", "--feed", feed, "--json")
    assert again.status == 1 and "no new story" in again.err


def test_piped_commands_steer_it_and_it_resumes_from_any_node(moothall, tmp_path):
    (reading := tmp_path / "reading.txt").write_text("\n\n".join(PARAGRAPHS))
    commands = b"/questions 2\n/yes 2\n/yes 5\n/note 5 Ask <b>us</b>\n/map\n/debate 6\n"
    first = moothall("inquiry", "Exams and AI", "--url", reading, "--json", stdin=commands)
    discussion = first.lines("topic")[0]["discussion"]
    assert [(case["parent"], case["side"]) for case in first.lines("case")] == [(5, "yes")] * 2
    assert "cannot be done with #2" in first.err and first.lines("outcome")[0]["parent"] == 6
    assert Path(f"moothall-{discussion}.png").read_bytes().startswith(b"\x89PNG")

    later = moothall("resume", discussion, "--json", stdin=b"/more 11\n")
    assert [(point["id"], point["parent"]) for point in later.lines("point")] == [
        (13, 11),
        (14, 11),
        (15, 11),
    ]
    nodes = json.loads(moothall("export", discussion, "--format", "json").out)["nodes"]
    assert len(nodes) == 15 and nodes[10]["speaker"] == "Guest"
    assert r"#### \#11 Note · Ask \<b\>us\</b\>" in moothall("export", discussion).out
    assert moothall("export", discussion, "--format", "png", "--out", "map.png").status == 0


def test_a_reply_that_does_not_fit_is_asked_for_once_more_and_then_reported(moothall, model):
    half = json.dumps({"background": {"title": "Hives", "explanation": "They are old."}})
    model.queue(half, half)
    result = moothall("inquiry", "City bees", "--json")
    assert (result.status, model.count, result.lines("point")) == (1, 2, [])
    assert "lacked a field" in model.requests[1].user and "right form" in result.err


def test_a_cap_pauses_it_and_keeps_what_was_paid_for(moothall, model, monkeypatch):
    monkeypatch.setenv("MOOTHALL_CAP_DEBATE_CALLS", "3")
    result = moothall("inquiry", "City bees", "--depth", 2, "--json")
    assert (result.status, model.count) == (1, 3)
    assert len(result.lines("point") + result.lines("question")) == 9
