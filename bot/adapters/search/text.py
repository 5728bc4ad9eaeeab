"""Turns the titles and abstracts that services send into plain text."""

import html
import re

from bot.adapters.references.tidy import tidy_text
from bot.core.sentences import sentence_spans

MAX_CHARS = 4000
_MAX_RAW_CHARS = 10 * MAX_CHARS

# Only known names count as tags, since abstracts also say "p<0.05" and "a<b and c>d".
_ATTRIBUTES = r"""(?:\s+[\w:-]+=(?:"[^"<>]*"|'[^'<>]*'|[^\s<>]+))*\s*/?"""
_BLOCKS = "p|div|br|li|ul|ol|h[1-6]|sec|title|list|list-item|abstract|table|tr|td|th|blockquote"
_INLINE = (
    r"[abiu]|em|strong|span|mark|small|font|code|tt|img|su[bp]|inf|scp?|italic|bold|underline|ext-link|xref"
    r"|inline-formula|tex-math|math|[a-z]+:[\w-]+"
)


def _tag(names: str) -> re.Pattern[str]:
    return re.compile(rf"</?(?:[a-z]+:)?(?:{names}){_ATTRIBUTES}>", re.IGNORECASE)


_BLOCK_TAG, _INLINE_TAG = _tag(_BLOCKS), _tag(_INLINE)
_UNSEEN = re.compile(r"<(script|style)\b.*?(?:</\1>|\Z)|<!--.*?(?:-->|\Z)", re.IGNORECASE | re.DOTALL)
_HEADING = re.compile(r"\A\s*(?:abstract|summary|抄録|要旨)\n", re.IGNORECASE)
_RAISED = re.compile(r"<(?:jats:)?sup>([-−+\d]{1,9})</(?:jats:)?sup>", re.IGNORECASE)
_SUPERSCRIPTS = str.maketrans("0123456789-−+", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻⁺")


def without_markup(markup: str) -> str:
    """HTML or JATS, which publishers often escape twice. 10<sup>2</sup> must not become 102."""
    text = _UNSEEN.sub("", html.unescape(" ".join(markup[:_MAX_RAW_CHARS].split())))
    text = _RAISED.sub(lambda raised: raised[1].translate(_SUPERSCRIPTS), text)
    text = html.unescape(_INLINE_TAG.sub("", _BLOCK_TAG.sub("\n", text)))
    return _HEADING.sub("", text)


def excerpt(text: str) -> str:
    """At most `MAX_CHARS`, ending with a whole sentence where one fits."""
    text = tidy_text(text[:_MAX_RAW_CHARS].replace("\f", "\n"))
    if len(text) <= MAX_CHARS:
        return text
    whole = sentence_spans(text[:MAX_CHARS])[:-1]
    return text[: whole[-1][1] if whole else MAX_CHARS]
