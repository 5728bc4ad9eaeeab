"""A task for a small model, one sentence at a time, each with its opening words given.

Asked for a whole object, it describes the fields instead of filling them. It cannot copy a source
faithfully either, so it only chooses a sentence. Code assembles the reply, which is checked like any other.
"""

import json
from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from bot.core.language import shorten
from bot.core.model import Guide, ModelRequest
from bot.core.prompts import phrase, prompt_file, quoted
from bot.core.sentences import is_complete, split_sentences
from bot.evidence.library import Excerpt
from bot.evidence.marks import without_marks
from bot.evidence.quotes import is_quotable
from bot.evidence.terms import terms
from bot.features.inquiry.checks import VIEWS_LENGTH
from bot.features.inquiry.events import Task
from bot.features.inquiry.requests import ANGLES, LETTERS, questions_on
from bot.features.inquiry.state import InquiryState

_FILE = "inquiry_small"
_CANDIDATES, _LONGEST_QUOTE = 6, 240
_SUBJECT_LENGTH, _TITLE_LENGTH = 300, 60
# A chosen sentence that shares less with the point does not back it.
_LEAST_SHARED_TERMS = 2


class InquiryScript:
    def __init__(
        self, state: InquiryState, task: Task, call: Callable[[ModelRequest], Awaitable[str]]
    ) -> None:
        self._state, self._task, self._call = state, task, call
        branch = state.branch(task.node)
        node = branch[-1].content
        subject = node.title if branch[-1].kind in ("topic", "question") else ""
        subject = subject or node.missing or node.text or node.title
        self._subject = quoted(shorten(without_marks(subject), _SUBJECT_LENGTH))
        name, topic = state.agent_for(task.action).name, quoted(branch[0].content.title)
        self._system = phrase(_FILE, "frame.system", name=name, topic=topic)

    async def reply(self, excerpts: Sequence[Excerpt]) -> str:
        parts = prompt_file(_FILE)[self._task.action]
        if self._task.action == "feedback":
            return json.dumps(await self._feedback(parts))
        if self._task.action == "questions":
            return json.dumps({"questions": [await self._question(part) for part in parts]})
        quotes = _quotable(excerpts)
        reports = [await self._report(part, quotes) for part in parts]
        is_points = self._task.action == "points"
        return json.dumps(dict(zip(ANGLES, reports, strict=True)) if is_points else {"cases": reports})

    async def _report(self, part: dict[str, str], quotes: list[str]) -> dict[str, str]:
        """Writes one point or case, and takes the sentence that it uses out of `quotes`."""
        quote = await self._choose(part["choose"], quotes) if quotes else ""
        if quote in quotes:
            quotes.remove(quote)
        text = await self._write(part, phrase(_FILE, "frame.source", text=quote) if quote else "")
        gist = text.removeprefix(part["lead"].strip()).strip(" ,.")
        is_backed = len(set(terms(quote)) & set(terms(gist))) >= _LEAST_SHARED_TERMS
        title = part["title"].format(gist=shorten(gist, _TITLE_LENGTH))
        return {"title": title, "explanation": text, "quote": quote if is_backed else ""}

    async def _question(self, part: dict[str, str]) -> dict[str, str]:
        question = (await self._write(part)).rstrip(".!?") + "?"
        views = {}
        for name, side in prompt_file(_FILE)["views"].items():
            view = (await self._write(side, subject=question)).removeprefix(side["lead"].strip()).strip(" ,")
            views[name] = _clipped(view[:1].upper() + view[1:])
        return {"question": question, **views}

    async def _feedback(self, parts: dict[str, Any]) -> dict[str, str]:
        questions = [quoted(node.content.title) for node in questions_on(self._state, self._task.node)]
        best = await self._choose(parts["choose"], questions)
        return {
            "best": LETTERS[questions.index(best)] if best in questions else "",
            "why": await self._write(parts["why"], subject=best),
            "missing": await self._write(parts["missing"], _listed(questions)),
        }

    async def _choose(self, ask: str, choices: Sequence[str]) -> str:
        user = f"{_listed(choices)}\n\n{ask.format(subject=self._subject)}"
        guide = Guide(choices=tuple(choices))
        return (await self._call(ModelRequest(self._system, user, 120, 0, guide=guide))).strip()

    async def _write(self, part: dict[str, str], shown: str = "", subject: str = "") -> str:
        user = f"{shown}\n\n{part['ask'].format(subject=subject or self._subject)}".strip()
        return (await self._call(ModelRequest(self._system, user, 80, guide=Guide(part["lead"], 1)))).strip()


def _listed(items: Sequence[str]) -> str:
    return "\n".join(f"- {item}" for item in items)


def _quotable(excerpts: Sequence[Excerpt]) -> list[str]:
    sentences = (quoted(sentence) for excerpt in excerpts for sentence in split_sentences(excerpt.text))
    fit = (s for s in sentences if is_complete(s) and is_quotable(s) and len(s) < _LONGEST_QUOTE)
    return list(dict.fromkeys(fit))[:_CANDIDATES]


def _clipped(view: str) -> str:
    """Ends a long view at its last comma that fits, since the model cannot count words."""
    words, most = view.split(), VIEWS_LENGTH["en"] // 2
    if len(words) <= most:
        return view
    head = " ".join(words[:most])
    clauses = head.rpartition(",")[0]
    return f"{clauses}." if len(clauses) > len(head) // 3 else f"{head}…"
