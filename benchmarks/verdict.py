"""Measures the verdict: python -m benchmarks.verdict DATA_FOLDER --out FILE [--model NAME] [--limit N]

It asks what the product asks, in both orders, without the judge's check. FILE keeps each pair's result,
so an interrupted run goes on where it stopped.
"""

import argparse
import asyncio
import json
import os
import tempfile
from pathlib import Path

from bot.config import load_settings
from bot.engine.caller import Account, Caller
from bot.features.debate.judging import verdict
from bot.features.debate.judging.judge import choose_in_both_orders
from bot.startup import open_dependencies


async def judge_pair(caller: Caller, pair: dict[str, str]) -> dict[str, object]:
    orders = verdict.requests("en", pair["topic"], [pair["a"]], [pair["b"]], await caller.prepare())
    straight, swapped = await choose_in_both_orders(caller, Account(), orders)
    outcome = "not_judged"
    if straight and swapped:
        outcome = {0: "a", 1: "b", None: "too_close"}[verdict.winner(straight, swapped)]
    firsts = [choice.first_is_better for choice in (straight, swapped) if choice]
    return {
        "id": pair["id"],
        "model": caller.info.name,
        "better": pair["better"],
        "outcome": outcome,
        "firsts": firsts,
    }


def report(results: list[dict]) -> str:
    def share(count: int, total: int) -> str:
        return f"{count} of {total}" + (f" ({count / total:.0%})" if total else "")

    outcomes = [result["outcome"] for result in results]
    decided = sum(outcome in ("a", "b") for outcome in outcomes)
    right = sum(result["outcome"] == result["better"] for result in results)
    firsts = [first for result in results for first in result["firsts"]]
    rows = {
        "Right, of the pairs that it decided": share(right, decided),
        "Right, of all pairs": share(right, len(results)),
        "Abstained: too close to call": share(outcomes.count("too_close"), len(results)),
        "Abstained: unreadable": share(outcomes.count("not_judged"), len(results)),
        "Single answers that chose the side shown first": share(sum(firsts), len(firsts)),
    }
    header = [f"| Figure | `{results[0]['model']}` |", "|---|---|"]
    return "\n".join((*header, *(f"| {name} | {value} |" for name, value in rows.items())))


def read_lines(path: Path) -> list[dict]:
    lines = path.read_text(encoding="utf-8").splitlines() if path.exists() else []
    return [json.loads(line) for line in lines]


def append_line(path: Path, result: dict[str, object]) -> None:
    with path.open("a", encoding="utf-8") as file:
        print(json.dumps(result), file=file)


async def run(pairs: list[dict], out: Path, model: str) -> None:
    done = read_lines(out)
    with tempfile.TemporaryDirectory() as home:
        own = {
            "MOOTHALL_MODEL": model,
            "MOOTHALL_HOME": home,
            "MOOTHALL_SEARCH": "none",
            "MOOTHALL_CAPS": "off",
        }
        async with open_dependencies(load_settings(environ=dict(os.environ) | own)) as deps:
            caller = deps.speaker
            if done and done[0]["model"] != caller.info.name:
                raise SystemExit(f"{out} holds the results of {done[0]['model']}. Name another file.")
            for pair in pairs[len(done) :]:
                append_line(out, await judge_pair(caller, pair))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--model", default="local")
    parser.add_argument("--limit", type=int, help="only the first so many pairs")
    arguments = parser.parse_args()
    pairs = read_lines(arguments.data / "debates" / "pairs_length_matched.jsonl")[: arguments.limit]
    if not pairs:
        parser.error(f"there are no pairs in {arguments.data / 'debates' / 'pairs_length_matched.jsonl'}")
    asyncio.run(run(pairs, arguments.out, arguments.model))
    print(report(read_lines(arguments.out)))


if __name__ == "__main__":
    main()
