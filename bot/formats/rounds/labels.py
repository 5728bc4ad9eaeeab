"""Speaker labels and Markdown, which models add to a statement however they are asked."""

import re
from functools import lru_cache

_LINE_MARKUP = re.compile(r"^(?:-?#{1,6}\s+|[-*+>]\s+|[•・●①-⑨]\s*|\d{1,2}[.)]\s+)+")
_EMPHASIS = re.compile(r"(?<![A-Za-z0-9*_])([*_]|~~)(?=\S)([^*_~]{1,300})(?<=\S)\1(?![A-Za-z0-9])")
_SOURCE_TAG = re.compile(r"""<source n=["']?(\d{1,3})\b[^<>]{0,200}>""")
_INLINE_MARKUP = re.compile(r"\*\*|__|`+|</?(?:statement|member|source|su[bp]|br)\b[^<>]{0,200}>")
_TAG_LABEL = re.compile(r"""<(?:statement|member) by=["']([^"'<>]*)["'][^<>]*>""")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e\u2066-\u2069]")


def plain(sentence: str) -> str:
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
