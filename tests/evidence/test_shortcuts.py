"""The quick tests that spare most sentences the long patterns never change a result."""

import random
import re

from bot.evidence import figures, marks

PIECES = (
    *("www.", "WWW.", "example", ".com", "/", "://", "arxiv:", "doi", "Source", "資料", "found in source"),
    *("verified", "check", "a third of", "forty", "million", "三割", "1", "45%", "１", "✓", "√", "&check;"),
    *" ,.'’!?-、。:：[]()（）",
)


def test_against_the_patterns_alone(monkeypatch):
    choice = random.Random(0)
    texts = ["".join(choice.choices(PIECES, k=choice.randint(1, 5))) for _ in range(5000)]
    checks = (marks.without_links, marks.with_plain_citations, figures.figures)
    quick = [check(text) for text in texts for check in checks]
    monkeypatch.setattr(marks, "_BARE_PROSE", re.compile("(?!)"))
    monkeypatch.setattr(figures, "_CANDIDATE", re.compile(""))
    assert quick == [check(text) for text in texts for check in checks]
