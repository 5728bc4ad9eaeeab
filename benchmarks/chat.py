"""How members' messages are sorted, on model-labelled chat: `python -m benchmarks.chat [FILE] [--misses]`."""

import asyncio
import json
import sys
from collections import Counter
from pathlib import Path

from bot.adapters.presets import PresetFiles
from bot.core.events import Contributed, Member, Record
from bot.features.debate.controls import sort
from bot.features.debate.events import Opened
from bot.features.debate.state import DebateState

FOLDER = Path(__file__).with_name("chat_messages")
LABELS = ("aside", "to_member", "point", "question")
OUTCOMES = ("ignored", "context", "next turn", "answered")


def outcome(row, preset):
    """What becomes of the message in a debate that has just begun, where its other members have spoken."""
    opened = Opened(topic=row["motion"], language=row["language"], preset=preset, rounds=3, history_depth=6)
    state = DebateState("", Record(1, 0, opened))
    state.names |= {name: name for name in row["members"]}
    message = Contributed(
        author=Member(id="writer", name="Writer"),
        text=row["text"],
        addressee="promoter" if row["reply_to"] == "agent" else "",
        audience="members" if row["reply_to"] == "member" or row["mentions_member"] else "anyone",
    )
    found = sort(state, message)
    if found.intent == "point":
        return "answered" if found.addressee else "next turn"
    return "ignored" if found.intent == "aside" else "context"


async def outcomes(path):
    rows = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    presets = {language: await PresetFiles().preset("panel", language) for language in ("en", "ja")}
    return [(row, outcome(row, presets[row["language"]])) for row in rows]


def main():
    names = [name for name in sys.argv[1:] if name != "--misses"]
    results = asyncio.run(outcomes(Path(names[0]) if names else FOLDER / "scored.jsonl"))
    counts = Counter((row["language"], row["label"], found) for row, found in results)
    print(f"| Language | Label | {' | '.join(OUTCOMES)} |\n|---|---|{'---|' * len(OUTCOMES)}")
    for language in ("en", "ja"):
        for label in LABELS:
            print(
                f"| {language} | {label} | {' | '.join(str(counts[language, label, o]) for o in OUTCOMES)} |"
            )
    wanted = {"point": OUTCOMES[2:], "question": OUTCOMES[3:]}
    for row, found in results if "--misses" in sys.argv else ():
        if found not in wanted.get(row["label"], OUTCOMES[:2]):
            print(f"{row['label']} -> {found}: {row['text']}")


if __name__ == "__main__":
    main()
