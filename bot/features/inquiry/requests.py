"""What each agent is asked, and the shape that its reply must have."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from bot.core.language import estimate_tokens, shorten
from bot.core.model import ModelInfo, ModelRequest
from bot.core.prompts import phrase, quoted
from bot.core.replies import object_schema
from bot.evidence.library import Excerpt
from bot.evidence.marks import without_marks
from bot.evidence.review import Miscited
from bot.features.inquiry.events import Task
from bot.features.inquiry.state import InquiryState, Node

ANGLES = ("background", "supporters_view", "critics_view")
LETTERS = ("A", "B", "C")
_REPLY_TOKENS = {"en": 900, "ja": 1500}
_NODE_LENGTH, _ANCESTOR_LENGTH = 800, 120
_ANCESTORS, _NOTES, _KNOWN = 4, 3, 9
_EVIDENCE_CHARS, _SMALL_EVIDENCE_CHARS = 6000, 1200
_SHOWN_REPLY_LENGTH = 2500
_TEXT = {"type": "string"}


def evidence_budget(state: InquiryState, task: Task, model: ModelInfo, retry: str) -> int:
    """How many characters of sources fit in the request."""
    bare = request(state, task, model, (), retry)
    room = model.context_tokens - bare.max_tokens - estimate_tokens(bare.system + bare.user) - 300
    return max(0, min(_SMALL_EVIDENCE_CHARS if model.small else _EVIDENCE_CHARS, int(room / 1.5)))


def questions_on(state: InquiryState, node: int) -> list[Node]:
    return [state.nodes[number] for number in state.done[Task(action="questions", node=node)]]


def request(
    state: InquiryState, task: Task, model: ModelInfo, excerpts: Sequence[Excerpt], retry: str = ""
) -> ModelRequest:
    text, agent = partial(phrase, f"inquiry_{state.language}"), state.agent_for(task.action)
    blocks = [
        text("material.source", number=e.source, title=quoted(shorten(e.title, 100)), text=quoted(e.text))
        for e in excerpts
    ]
    blocks += _context(state, task)
    ask = text(f"ask.{task.action}")
    if task.action in ("points", "yes", "no"):
        ask += f" {text('ask.with_sources' if excerpts else 'ask.without_sources')}"
    blocks += [ask, *filter(None, [retry])]
    system = text("system.full", name=agent.name, character=agent.character)
    return ModelRequest(
        system,
        "\n\n".join(blocks),
        max_tokens=min(_REPLY_TOKENS[state.language], model.context_tokens // 2),
        temperature=agent.temperature,
        schema=_schema(task, bool(excerpts)),
    )


def retry(state: InquiryState, reply: str, flaw: str, miscited: Sequence[Miscited]) -> str:
    """Shows the model what it wrote, and exactly what is wrong with it."""
    lines = [phrase(state.language, "retry.reply", reply=quoted(shorten(reply, _SHOWN_REPLY_LENGTH)))]
    lines += (phrase(state.language, f"retry.{each.kind}", words=quoted(each.words)) for each in miscited)
    return "\n".join((*lines, phrase(f"inquiry_{state.language}", f"flaw.{flaw or 'again'}")))


def _context(state: InquiryState, task: Task) -> list[str]:
    text = partial(phrase, f"inquiry_{state.language}")
    *above, node = state.branch(task.node)
    children = [state.nodes[child] for child in node.children]
    path = above[:1] + above[1:][-_ANCESTORS:]
    blocks = [text("material.branch", text=" › ".join(map(_brief, path)))] if path else []
    blocks.append(text("material.subject", text=quoted(shorten(without_marks(node.words), _NODE_LENGTH))))
    notes = [child for child in children if child.is_members and child.words]
    blocks += (text("material.note", text=quoted(shorten(note.words, 300))) for note in notes[-_NOTES:])
    if task.action == "feedback":
        for letter, question in zip(LETTERS, questions_on(state, node.id), strict=True):
            blocks.append(text("material.question", letter=letter, text=quoted(question.words)))
    elif task.action == "points" and above:
        known = [
            state.nodes[n] for n in above[-1].children if n != node.id and state.nodes[n].kind == "point"
        ]
        blocks += [text("material.known", text="; ".join(map(_brief, known[:_KNOWN])))] if known else []
    return blocks


def _brief(node: Node) -> str:
    return quoted(shorten(node.content.title or node.words, _ANCESTOR_LENGTH))


def _schema(task: Task, has_sources: bool) -> dict[str, Any]:
    def texts(*names: str) -> dict[str, Any]:
        return object_schema(dict.fromkeys(names, _TEXT))

    def several(item: dict[str, Any], least: int) -> dict[str, Any]:
        return {"type": "array", "items": item, "minItems": least, "maxItems": 3}

    if task.action == "questions":
        return object_schema({"questions": several(texts("question", "yes_view", "no_view"), 3)})
    if task.action == "feedback":
        return object_schema({"best": _TEXT | {"enum": list(LETTERS)}, "why": _TEXT, "missing": _TEXT})
    # The quotation comes first, so that the point is written from it.
    report = texts(*["quote"] * has_sources, "title", "explanation")
    if task.action == "points":
        return object_schema(dict.fromkeys(ANGLES, report))
    return object_schema({"cases": several(report, 2)})
