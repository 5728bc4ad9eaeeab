"""What an inquiry searches for."""

from collections.abc import Mapping

from bot.core.language import Language
from bot.core.search import Query
from bot.evidence.keywords import SUBJECT_WORDS, mentions, subject_words
from bot.evidence.terms import keywords, terms
from bot.features.inquiry.events import Task
from bot.features.inquiry.state import InquiryState

_CASE_WORDS: dict[Language, tuple[str, ...]] = {"en": ("case", "example"), "ja": ("事例",)}


def searched_texts(state: InquiryState, task: Task) -> tuple[str, str]:
    """The topic's title and the node's own."""
    node = state.nodes[task.node].content
    return state.branch(task.node)[0].content.title, node.title or node.missing or node.text


def search_query(state: InquiryState, task: Task, translations: Mapping[str, str] | None = None) -> Query:
    """The node's own keywords, anchored by its topic's subject. `translations` replace `searched_texts`."""
    first, node = state.branch(task.node)[0], state.nodes[task.node]
    topic, own = (translations[text] if translations else text for text in searched_texts(state, task))
    if task.action in ("yes", "no"):
        view = node.content.yes if task.action == "yes" else node.content.no
        return case_query(own, view, topic, state.language)
    # A headline is a whole sentence, whose second word is seldom more than its verb.
    most = 1 if first.headline else SUBJECT_WORDS
    candidates = subject_words(topic)
    subject = (_repeated(candidates, own) or candidates)[:most]
    return _query(subject, *keywords(own, 6 if node is first else 4))


def case_query(question: str, view: str, topic: str, language: Language) -> Query:
    """A search for precedents. It requires no name from the question, since they happened to others."""
    words = subject_words(question)
    common = [word for word in words if not word.istitle() or question.startswith(word)] or words
    subject = _repeated(common, topic)[:SUBJECT_WORDS] or common[:1]
    return _query(subject, *common[:4], *keywords(view, 2), *_CASE_WORDS[language])


def _repeated(words: list[str], text: str) -> list[str]:
    found = set(terms(text))
    return [word for word in words if mentions(found, [word])]


def _query(subject: list[str], *others: str) -> Query:
    return Query(" ".join(dict.fromkeys((*subject, *others))), tuple(subject))
