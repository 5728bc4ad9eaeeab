"""Keeps a speaker's own words from a reply: no labels, borrowed turns, headings or notes about the reply."""

import re
from collections.abc import Sequence

from bot.core.sentences import is_complete
from bot.formats.rounds.labels import plain, split_label

_HEADING = re.compile(
    r"#{1,6}\s.*|\*\*[^*]+\*\*|【[^【】]+】|\W*(?:Round \d+\b(?! [a-z])|第\d+ラウンド(?![でのはに])).*"
)
_ABOUT_THE_REPLY = re.compile(
    r"(?:\w+[,!] )?here(?:['’]s| is) (?:my|the|an?) .{0,30}"
    r"\b(?:statement|response|reply|opening|rebuttal)\b.{0,40}:"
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


class Voice:
    def __init__(
        self,
        speaker: str,
        other_agents: Sequence[str],
        members: Sequence[str],
        answering: Sequence[str],
        chairs: bool,
    ) -> None:
        self.names = (speaker, *other_agents, *members)
        self.is_finished = False
        """The rest of the reply is someone else's turn, or the model's own list of sources."""
        self._speaker = speaker.casefold()
        self._members = {name.casefold() for name in members}
        self._answering = {name.casefold() for name in answering}
        self._chairs = chairs
        self._is_own = True

    def own_words(self, raw: str, so_far: str) -> str:
        """Of one sentence, given the statement before it."""
        sentence = plain(raw)
        label, rest = split_label(sentence, self.names)
        if label == self._speaker:
            self._is_own = True
        elif label and self._is_own and self._addresses(label, rest, so_far):
            return sentence
        elif label or (so_far and _SOURCE_LIST.match(sentence)):
            self._is_own, self.is_finished = False, bool(so_far)
        elif (_HEADING.fullmatch(raw) and not is_complete(sentence)) or _ABOUT_THE_REPLY.fullmatch(sentence):
            return ""
        return rest if self._is_own else ""

    def _addresses(self, name: str, rest: str, so_far: str) -> bool:
        """As "Mika: you are right" and "Cautious: who pays?" do, which are no turns of theirs."""
        # A chair sums up each side under its name, but never in the first person.
        if _SECOND_PERSON.match(rest) or (self._chairs and rest and not _FIRST_PERSON.search(rest)):
            return True
        if not so_far:
            return name in self._members
        return name in self._answering and name not in so_far.casefold()
