"""Statements as a capable model writes them, each as the third of a real debate."""

import tomllib
from pathlib import Path

import pytest

from bot.evidence.marks import is_doubted, without_marks
from tests.standins.table import open_table

FILE = tomllib.loads(Path(__file__).with_name("cases.toml").read_text(encoding="utf-8"))


@pytest.mark.parametrize("streams", [False, True])
@pytest.mark.parametrize("case", FILE["cases"], ids=lambda case: f"{case['debate']}: {case['kind']}")
async def test_honest_words_arrive_as_written_and_false_ones_are_marked(tmp_path, case, streams):
    debate, reply = FILE["debates"][case["debate"]], case["reply"]
    reading = FILE["debates"][debate.get("reading_from", case["debate"])]["reading"]
    debate = FILE["debates"][debate.get("like", case["debate"])]
    async with open_table(tmp_path) as table:
        table.output.streams = streams
        table.model.script += debate["openings"]
        table.model.respond = reply
        text = (await table.debate(debate["topic"], rounds=1, readings=[reading])).statements[2].text
    assert without_marks(text) == without_marks(reply)
    if case["expect"] == "marked":
        assert is_doubted(text.partition(case["false"])[2][:20])
    else:
        assert "✗" not in text and (case["expect"] == "kept" or not is_doubted(text))
        assert sum(request.schema is None for request in table.model.requests) == 3
