"""A scripted model that plays the Teacher, the Reporter and the Critic, and a feed for them to read."""

import json
import re
from email.utils import formatdate
from html import escape

from bot.core.sentences import split_sentences
from bot.features.inquiry.requests import ANGLES
from tests.standins.debater import _KANJI, _WORDS, Debater


class Classroom(Debater):
    """It debates too. Its reports quote the longest sentence of the sources shown."""

    def __call__(self, request):
        fields = list((request.schema or {}).get("properties", ()))
        japanese = not request.system[:20].isascii()
        words = iter(self._words(_KANJI if japanese else _WORDS, 21))
        if "questions" in fields:
            reply = {"questions": [self._question(words, japanese) for _ in range(3)]}
        elif "best" in fields:
            reply = {"best": "B", "why": self.statement(japanese), "missing": self.statement(japanese)}
        elif "cases" in fields:
            reply = {"cases": [self._report(request, words, japanese) for _ in range(2)]}
        elif ANGLES[0] in fields:
            reply = {angle: self._report(request, words, japanese) for angle in ANGLES}
        else:
            return super().__call__(request)
        return json.dumps(reply)

    def _report(self, request, words, japanese):
        sources = re.findall(r"<source [^>]*>(.*?)</source>", request.user)
        title, text = (
            ("{}と{}", "{}が{}を支えます。") if japanese else ("The {} and the {}", "A {} needs a {}.")
        )
        return {
            "quote": max((s for text in sources for s in split_sentences(text)), key=len, default=""),
            "title": title.format(next(words), next(words)),
            "explanation": text.format(next(words), next(words)),
        }

    def _question(self, words, japanese):
        english = ("Should the {} pay for the {}?", "It helps the {}.", "It harms the {}.")
        forms = ("{}は{}を負担すべきか？", "{}の助けになる。", "{}の害になる。") if japanese else english
        texts = (form.format(next(words), next(words)) for form in forms)
        return dict(zip(("question", "yes_view", "no_view"), texts, strict=True))


TODAY = formatdate(usegmt=True)


def rss(*items, date=TODAY):
    """Items are pairs of title and address."""
    entries = "".join(
        f"<item><title>{escape(title)}</title><link>{escape(link)}</link><pubDate>{date}</pubDate>"
        f"<description>{escape(title)}, our correspondent reports this morning.</description></item>"
        for title, link in items
    )
    return f'<rss version="2.0"><channel><title>World Post</title>{entries}</channel></rss>'


def is_node(number):
    return lambda message: f"#{number} " in message.content.replace("\\", "") and bool(message.embeds)
