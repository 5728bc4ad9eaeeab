"""A real model in a thread. What it says varies, so only what the code guarantees is asserted."""

import pytest

from bot.adapters.models.embedded.model import EmbeddedModel
from bot.core.events import Contributed, Passed, Statement
from bot.features.debate.events import Recapped
from tests.standins.hall import has, is_statement, open_hall
from tests.standins.models.download import small_model_path
from tests.standins.web import PARAGRAPHS, TITLE, Site

pytestmark = [pytest.mark.real_model, pytest.mark.timeout(900)]

SLOWEST = 600
POINT = "What about students who cannot pay for a tool?"


@pytest.fixture(scope="module")
def gguf_path():
    return small_model_path()


async def test_from_start_through_a_reply_and_a_page_to_stop(gguf_path, monkeypatch):
    prompts, complete = [], EmbeddedModel.complete

    async def recording(self, request, *rest):
        prompts.append(request.system + request.user)
        return await complete(self, request, *rest)

    monkeypatch.setattr(EmbeddedModel, "complete", recording)
    async with open_hall(monkeypatch) as hall, Site() as site:
        await hall.start_bot(MOOTHALL_MODEL=f"local:{gguf_path}", MOOTHALL_MODEL_TIMEOUT=str(SLOWEST))
        thread = await hall.debate(rounds=1)
        await thread.wait_for(has("Round 1 is done"), SLOWEST)
        opening = next(filter(is_statement, thread.messages))

        fetching = await hall.mika.command(thread, "debate fetch-url", url=site.url())
        assert TITLE in (await fetching.reply(SLOWEST)).text
        reply = await hall.ren.say(thread, POINT, reply_to=opening)
        # An answer quotes the point, and so does the notice of a turn that was given up.
        await thread.wait_for(has(POINT), SLOWEST, after=reply)
        await hall.mika.command(thread, "debate continue", rounds=1)
        await thread.wait_for(has("Found in source"), SLOWEST)

        await (await hall.mika.command(thread, "debate stop")).reply(SLOWEST)
        ending = await thread.wait_for(has("Mika ended the debate"), SLOWEST)
        recap = await thread.wait_for(has("Recap"), SLOWEST, after=ending)
        [header] = await hall.deps.store.catalogue.history(None, 10)
        records = (await hall.deps.store.log.load(header.id)).records
        spent = await hall.deps.store.ledger.spent(header.id)

    events = [record.event for record in records]
    [point] = [record for record in records if isinstance(record.event, Contributed)]
    [answer] = [
        event for event in events if isinstance(event, Statement | Passed) and point.seq in event.answers
    ]
    statements = [event for event in events if isinstance(event, Statement)]
    posts = list(filter(is_statement, thread.messages))
    assert answer.speaker == point.event.addressee == statements[0].speaker
    assert len(posts) == len(statements) and all(statement.text for statement in statements)
    assert any(TITLE in message.text for message in thread.messages)
    assert any(POINT in prompt for prompt in prompts)
    quoted = [c.quote for statement in statements for c in statement.citations if c.result == "found"]
    assert quoted and all(quote in " ".join(PARAGRAPHS) for quote in quoted)
    assert isinstance(events[-1], Recapped) and thread.messages[-1] is recap and POINT in recap.text
    assert spent.output_tokens > 0 and hall.model.count == 0
