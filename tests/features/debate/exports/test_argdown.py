"""The Argdown export, read by the real parser."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from hypothesis import given, settings

from bot.core.events import Restarted
from tests.features.debate.exports.debates import english, japanese
from tests.features.debate.exports.logs import (
    MIKA,
    ODD,
    ODD_TEXT,
    POINT,
    QUOTE,
    Log,
    filled_with,
    one_line,
    panel,
)

MODULES = Path(__file__).parents[4] / ".tools" / "argdown" / "node_modules"


@pytest.fixture(scope="module")
def parse():
    if not (shutil.which("node") and MODULES.is_dir()):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(
            "needs Node 20 and .tools/argdown (run the npm lines of .ci/run)"
        )
    command = ["node", Path(__file__).with_name("parse_argdown.cjs")]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen(command, env=os.environ | {"NODE_PATH": str(MODULES)}, **pipes) as node:

        def parse(log):
            print(json.dumps(log.export("argdown").decode()), file=node.stdin, flush=True)
            found = json.loads(node.stdout.readline())
            assert found["errors"] == found["others"] == []
            assert not any(statement["markup"] for statement in found["statements"])
            return found

        yield parse


def test_the_parser_sees_exactly_the_statements_and_relations_and_draws_them_all(parse):
    found = parse(log := panel())
    assert {statement["title"]: statement["texts"] for statement in found["statements"]} == {
        "Motion": ["The high street should close to cars."],
        "For": ["Close it."],
        "#1 Pro": [log.state.statements[0].text],
        "#1.1 Quotation": [QUOTE],
        "#5 Ren, answers #1": ["Where would the buses go?"],
        "#6 Con, answers #5": ["Ren, the buses would jam Mill Lane outside the school."],
        "Against": ["Keep it open."],
        "#2 Con": [log.state.statements[1].text],
        "#4 Pro, attacks #2": ["Marked bays in Mill Lane would keep it within reach."],
        "#6 Con": ["Diverted traffic only moves the fumes."],
        "#7 Mika": ["My gran drives there every Saturday."],
    }
    assert found["relations"] == [
        ["For", "support", "Motion"],
        ["#1 Pro", "support", "For"],
        ["#1.1 Quotation", "support", "#1 Pro"],
        ["Against", "attack", "Motion"],
        ["#2 Con", "support", "Against"],
        ["#4 Pro, attacks #2", "attack", "#2 Con"],
        ["#6 Con", "support", "Against"],
    ]
    assert found["drawn"] == 11
    data = {statement["title"]: statement["data"] for statement in found["statements"]}
    assert data["#1.1 Quotation"]["url"] == "https://read.test/1"
    assert "[✗]" in [statement["data"].get("elsewhere") for statement in parse(english())["statements"]]


def test_an_empty_debate_parses_and_a_new_debate_is_a_section_of_its_own(parse):
    assert [statement["texts"] for statement in parse(Log(""))["statements"]] == [["(erased)"]]
    log = japanese()
    log.add(Restarted(author=MIKA, topic="動物園"))
    log.frame("動物園は閉じるべきだ。")
    log.speak("con", 1, "飼育下の繁殖が絶滅危惧種を野生に戻してきました。")
    found = parse(log)
    assert found["sections"] == ["討論1", "討論2"]
    assert found["relations"][-2:] == [["反対 2", "attack", "論題 2"], ["#13 Con", "support", "反対 2"]]


def comes_back(parse, topic, name, point, quote):
    found = parse(filled_with(topic, name, point, quote))
    texts = (topic, point, "Shoppers on foot visit more local shops.", quote, quote, POINT)
    # The odd point is among them only if it reads as an argument.
    statements = [*found["statements"][:5], found["statements"][-1]]
    assert [statement["texts"] for statement in statements] == [[one_line(text)] for text in texts]
    assert one_line(found["title"]) == one_line(topic.replace("\r", ""))
    assert one_line(statements[5]["data"]["speaker"]) == one_line(name.replace("\r", ""))
    assert len(found["relations"]) == 4 and not found["sections"]


def test_each_piece_of_syntax_comes_back_as_text(parse):
    for piece in filter(one_line, ODD):
        comes_back(parse, piece, piece, f"{piece} a {piece}", f"a{piece}b{piece}")


@settings(max_examples=150)
@given(ODD_TEXT, ODD_TEXT, ODD_TEXT, ODD_TEXT)
def test_odd_text_comes_back_the_same_and_adds_no_structure(parse, topic, name, point, quote):
    comes_back(parse, topic, name, point, quote)
