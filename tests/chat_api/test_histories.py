import asyncio
import os
import subprocess
from collections import Counter
from pathlib import Path

import openai
import pytest

from tests.standins.debater import Debater
from tests.standins.endpoint import TOPIC, assistant


def points(state):
    return [point.text for point in state.contributions.values()]


async def test_chats_stay_apart_though_the_model_gives_them_the_same_replies(endpoint, model):
    debater, replies = Debater(), {}
    model.respond = lambda request: replies.setdefault(request.system + request.user, debater(request))
    chats = [endpoint.chat() for _ in range(4)]
    firsts = await asyncio.gather(*(chat.say(TOPIC, stream=True) for chat in chats))
    assert len({answer.text.partition("\n")[2] for answer in firsts}) == 1
    await asyncio.gather(*(chat.say(f"Think of ward{n}x.") for n, chat in enumerate(chats)))
    await asyncio.gather(*(chat.say(".") for chat in chats))
    states = await endpoint.states()
    assert sorted(map(points, states)) == [[f"Think of ward{n}x."] for n in range(4)]
    assert {state.rounds_done for state in states} == {3}


async def test_regenerating_and_editing_branch_and_every_branch_goes_on(endpoint):
    chat = endpoint.chat()
    await chat.say(TOPIC)
    await chat.say("Think of ferries.")
    again, edited = chat.up_to(3), chat.up_to(2)
    await asyncio.gather(again.say(), edited.say("Think of orchards."))
    await endpoint.start()
    for each, line in ((chat, "One."), (again, "Two."), (edited, "Three.")):
        await each.say(line)
    states = await endpoint.states()
    assert list(map(points, states)) == [
        ["Think of orchards.", "Three."],
        ["Think of ferries.", "Two."],
        ["Think of ferries.", "One."],
    ]
    assert all(state.statements[:3] == states[0].statements[:3] for state in states)
    assert len({statement.text for state in states for statement in state.statements}) == 3 + 3 * 6


async def test_the_same_request_twice_at_once_is_answered_twice_apart(endpoint, model):
    chat = endpoint.chat()
    await chat.say(TOPIC)
    answers = await asyncio.gather(chat.up_to(2).say("."), chat.up_to(2).say("."))
    assert [state.rounds_done for state in await endpoint.states()] == [2, 2]
    spent = sum(request.prompt_tokens for request in model.requests[3:])
    assert sum(answer.usage.prompt_tokens for answer in answers) == spent


async def test_what_clients_do_to_a_history_does_not_lose_the_debate(endpoint):
    chat = endpoint.chat()
    await chat.say(TOPIC, stream=True)
    changes = (
        lambda text: " ".join(text.split()),
        lambda text: f"\r\n{text}".replace("\n", "\r\n"),
        lambda text: f'<details type="reasoning">Hm.</details>\n{text}',
        lambda text: [{"type": "text", "text": text}],
    )
    for change in changes:
        chat.messages[-1] = assistant(change(chat.messages[-1]["content"]))
        await chat.say(".")
    for kept in (4, 1):
        del chat.messages[:-kept]
        await chat.say(".")
    await chat.say()  # "Continue response", which Open WebUI adds to the same message.
    chat.messages[-2:] = [assistant("".join(message["content"] for message in chat.messages[-2:]))]
    await chat.say(".")
    [state] = await endpoint.states()
    assert (state.rounds_done, state.sources) == (9, [])


async def test_a_history_edited_in_the_middle_branches_there(endpoint):
    chat = endpoint.chat()
    for line in (TOPIC, "Think of ferries.", "."):
        await chat.say(line)
    chat.messages[2]["content"] = "Think of orchards."
    await chat.say(".")
    await chat.say(".")
    branch, original = await endpoint.states()
    assert (branch.rounds_done, points(branch), original.rounds_done) == (3, [], 3)
    assert "Think of orchards." in branch.sources[0].text


async def test_another_model_starts_its_own_debate_from_the_chat(endpoint):
    chat = endpoint.chat()
    await chat.say(TOPIC)
    chat.model = "oxford"
    await chat.say(".")
    await chat.say(".")
    assert Counter(state.preset.name for state in await endpoint.states()) == {"roundtable": 1, "oxford": 1}


async def test_branches_share_one_budget(endpoint, model):
    await endpoint.start(MOOTHALL_CAP_DEBATE_CALLS="9")
    chat = endpoint.chat()
    await chat.say(TOPIC)
    await chat.up_to(2).say(".")
    await chat.up_to(2).say(".")
    for stream in (False, True):
        with pytest.raises(openai.RateLimitError, match="cap on model calls per debate") as refusal:
            await chat.up_to(2).say(".", stream)
        assert refusal.value.code == "insufficient_quota"
    assert model.count == 9


async def test_a_deleted_discussion_leaves_no_text_even_in_its_branches(endpoint):
    def on_disk():
        # Closing a file drops every POSIX lock that the process has on it, so another one reads them.
        files = Path(os.environ["MOOTHALL_HOME"]).glob("*.db*")
        return b"quokka" in subprocess.run(["cat", *files], capture_output=True, check=True).stdout

    chat = endpoint.chat()
    first = await chat.say("Should a quokka vote?")
    await chat.say("No quokka can read.")
    await chat.up_to(3).say()
    assert on_disk()
    assert await endpoint.deps.store.log.delete(first.text[1:9])
    await endpoint.deps.store.log.purge()
    assert not on_disk() and await endpoint.states() == []
    assert "Round 1 is done" in (await chat.say(".")).text
