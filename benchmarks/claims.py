"""Measures the check of claims on WiCE: python -m benchmarks.claims DATA_FOLDER [--model NAME]

Results are added to --results as they come, so an interrupted run goes on where it stopped.
"""

import argparse
import asyncio
import json
import random
from collections import Counter
from pathlib import Path

from benchmarks.models import open_caller
from bot.core.sources import Source
from bot.engine.caller import Account
from bot.engine.questions import Questions
from bot.engine.source_index import SourceIndex


def read_lines(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()] if path.exists() else []


async def measure(options):
    rows = read_lines(options.data / "claims/wice.jsonl")
    random.Random(0).shuffle(rows)
    async with open_caller(options.model) as caller:
        for row in rows[len(read_lines(options.results)) :]:
            sources = [Source(title="Page", text="\n".join(row["sentences"]))]
            found = await Questions(sources, "en", caller, Account(), SourceIndex()).check_claim(row["claim"])
            with options.results.open("a", encoding="utf-8") as results:
                print(json.dumps({"label": row["label"], "result": found.result}), file=results)


def report(results):
    counts = Counter((row["label"], row["result"]) for row in results)
    for (label, result), count in sorted(counts.items()):
        print(f"{label} -> {result}: {count}")
    supported = [row["result"] == "supported" for row in results if row["label"] == "supported"]
    others = [row["result"] == "supported" for row in results if row["label"] != "supported"]
    balanced = (sum(supported) / len(supported) + 1 - sum(others) / len(others)) / 2
    print(f"Balanced accuracy {balanced:.1%}; false accepts {sum(others)} of {len(others)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", default="local")
    parser.add_argument("--results", type=Path, default=Path("claims.jsonl"))
    options = parser.parse_args()
    asyncio.run(measure(options))
    report(read_lines(options.results))
