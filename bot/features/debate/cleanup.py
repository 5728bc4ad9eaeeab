"""Keeps a speaker's own words from a reply: no labels, borrowed turns, headings or notes about the reply."""

import re
from collections.abc import Sequence
from functools import lru_cache

from bot.core.sentences import is_complete

_LINE_MARKUP = re.compile(r"^(?:-?#{1,6}\s+|[-*+>]\s+|[•・●①-⑨]\s*|\d{1,2}[.)]\s+)+")
_EMPHASIS = re.compile(r"(?<![A-Za-z0-9*_])([*_]|~~)(?=\S)([^*_~]{1,300})(?<=\S)\1(?![A-Za-z0-9])")
_SOURCE_TAG = re.compile(r"""<source n=["']?(\d{1,3})\b[^<>]{0,200}>""")
_INLINE_MARKUP = re.compile(r"\*\*|__|`+|</?(?:statement|member|source|su[bp]|br)\b[^<>]{0,200}>")
_MARKUP_SIGN = re.compile("[*_~`<]")
_TAG_LABEL = re.compile(r"""<(?:statement|member) by=["']([^"'<>]*)["'][^<>]*>""")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e\u2066-\u2069]")
_HEADING = re.compile(
    r"#{1,6}\s.*|\*\*[^*]+\*\*|【[^【】]+】|\W*(?:Round \d+\b(?! [a-z])|第\d+ラウンド(?![でのはに])).*"
)
_ABOUT_THE_REPLY = re.compile(
    r"(?:\w+[,!] )?here(?:['’]s| is) (?:my|the|an?) .{0,30}"
    r"\b(?:statement|response|reply|opening|rebuttal)\b.{0,40}:"
    r"|\(Note: (?:the (?:chair|moderator)|(?:this|my|the above) (?:statement|response|reply))\b.{0,600}\)"
    r"|以下[がは].{0,20}(?:発言|回答)です[。:：]?"
    r"|[(（\[]?(?:(?:word count|文字数)[:：] ?約?\d+ ?(?:words|文?字)?|約?\d+ ?(?:words|文?字))[)）\]]?\.?",
    re.IGNORECASE,
)
_SOURCE_LIST = re.compile(
    r"\W{0,2}(?:sources?|references?|citations?|出典|参考(?:文献|資料)?)"
    r"(?:\W?$|[:：] ?(?:\[(?!\d+\] (?-i:[a-z]))|http))",
    re.IGNORECASE,
)
_FIRST_PERSON = re.compile(r"\b(?:I|[Mm]y|[Ww]e)\b|私")
_SECOND_PERSON = re.compile(r"your?\b|あなた", re.IGNORECASE)


def plain(sentence: str) -> str:
    if sentence[:1].isalpha() and sentence.isprintable() and not _MARKUP_SIGN.search(sentence):
        return " ".join(sentence.split())
    labelled = _TAG_LABEL.sub(r"\1: ", _CONTROL.sub("", sentence))
    bare = _INLINE_MARKUP.sub("", _SOURCE_TAG.sub(r"[\1]", _LINE_MARKUP.sub("", labelled)))
    return " ".join(_EMPHASIS.sub(r"\2", bare).split())


def split_label(sentence: str, names: tuple[str, ...]) -> tuple[str, str]:
    """The name that labels a plain sentence ("" if none), in lower case, and the rest of it."""
    match = _label_pattern(names).match(sentence)
    if match is None:
        return "", sentence
    return (match["name"] or match["bracketed"]).casefold(), sentence[match.end() :].lstrip()


@lru_cache(maxsize=64)
def _label_pattern(names: tuple[str, ...]) -> re.Pattern[str]:
    name = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    aside = r"(?:\s?[(（][^()（）]{0,40}[)）])?"
    return re.compile(
        rf"[^\w\"“「]{{0,6}}?(?:(?P<name>{name}){aside}\*?\s?(?:[:：]\*?|$|(?=「(?![^」]*」[とのはにをがっ])))"
        rf"|[\[【]\W{{0,3}}(?P<bracketed>{name})[\]】][:：]?)",
        re.IGNORECASE,
    )


class Voice:
    """Follows who is speaking in a reply, to keep only the speaker's own sentences."""

    def __init__(
        self,
        speaker: str,
        other_agents: Sequence[str],
        members: Sequence[str],
        answering: Sequence[str],
        chairs: bool,
    ) -> None:
        self.names = (speaker, *other_agents, *members)
        taken = {name.casefold() for name in self.names}
        # A chair may label its words with its part, as a prompt names it.
        self._own_labels = (speaker.casefold(), *(n for n in ("chair", "議長") if chairs and n not in taken))
        self.is_finished = False
        """Whether the rest of the reply is someone else's turn, or the model's own list of sources."""
        self._members = {name.casefold() for name in members}
        self._answering = {name.casefold() for name in answering}
        self._chairs = chairs
        self._is_own = True

    def own_words(self, raw: str, so_far: str) -> str:
        """The speaker's own words in one sentence, given the statement before it."""
        sentence = plain(raw)
        label, rest = split_label(sentence, (*self.names, *self._own_labels[1:]))
        if label in self._own_labels:
            self._is_own = True
        elif label and self._is_own and self._addresses(label, rest, so_far):
            return sentence
        elif label or (so_far and _SOURCE_LIST.match(sentence)):
            self._is_own, self.is_finished = False, bool(so_far)
        elif (_HEADING.fullmatch(raw) and not is_complete(sentence)) or _ABOUT_THE_REPLY.fullmatch(sentence):
            return ""
        return rest if self._is_own else ""

    def _addresses(self, name: str, rest: str, so_far: str) -> bool:
        """Whether a label addresses someone ("Mika: you are right") instead of opening their turn."""
        # A chair sums up each side under its name, but never in the first person.
        if _SECOND_PERSON.match(rest) or (self._chairs and rest and not _FIRST_PERSON.search(rest)):
            return True
        if not so_far:
            return name in self._members
        return name in self._answering and name not in so_far.casefold()
