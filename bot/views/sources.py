"""Sources and checks, as code found them. The wording is "found in source", never "true"."""

from collections.abc import Sequence
from functools import partial
from urllib.parse import urlencode

from bot.core.language import shorten
from bot.core.sources import PAGE_BREAK, Citation, GroundedBy, Source
from bot.core.state import State
from bot.evidence.marks import UNSOURCED
from bot.views.post import Line, Post
from bot.views.strings import say

_TITLE_LENGTH = 80
_QUOTE_LENGTH = 120
_QUOTES_PER_SOURCE = 5


def footnotes(
    language: str, sources: Sequence[Source], text: str, citations: Sequence[Citation]
) -> list[Line]:
    lines = []
    # A source's number alone needs no footnote of its own beside a quotation from that source.
    quoted = {citation.source for citation in citations if citation.result != "cited"}
    for citation in (each for each in citations if each.result != "cited" or each.source not in quoted):
        lines += _citation(language, sources, citation)
    if UNSOURCED in text.replace(f"⇄]{UNSOURCED}", ""):
        has_sources = any(source.text for source in sources)
        lines.append(Line(say(language, "sources.unsourced" if has_sources else "sources.no_source"), "note"))
    return [line for index, line in enumerate(lines) if line not in lines[:index]]


def check_post(language: str, sources: Sequence[Source], citation: Citation) -> Post:
    verdict = Line(say(language, f"sources.check_{citation.result}"))
    if citation.result not in ("found", "unchecked"):
        return Post((verdict,))
    source = source_line(language, sources, citation.source, citation.page)
    return Post((verdict, Line(citation.context, "quote"), source))


def sources_post(language: str, state: State) -> Post:
    text, lines = partial(say, language), []
    citations = [citation for record in state.records for citation in record.event.cited()]
    for number, source in enumerate(state.sources, 1):
        if not source.text:
            continue
        listed = source_line(language, state.sources, number, None)
        quotes = dict.fromkeys(c for c in citations if c.source == number and c.quote)
        lines.append(Line(listed.text, url=listed.url))
        for citation in list(quotes)[-_QUOTES_PER_SOURCE:]:
            quote = shorten(citation.quote, _QUOTE_LENGTH)
            lines.append(Line(text(f"sources.quoted_{citation.result}", quote=quote), "note"))
        if len(quotes) > _QUOTES_PER_SOURCE:
            lines.append(Line(text("sources.earlier", count=len(quotes) - _QUOTES_PER_SOURCE), "note"))
    return Post((Line(text("sources.title"), "heading"), *lines) if lines else (Line(text("sources.none")),))


def citation_fields(sources: Sequence[Source], citation: Citation, language: str = "en") -> dict[str, object]:
    source = sources[citation.source - 1] if citation.source else None
    is_checked = bool(citation.quote) and citation.result not in ("translated", "unchecked")
    return {
        "source": citation.source or None,
        "title": source and source.title,
        "url": source and source.url,
        "page": citation.page,
        "place": (source and place_name(language, source, citation.page)) or None,
        "ocr": bool(source and source.pages.is_scanned(citation.page)),
        "quote": citation.quote or None,
        "found": citation.result == "found" if is_checked else None,
        "translation": citation.result == "translated",
        "context": citation.context or None,
    }


def _citation(language: str, sources: Sequence[Source], citation: Citation) -> list[Line]:
    lines = [source_line(language, sources, citation.source, citation.page)] if citation.source else []
    if citation.result == "found" and citation.context == citation.quote:
        lines.append(Line(say(language, "sources.found_whole"), "note"))
    elif citation.result == "found":
        lines.append(Line(say(language, "sources.found", context=citation.context), "note"))
    elif citation.result == "translated":
        key = "sources.translated" if citation.context else "sources.translated_unchecked"
        lines.append(Line(say(language, key, context=citation.context), "note"))
    elif citation.result == "unchecked":
        lines.append(Line(say(language, "sources.unchecked", context=citation.context), "note"))
    elif citation.result != "cited":
        key = "sources.in_none" if not citation.source and citation.result == "not_found" else ""
        quote = shorten(citation.quote, _QUOTE_LENGTH)
        lines.append(Line(say(language, key or f"sources.quoted_{citation.result}", quote=quote), "note"))
    return lines


def source_line(language: str, sources: Sequence[Source], number: int, page: int | None) -> Line:
    source = sources[number - 1]
    title = shorten(source.title, _TITLE_LENGTH) or say(language, "debate.erased")
    details = (title, place_name(language, source, page), source.credit)
    return Line(f"[{number}] {' · '.join(filter(None, details))}", "note", source.url)


def place_name(language: str, source: Source, page: int | None) -> str:
    """Where a person finds a part of a source: "p. 3", "slide 3", a chapter's title or "at 12:05".

    It says so if the text there was read by OCR. It is empty when there is nothing to say.
    """
    pages = source.pages
    label = pages.labels[page - 1] if page and page <= len(pages.labels) else ""
    if pages.unit == "chapter" and label:
        name = say(language, "sources.titled", title=label)
    else:
        name = say(language, f"sources.{pages.unit}", page=label or page) if page else ""
    if not pages.is_scanned(page):
        return name
    is_partly = not page and len(pages.scanned) <= source.text.count(PAGE_BREAK)
    return " · ".join(
        filter(None, (name, say(language, "sources.partly_ocr" if is_partly else "sources.ocr")))
    )


def grounding_notes(language: str, grounded_by: GroundedBy) -> list[Line]:
    searches = (
        Line(
            say(language, "sources.google_query", query=query),
            "note",
            f"https://www.google.com/search?{urlencode({'q': query})}",
        )
        for query in grounded_by.queries
    )
    links = (Line(title, "note", url) for title, url in grounded_by.links)
    return [Line(say(language, "sources.grounded"), "note"), *links, *searches]
