"""Splits text into messages that fit, losing nothing and keeping code blocks whole in each."""

import re

from bot.core.sentences import sentence_spans

_FENCE = re.compile(r"```(?:([\w+#.-]{1,20})(?=\n))?")
_OPEN_ADDRESS = re.compile(r"<[^\s<>]*\Z")
_CLOSE = "\n```"


def split_message(text: str, limit: int = 2000) -> list[str]:
    parts = []
    reopening = ""
    while len(reopening) + len(text) > limit:
        cut = _cut_point(text, limit - len(reopening) - len(_CLOSE))
        part, text = reopening + text[:cut], text[cut:]
        reopening = _open_fence(part)
        parts.append(part.removesuffix("\n") + _CLOSE if reopening else part)
    parts.append(reopening + text)
    return [part for part in parts if part.strip()]


def _cut_point(text: str, room: int) -> int:
    """After a line, else a sentence, else a word, as long as that fills half the room."""
    head = text[:room]
    sentence_starts = [start for start, _ in sentence_spans(head)]
    for cut in (head.rfind("\n") + 1, sentence_starts[-1] if sentence_starts else 0, head.rfind(" ") + 1):
        if cut > room // 2:
            return cut
    # Not inside a bracketed address or a fence, and not between a backslash and what it escapes.
    head = _OPEN_ADDRESS.sub("", head) or head
    return len(head.rstrip("`\\")) or room - room % 2


def _open_fence(part: str) -> str:
    fences = list(_FENCE.finditer(part))
    return f"```{fences[-1][1] or ''}\n" if len(fences) % 2 else ""
