"""Reads an agent's reply into nodes: all of them, or none."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any

from bot.core.language import language_of, length_of, shorten
from bot.core.replies import json_object, text_field
from bot.core.sentences import split_sentences
from bot.core.sources import Citation
from bot.evidence.library import Excerpt, Library
from bot.evidence.marks import PLAIN_CITATION, without_marks
from bot.evidence.review import Miscited, Reviewer
from bot.evidence.terms import terms
from bot.features.debate.framing import is_yes_no
from bot.features.inquiry.events import Result, Task
from bot.features.inquiry.requests import ANGLES, LETTERS, questions_on
from bot.features.inquiry.state import InquiryState

# Words in English, characters in Japanese.
VIEWS_LENGTH = {"en": 40, "ja": 100}
_TITLE_LENGTH = {"en": 16, "ja": 50}
_TEXT_LENGTH = {"en": 140, "ja": 400}
_QUESTION_CHARS, _QUOTE_CHARS = 250, 600
_SAME = 0.7


class FlawedReply(Exception):
    """A reply that cannot be used. `flaw` is the key of what the model, and members, are told."""

    def __init__(self, flaw: str) -> None:
        self.flaw = flaw


class Checker:
    def __init__(
        self,
        state: InquiryState,
        task: Task,
        library: Library,
        excerpts: Sequence[Excerpt],
        translations: Mapping[str, str],
    ) -> None:
        self._state, self._task, self._language = state, task, state.language
        self._library, self._shown = library, list(dict.fromkeys(excerpt.source for excerpt in excerpts))
        branch = state.branch(task.node)
        self._subject = {term for node in (branch[0], branch[-1]) for term in terms(node.content.title)}
        # The Critic and the Teacher may repeat the branch's figures, which were checked when they were made.
        is_report = task.action not in ("questions", "feedback")
        given = " ".join(node.words for node in branch if not (is_report and node.action))
        if task.action == "feedback":
            given += " ".join(question.words for question in questions_on(state, task.node))
        self._reviewer = Reviewer(library, given, translations=translations)
        self.miscited: list[Miscited] = []
        """The wrong citations in the reply that was last read. They stay in its nodes, marked."""
        self.untranslated: list[str] = []

    def read(self, reply: str, is_last_try: bool) -> tuple[Result, ...]:
        """Checks a reply and gives its nodes. The last try keeps a point whose quotation is in no source."""
        found, self.miscited, self.untranslated = json_object(reply), [], []
        if self._task.action == "feedback":
            return (self._feedback(found),)
        if self._task.action == "questions":
            results = tuple(map(self._question, _objects(found.get("questions"), 3)))
            self._require_distinct([result.title for result in results])
            return results
        is_points = self._task.action == "points"
        items = (
            _objects([found.get(angle) for angle in ANGLES], 3)
            if is_points
            else _objects(found.get("cases"), 1)
        )
        results = tuple(map(self._report, items))
        self._require_distinct([without_marks(f"{result.title} {result.text}") for result in results])
        missed = [item for item, result in zip(items, results, strict=True) if not result.citations]
        is_careless = len(missed) == len(items) or any(text_field(item, "quote") for item in missed)
        if self._shown and is_careless and not is_last_try:
            raise FlawedReply("quote")
        return results

    def _report(self, item: dict[str, Any]) -> Result:
        quote = text_field(item, "quote").strip('"“”「」')
        checked = self._library.check(quote, self._shown) if 0 < len(quote) <= _QUOTE_CHARS else None
        proof = [checked] if checked and checked.result == "found" else []
        title = PLAIN_CITATION.sub("", self._text(item, "title", _TITLE_LENGTH)[0]).strip()
        text, citations = self._text(item, "explanation", _TEXT_LENGTH)
        if language_of(text) not in (self._language, None):
            raise FlawedReply("language")
        return Result(title=title, text=text, citations=tuple(dict.fromkeys((*proof, *citations))))

    def _question(self, item: dict[str, Any]) -> Result:
        question, yes, no = (self._plain(item, name) for name in ("question", "yes_view", "no_view"))
        is_one = len(split_sentences(question)) == 1 and len(question) <= _QUESTION_CHARS
        is_asked = self._language == "ja" or question.endswith("?")
        if not (is_one and is_asked and is_yes_no(question, self._language)):
            raise FlawedReply("not_yes_no")
        if sum(length_of(view, self._language) for view in (yes, no)) > VIEWS_LENGTH[self._language]:
            raise FlawedReply("long_views")
        if yes.casefold() == no.casefold():
            raise FlawedReply("same_views")
        return Result(title=question, yes=yes, no=no)

    def _feedback(self, found: dict[str, Any]) -> Result:
        if (letter := text_field(found, "best").upper()) not in LETTERS:
            raise FlawedReply("form")
        best = questions_on(self._state, self._task.node)[LETTERS.index(letter)]
        return Result(best=best.id, text=self._plain(found, "why"), missing=self._plain(found, "missing"))

    def _plain(self, item: dict[str, Any], name: str) -> str:
        return self._text(item, name, _TEXT_LENGTH)[0]

    def _text(self, item: dict[str, Any], name: str, limit: dict[str, int]) -> tuple[str, list[Citation]]:
        written = " ".join(text_field(item, name).encode(errors="replace").decode().split())
        if not any(map(str.isalnum, written)):
            raise FlawedReply("form")
        if length_of(written, self._language) > limit[self._language] or shorten(written, 1500) != written:
            raise FlawedReply("too_long")
        reviewed = self._reviewer.review_all(written)
        self.miscited += reviewed.miscited
        self.untranslated += reviewed.untranslated
        return reviewed.text, reviewed.citations

    def _require_distinct(self, texts: Sequence[str]) -> None:
        if any(overlap(first, second, self._subject) >= _SAME for first, second in combinations(texts, 2)):
            raise FlawedReply("overlap")


def overlap(first: str, second: str, subject: set[str]) -> float:
    """The share of words that they have in common, leaving out the subject's, which all of them may use."""
    one, other = set(terms(first)) - subject, set(terms(second)) - subject
    return 2 * len(one & other) / (len(one) + len(other)) if one or other else 1.0


def _objects(found: object, least: int) -> list[dict[str, Any]]:
    if not (isinstance(found, list) and least <= len(found) <= 3 and all(isinstance(i, dict) for i in found)):
        raise FlawedReply("form")
    return found
