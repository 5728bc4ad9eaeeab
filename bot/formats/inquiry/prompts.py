"""What each agent is asked, and the shape that its reply must have."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from bot.core.events.inquiry import Task
from bot.core.language import estimate_tokens, shorten
from bot.core.model import ModelInfo, ModelRequest
from bot.core.sentences import is_complete, split_sentences
from bot.evidence.keywords import keywords
from bot.evidence.library import Excerpt
from bot.evidence.marks import without_marks
from bot.evidence.quotes import is_quotable
from bot.formats.inquiry.nodes import Node
from bot.formats.inquiry.state import InquiryState
from bot.formats.replies import object_schema
from bot.formats.wording import phrase, quoted

ANGLES = ("background", "supporters_view", "critics_view")
LETTERS = ("A", "B", "C")
_REPLY_TOKENS = {"en": 900, "ja": 1500}
_NODE_LENGTH, _ANCESTOR_LENGTH = 800, 120
_ANCESTORS, _NOTES, _KNOWN = 4, 3, 9
_EVIDENCE_CHARS, _SMALL_EVIDENCE_CHARS = 6000, 1200
_SMALL_QUOTES = 8
_TEXT = {"type": "string"}
# A small model keeps to a form only if its grammar allows no other.
_WORD = "[a-zA-Z][a-zA-Z'-]{0,19}"
_SMALL = {
    "title": f"^[A-Z][a-zA-Z]{{0,19}}( {_WORD}){{1,8}}$",
    "sentence": f"^[A-Z][a-zA-Z]{{0,19}}(,? {_WORD}){{6,45}}\\.$",
    "view": f"^[A-Z][a-zA-Z]{{0,19}}(,? {_WORD}){{4,19}}\\.$",
    "question": f"^(Should|Is|Are|Can|Does) {_WORD}(,? {_WORD}){{2,24}}\\?$",
}


def search_query(state: InquiryState, task: Task) -> str:
    """The node's own keywords, anchored by its topic's."""
    topic, node = state.branch(task.node)[0], state.nodes[task.node]
    view = {"yes": node.content.yes, "no": node.content.no}.get(task.action, "")
    own = node.content.title or node.content.missing or node.content.text
    words = keywords(topic.content.title, 6 if node is topic else 2)
    return " ".join(dict.fromkeys((*words, *keywords(own, 4), *keywords(view, 2))))


def evidence_budget(state: InquiryState, task: Task, model: ModelInfo) -> int:
    """In characters."""
    bare = request(state, task, model, ())
    room = model.context_tokens - bare.max_tokens - estimate_tokens(bare.system + bare.user) - 300
    return max(0, min(_SMALL_EVIDENCE_CHARS if model.small else _EVIDENCE_CHARS, int(room / 1.5)))


def questions_on(state: InquiryState, node: int) -> list[Node]:
    return [state.nodes[number] for number in state.done[Task(action="questions", node=node)]]


def request(
    state: InquiryState, task: Task, model: ModelInfo, excerpts: Sequence[Excerpt], flaw: str = ""
) -> ModelRequest:
    say, agent = partial(phrase, f"inquiry_{state.language}"), state.agent_for(task.action)
    blocks = [
        say("material.source", number=e.source, title=quoted(shorten(e.title, 100)), text=quoted(e.text))
        for e in excerpts
    ]
    blocks += _context(state, task)
    ask = say(f"{'small' if model.small else 'ask'}.{task.action}")
    if task.action in ("points", "yes", "no") and not model.small:
        ask += f" {say('ask.with_sources' if excerpts else 'ask.without_sources')}"
    blocks += [ask, *([say(f"flaw.{flaw}")] if flaw else [])]
    system = say("system.small" if model.small else "system.full", name=agent.name, character=agent.character)
    return ModelRequest(
        system,
        "\n\n".join(blocks),
        max_tokens=min(_REPLY_TOKENS[state.language], model.context_tokens // 2),
        temperature=agent.temperature,
        schema=_schema(task, model.small and state.language == "en", excerpts),
    )


def _context(state: InquiryState, task: Task) -> list[str]:
    say = partial(phrase, f"inquiry_{state.language}")
    *above, node = state.branch(task.node)
    children = [state.nodes[child] for child in node.children]
    path = above[:1] + above[1:][-_ANCESTORS:]
    blocks = [say("material.branch", text=" › ".join(map(_brief, path)))] if path else []
    blocks.append(say("material.subject", text=quoted(shorten(without_marks(node.words), _NODE_LENGTH))))
    notes = [child for child in children if child.is_members and child.words]
    blocks += (say("material.note", text=quoted(shorten(note.words, 300))) for note in notes[-_NOTES:])
    if task.action == "feedback":
        for letter, question in zip(LETTERS, questions_on(state, node.id), strict=True):
            blocks.append(say("material.question", letter=letter, text=quoted(question.words)))
    elif task.action == "points" and above:
        known = [
            state.nodes[n] for n in above[-1].children if n != node.id and state.nodes[n].kind == "point"
        ]
        blocks += [say("material.known", text="; ".join(map(_brief, known[:_KNOWN])))] if known else []
    return blocks


def _brief(node: Node) -> str:
    return quoted(shorten(node.content.title or node.words, _ANCESTOR_LENGTH))


def _schema(task: Task, small: bool, excerpts: Sequence[Excerpt]) -> dict[str, Any]:
    def text(form: str) -> dict[str, Any]:
        return _TEXT | {"pattern": _SMALL[form]} if small else _TEXT

    def several(item: dict[str, Any], least: int) -> dict[str, Any]:
        return {"type": "array", "items": object_schema(item), "minItems": least, "maxItems": 3}

    if task.action == "questions":
        question = {"question": text("question"), "yes_view": text("view"), "no_view": text("view")}
        return object_schema({"questions": several(question, 3)})
    if task.action == "feedback":
        best = _TEXT | {"enum": list(LETTERS)}
        return object_schema({"best": best, "why": text("sentence"), "missing": text("sentence")})
    # A small model cannot copy faithfully, so it chooses.
    quote = {"quote": _TEXT | {"enum": _quotable(excerpts)} if small else _TEXT} if excerpts else {}
    report = quote | {"title": text("title"), "explanation": text("sentence")}
    if task.action == "points":
        return object_schema(dict.fromkeys(ANGLES, object_schema(report)))
    return object_schema({"cases": several(report, 2)})


def _quotable(excerpts: Sequence[Excerpt]) -> list[str]:
    sentences = (quoted(sentence) for excerpt in excerpts for sentence in split_sentences(excerpt.text))
    fit = (s for s in sentences if is_complete(s) and is_quotable(s) and len(s) < 240 and '"' not in s)
    return list(dict.fromkeys(fit))[:_SMALL_QUOTES] or [""]
