"""What an inquiry hands to a debate, and what it gets back."""

from collections.abc import Sequence

from bot.core.discussion import Place
from bot.core.erasure import erase
from bot.core.events import Record, Statement
from bot.core.sources import Document
from bot.evidence.marks import without_marks
from bot.features.debate.events import Evaluated, Opened
from bot.features.inquiry.events import Returned
from bot.features.inquiry.state import InquiryState

_MOST_READINGS = 8


def readings_for(state: InquiryState, question: int) -> list[Document]:
    """The branch's sources, cited ones first. Attachments stay behind, where deleting them still works."""
    cases = (state.nodes[child] for child in state.nodes[question].children)
    cited = [c.source for node in (*cases, *state.branch(question)) for c in node.content.citations]
    attached = {state.source_numbers[seq][0] for seq, added in state.references.items() if added.message_id}
    numbers = dict.fromkeys((*cited, *state.sources_for(question)))
    sources = [state.sources[number - 1] for number in numbers if number not in attached]
    return [
        Document(
            f"{source.title} · {source.credit}" if source.credit else source.title, source.text, source.url
        )
        for source in sources
        if source.text
    ][:_MOST_READINGS]


def outcome_of(debate: str, place: Place, records: Sequence[Record]) -> Returned | None:
    """Each speaker's last word and the judge's score. None if nobody spoke."""
    opened = records[0].event
    assert isinstance(opened, Opened) and opened.origin
    anonymous = {record.seq: record for record in (*records, *erase(records, lambda event: True))}
    closing: dict[str, str] = {}
    score, rounds, through = "", 0, 0
    for seq, record in anonymous.items():
        if isinstance(event := record.event, Statement) and event.round:
            closing[opened.preset.persona(event.speaker).name] = without_marks(event.text)
            rounds, through = event.round, seq
        elif isinstance(event, Evaluated) and event.total and opened.preset.rubric:
            score, through = f"{event.total}/{opened.preset.rubric.best_total}", seq
    if not closing:
        return None
    return Returned(
        node=opened.origin.node,
        debate=debate,
        through=through,
        link=place.link(),
        rounds=rounds,
        score=score,
        text="\n".join(f"{name}: {text}" for name, text in closing.items()),
    )
