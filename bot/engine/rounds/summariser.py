"""Writes a recap's summary. Whatever goes wrong with the model, the recap still comes."""

from bot.core.discussion import message_links
from bot.core.errors import MoothallError, StoreError
from bot.core.events import Cause
from bot.core.events.closing import Summarised
from bot.core.steps import Summarise
from bot.engine.caller import Account, Caller
from bot.engine.models import Models
from bot.engine.parts import Parts
from bot.engine.rounds.material import Material
from bot.formats.rounds import summary
from bot.formats.rounds.closing import members_points
from bot.formats.rounds.state import DebateState

_ATTEMPTS = 2


def secretary(models: Models, state: DebateState) -> Caller:
    """The chair's model, or the first speaker's: the opening card has named it to the members."""
    speakers = state.preset.speakers
    return models.caller(next((s for s in speakers if s.role == "chair"), speakers[0]).model)


async def summarise(
    parts: Parts, state: DebateState, step: Summarise, material: Material, account: Account
) -> Summarised:
    # First, so that a lost database does not cost a reply that was paid for.
    header = await parts.store.catalogue.header(state.id)
    links = message_links(header.place, await parts.store.log.receipts(state.id)) if header else {}
    try:
        if not step.by_model:
            raise MoothallError("recap.stopped_early")
        written = await _write(secretary(parts.models, state), state, material, account)
    except StoreError:
        raise
    except MoothallError as error:
        written = summary.from_log(state, Cause.of(error))
    shown = {*written.best.values(), *(point.answer for point in members_points(state))}
    return written.model_copy(update={"links": {seq: link for seq, link in links.items() if seq in shown}})


async def _write(caller: Caller, state: DebateState, material: Material, account: Account) -> Summarised:
    model = await caller.prepare()
    library, sources = await material.for_review(state, caller, account)
    if model.is_guided_in(state.language):
        replies = [await caller.call(account, "summary", each) for each in summary.guided_requests(state)]
        return summary.read_guided(state, library, *(reply.text for reply in replies))
    for _ in range(_ATTEMPTS):
        reply = await caller.call(
            account, "summary", summary.summary_request(state, caller.info.context_tokens, sources)
        )
        if written := summary.read_summary(state, library, reply.text):
            return written
    raise MoothallError("recap.unreadable")
