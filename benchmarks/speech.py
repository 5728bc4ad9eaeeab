"""Measures the checks on statements: python -m benchmarks.speech DATA_FOLDER [FILE...] [--model NAME]

The files are like tests/speech/cases.toml. A debate's `page` names its reading in the data folder, and
`{START:END}` in a statement stands for those characters of that page, which may not be copied here.
The model only translates, where a statement and its reading are in different languages.
"""

import argparse
import asyncio
import json
import re
import tomllib
from collections import Counter
from pathlib import Path

from benchmarks.models import open_caller
from bot.core.language import language_of
from bot.core.sources import Source
from bot.engine.caller import Account
from bot.engine.source_index import SourceIndex
from bot.evidence.marks import is_doubted, without_marks
from bot.evidence.review import Reviewer
from bot.features.debate.statement.checks import Standards, StatementChecker
from bot.features.debate.statement.repetition import Said

KEPT_ASIDE = sorted(Path(__file__).with_name("statements").glob("*.toml"))
_NAMES = {"en": ("Moderator", "Promoter", "Cautious"), "ja": ("司会", "推進派", "慎重派")}
_LENGTH = {"en": 90, "ja": 300}


async def check(reply, debate, reading, caller):
    language, shelf, said = language_of(debate["topic"]), SourceIndex(), Said()
    library, names = await shelf.library([Source(title="", text=reading)]), _NAMES[language]
    reviewer = Reviewer(library, debate["topic"], "\n".join(debate["openings"]), names, shelf.translations)
    for opening in debate["openings"]:
        said.add(opening)

    def through_gate():
        gate = StatementChecker(
            Standards(language, _LENGTH[language], names[0], names[1:], (), said, reviewer, chairs=True)
        )
        gate.feed(reply)
        gate.end_reply(truncated=False)
        return gate.result()

    await shelf.translate(through_gate().untranslated, caller, Account())
    return through_gate()


def is_right(expected, reply, false, checked):
    """A planted falsehood must be marked in its own sentence, and no statement may lose a word."""
    if without_marks(checked.text) != without_marks(reply):
        return False
    if expected == "marked":
        pattern = r"(?: ?\[[^\[\]]+\])*".join(map(re.escape, false)) + r".*?(?:[.。?？!](?:\s|$|(?<=。))|$)"
        return bool((sentence := re.search(pattern, checked.text)) and is_doubted(sentence[0]))
    return not checked.flaws and (
        "✗" not in checked.text if expected == "kept" else not is_doubted(checked.text)
    )


async def measure(options, caller):
    pages = json.loads((options.data / "pages/expected.json").read_text("utf-8"))
    counts = Counter()
    for path in options.files or KEPT_ASIDE:
        file = tomllib.loads(path.read_text("utf-8"))
        for case in file["cases"]:
            debate = file["debates"][case["debate"]]
            reading = debate.get("reading") or pages[f"{debate['page']}.html.gz"]["text"]
            reply, false = (_filled(case.get(name, ""), reading) for name in ("reply", "false"))
            checked = await check(reply, debate, reading, caller)
            right = is_right(case["expect"], reply, false, checked)
            counts[case["expect"], path.stem, right] += 1
            if not right:
                print(f"Wrong ({case['expect']}, {case['kind']}): {checked.text}")
    for expected, name in sorted({key[:2] for key in counts}):
        right = counts[expected, name, True]
        print(f"| {expected} | {name} | {right} of {right + counts[expected, name, False]} |")


def _filled(text, page):
    return re.sub(r"\{(\d+):(\d+)\}", lambda span: page[int(span[1]) : int(span[2])], text)


async def run(options):
    async with open_caller(options.model) as caller:
        await measure(options, caller)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("files", type=Path, nargs="*")
    parser.add_argument("--model", default="local")
    asyncio.run(run(parser.parse_args()))
