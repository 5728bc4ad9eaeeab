"""A debate as one page without scripts, to read on any screen and to print."""

from functools import partial

from bot.features.debate.exports import outline
from bot.features.debate.exports.outline import outline_of, quotations_of
from bot.features.debate.exports.sections import numbers_of, sections_of
from bot.features.debate.state import DebateState
from bot.views.exports.document import ExportContext, iso_time, title_of
from bot.views.exports.page import render
from bot.views.exports.transcript import sources_entry
from bot.views.strings import say


def as_html(state: DebateState, context: ExportContext) -> bytes:
    text, parts = partial(say, state.language), sections_of(state, context)
    sections: list[tuple[str, str, str, object]] = []
    for number, part in enumerate(parts, 1):
        prefix = f"{text('exports.debate', number=number)} · " if len(parts) > 1 else ""
        contents = {"recap": part.recap, "map": part.argument, "transcript": part if part.entries else None}
        sections += (
            (f"{kind}-{number}", prefix + text(f"exports.{kind}"), kind, content)
            for kind, content in contents.items()
            if content
        )
    if sources := sources_entry(state):
        sections.append(("sources", sources.speaker, "sources", sources.lines))
    return render(
        __package__,
        "webpage.html",
        language=state.language,
        title=title_of(state),
        date=iso_time(state.records[0].at)[:10],
        sections=sections,
        numbers=numbers_of(parts),
        text=text,
        labels=outline,
        outline_of=outline_of,
        quotations_of=quotations_of,
    )
