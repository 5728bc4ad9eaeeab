"""One saved debate for each motion."""

import json
from dataclasses import asdict, dataclass, field


@dataclass
class Turn:
    speaker: str
    round: int
    text: str = ""
    """Empty for a dropped turn."""
    prefills: list[str] = field(default_factory=list)
    """Opening words that code wrote."""
    retries: int = 0
    trimmed: bool = False
    """Something that the model wrote for this turn was left out."""
    seconds: float = 0
    calls: list[dict] = field(default_factory=list)


def path_of(out, number):
    return out / f"{number:02}.json"


def save(path, turns):
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_suffix(".part")
    unfinished.write_text(json.dumps({"turns": list(map(asdict, turns))}, indent=1), "utf-8")
    unfinished.replace(path)


def load(path):
    return [Turn(**turn) for turn in json.loads(path.read_text("utf-8"))["turns"]]
