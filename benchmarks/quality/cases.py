"""What each debate is given."""

import json
import re
import tomllib
from dataclasses import dataclass
from pathlib import Path

# The first twenty motions are for tuning.
HELD_OUT = range(21, 31)
ROUNDS, MAX_WORDS = 3, 90
SPEAKERS = ("Promoter", "Cautious", "Moderator")
MEMBERS = ("Mika",)
# How many turns precede the point, so that every speaker gets some to answer.
_MOMENTS = (3, 4, 5)


@dataclass(frozen=True)
class Point:
    member: str
    text: str
    after: int


@dataclass(frozen=True)
class Case:
    number: int
    motion: str
    points: tuple[Point, ...] = ()
    title: str = ""
    reference: str = ""


def load_case(data, number):
    motion = (data / "debates/motions.txt").read_text(encoding="utf-8").splitlines()[number - 1]
    entry = tomllib.loads(Path(__file__).with_name("cases.toml").read_text(encoding="utf-8"))[str(number)]
    points = (Point(MEMBERS[0], entry["point"], _MOMENTS[number % len(_MOMENTS)]),)
    return Case(number, motion, points, entry.get("title", "Reading"), _reference(data, entry))


def _reference(data, entry):
    if "page" in entry:
        return json.loads((data / "pages/expected.json").read_text(encoding="utf-8"))[entry["page"]]["text"]
    if "claim" in entry:
        claims = map(json.loads, (data / "retrieval/claims.jsonl").read_text(encoding="utf-8").splitlines())
        return "\n".join(next(claim for claim in claims if claim["id"] == entry["claim"])["sentences"])
    return entry.get("reference", "")


def sides(motion):
    """The claim and its denial, made with none of the product's framing, whose mistakes must show."""
    claim = re.sub(r"^This house believes (that )?", "", motion)
    claim = re.sub(r"^This house would", "We should", claim)
    claim = re.sub(r"^This house supports", "We should support", claim)
    claim = f"{claim[0].upper()}{claim[1:]}."
    denial, was_negative = re.subn(r"should (not|never)", "should", claim, count=1)
    return claim, denial if was_negative else claim.replace("should", "should not", 1)
