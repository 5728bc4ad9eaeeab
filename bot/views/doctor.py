"""The doctor's report."""

from collections.abc import Iterable

from bot.core.findings import Finding
from bot.views.post import Line, Post
from bot.views.strings import say

_MARKS = {"ok": "✓", "warning": "!", "problem": "✗"}


def findings_post(language: str, findings: Iterable[Finding]) -> Post:
    return Post(
        tuple(Line(f"{_MARKS[f.level]} {say(language, f.cause.key, **f.cause.values)}") for f in findings)
    )
