"""What the readings say to a claim or a question. A model has judged, so nothing is called true."""

from collections.abc import Sequence

from bot.core.answers import ClaimCheck
from bot.core.sources import Source
from bot.views.post import Card, Line, Post
from bot.views.sources import source_line
from bot.views.strings import say


def claim_post(language: str, sources: Sequence[Source], check: ClaimCheck, link: str = "") -> Post:
    """It links to the claim and does not repeat it, so a shared copy holds no member's words."""
    lines = [Line(say(language, "questions.about"), "note", link)] if link else []
    if passage := check.passage:
        lines += (
            Line(passage.context, "quote"),
            source_line(language, sources, passage.source, passage.page),
        )
    lines.append(Line(say(language, "questions.caution" if passage else "questions.no_passage"), "note"))
    return Post(card=Card(say(language, f"questions.{check.result}"), tuple(lines)))
