"""Measures passage choice across languages: python -m benchmarks.translation DATA_FOLDER [--model NAME]

The reading is all 1,000 sentences in one language, and each query is one of them in the other.
"""

import argparse
import asyncio
import json
import random
from pathlib import Path

from benchmarks.models import open_caller
from bot.core.sources import Source
from bot.engine.caller import Account
from bot.engine.source_index import SourceIndex

_TOP = 5


async def measure(options):
    lines = (options.data / "translations/ntrex.jsonl").read_text("utf-8").splitlines()
    pairs, shelf = [json.loads(line) for line in lines], SourceIndex()
    other = "en" if options.query == "ja" else "ja"
    library = await shelf.library([Source(title="", text="\n".join(pair[other] for pair in pairs))])

    def is_found(query, sentence):
        return any(sentence.strip()[:40] in each.text for each in library.excerpts([1], query, 10_000)[:_TOP])

    plain = translated = 0
    async with open_caller(options.model) as caller:
        for pair in random.Random(0).sample(pairs, options.count):
            query = await shelf.query_for(library, [1], [pair[options.query]], caller, Account())
            plain += is_found(pair[options.query], pair[other])
            translated += is_found(query, pair[other])
    print(f"Of {options.count}, in the top {_TOP}: {translated} translated, {plain} without translation")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", default="local")
    parser.add_argument("--query", choices=("ja", "en"), default="ja", help="the queries' language")
    parser.add_argument("--count", type=int, default=100)
    asyncio.run(measure(parser.parse_args()))
