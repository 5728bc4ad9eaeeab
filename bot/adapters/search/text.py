"""Plain words for a query, and plain text from the JSON that services send back."""

import html
import re
import unicodedata
from dataclasses import dataclass

from bot.adapters.references.tidy import pick, tidy_text
from bot.core.search import Query
from bot.core.sentences import sentence_spans
from bot.evidence.folding import UNSPACED
from bot.evidence.terms import terms

MAX_WORDS = 10
_MAX_CHARS = 300
_WORD = re.compile(r"[^\W_]+(?:[.\-][^\W_]+)*")
_JAPANESE = re.compile(f"[{UNSPACED}]")
# A word with this much grammar in it is a clause, such as 学校でスマホを禁止すべきか.
_CLAUSE = re.compile(r".を.|[^ぁ-ゟ]{2}[はがにでとの][^ぁ-ゟ]{2}|べき")
_NOUN = re.compile(r"[^ぁ-ゟ]{2,}")
_OPERATORS = ("and", "or", "not", "andnot")
MAX_CHARS = 4000
_MAX_RAW_CHARS = 10 * MAX_CHARS
# Only known names count as tags, since abstracts also say "p<0.05" and "a<b and c>d".
_ATTRIBUTES = r"""(?:\s+[\w:-]+=(?:"[^"<>]*"|'[^'<>]*'|[^\s<>]+))*\s*/?"""
_BLOCKS = "p|div|br|li|ul|ol|h[1-6]|sec|title|list|list-item|abstract|table|tr|td|th|blockquote"
_INLINE = (
    r"[abiu]|em|strong|span|mark|small|font|code|tt|img|su[bp]|inf|scp?|italic|bold|underline|ext-link|xref"
    r"|inline-formula|tex-math|math|[a-z]+:[\w-]+"
)


def result_list(reply: object, *path: str) -> list[object]:
    """The list at `path` in a reply. One without it comes from something else, such as a proxy."""
    found = pick(dict, reply, *path[:-1]).get(path[-1])
    if not isinstance(found, list):
        raise ValueError("no list of results")
    return found[:20]


def keywords(query: str) -> list[str]:
    """A query's words in order, without repeats or words such as "the"."""
    found: dict[str, str] = {}
    for word in _WORD.findall(unicodedata.normalize("NFKC", query[:_MAX_CHARS])):
        for part in (_CLAUSE.search(word) and _NOUN.findall(word)) or [word]:
            # "US", "WHO" and "IT" are not the pronouns.
            is_acronym = len(part) > 1 and part.isupper()
            if (is_acronym or terms(part)) and part.lower() not in _OPERATORS:
                found.setdefault(part.casefold(), part)
    return list(found.values())[:MAX_WORDS]


@dataclass(frozen=True, slots=True)
class Words:
    """A query's words, free of any service's syntax."""

    every: tuple[str, ...]
    required: tuple[str, ...]

    @property
    def alternatives(self) -> tuple[str, ...]:
        """The other words, to be joined by OR. One alone would be required, so it gets a partner."""
        required = {word.casefold() for word in self.required}
        rest = tuple(word for word in self.every if word.casefold() not in required)
        return (*rest, self.required[0]) if len(rest) == 1 else rest

    @property
    def has_japanese(self) -> bool:
        return any(map(_JAPANESE.search, self.every))


def query_words(query: Query) -> Words:
    """A query without a subject requires its first words."""
    every = keywords(query.text)
    required = keywords(" ".join(query.subject)) or every[: 1 if len(every) == 3 else 2]
    return Words(tuple(every), tuple(required))


def boolean_query(words: Words, prefix: str = "") -> str:
    """A query that demands the subject and any one of the other words."""
    subject, rest = (
        [prefix + (word if word.isalnum() else f'"{word}"') for word in group]
        for group in (words.required, words.alternatives)
    )
    return " AND ".join([*subject, f"({' OR '.join(rest)})"] if rest else subject)


def _tag(names: str) -> re.Pattern[str]:
    return re.compile(rf"</?(?:[a-z]+:)?(?:{names}){_ATTRIBUTES}>", re.IGNORECASE)


_BLOCK_TAG, _INLINE_TAG = _tag(_BLOCKS), _tag(_INLINE)
_UNSEEN = re.compile(r"<(script|style)\b.*?(?:</\1>|\Z)|<!--.*?(?:-->|\Z)", re.IGNORECASE | re.DOTALL)
_HEADING = re.compile(r"\A\s*(?:abstract|summary|抄録|要旨)\n", re.IGNORECASE)
_RAISED = re.compile(r"<(?:jats:)?sup>([-−+\d]{1,9})</(?:jats:)?sup>", re.IGNORECASE)
_SUPERSCRIPTS = str.maketrans("0123456789-−+", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻⁺")


def without_markup(markup: str) -> str:
    """Strips HTML or JATS, which publishers often escape twice. 10<sup>2</sup> must not become 102."""
    text = _UNSEEN.sub("", html.unescape(" ".join(markup[:_MAX_RAW_CHARS].split())))
    text = _RAISED.sub(lambda raised: raised[1].translate(_SUPERSCRIPTS), text)
    text = html.unescape(_INLINE_TAG.sub("", _BLOCK_TAG.sub("\n", text)))
    return _HEADING.sub("", text)


def excerpt(text: str) -> str:
    """Cuts text to at most `MAX_CHARS`, ending with a whole sentence where one fits."""
    text = tidy_text(text[:_MAX_RAW_CHARS].replace("\f", "\n"))
    if len(text) <= MAX_CHARS:
        return text
    whole = sentence_spans(text[:MAX_CHARS])[:-1]
    return text[: whole[-1][1] if whole else MAX_CHARS]
