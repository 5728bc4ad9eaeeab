import json

import pytest

from tests.standins.debater import speaker_of
from tests.standins.endpoint import TOPIC, assistant, user
from tests.standins.models.script import Cut
from tests.standins.models.server import count_tokens

HISTORY = f"\n<chat_history>\nUSER: {TOPIC}\nASSISTANT: The first round.\n</chat_history>"


async def test_each_preset_is_a_model(endpoint):
    names = [model.id async for model in endpoint.client.models.list()]
    assert names == ["ai-debate", "oxford", "panel", "roundtable", "research"]
    assert (await endpoint.client.models.retrieve("oxford")).id == "oxford"


@pytest.mark.parametrize("stream", [False, True])
async def test_a_reply_holds_its_own_round_and_its_own_usage(endpoint, model, stream):
    chat, said = endpoint.chat(), []
    debater = model.respond
    model.respond = lambda request: said.append(debater(request)) or said[-1]
    first, second = await chat.say(TOPIC, stream), await chat.say("。", stream)
    assert f"### {TOPIC}" in first.text and "openai:scripted" in first.text
    assert [first.text.count(text) for text in said] == [1, 1, 1, 0, 0, 0]
    assert [second.text.count(text) for text in said] == [0, 0, 0, 1, 1, 1]
    assert second.finish_reason == "stop"
    assert second.usage.prompt_tokens == sum(request.prompt_tokens for request in model.requests[3:])
    assert second.usage.completion_tokens == sum(map(count_tokens, said[3:]))


async def test_the_user_is_the_chair(endpoint, model):
    chat = endpoint.chat()
    await chat.say(TOPIC)
    second = speaker_of(model.requests[1])
    await chat.say(f"{second}, why?")
    assert list(map(speaker_of, model.requests[3:])) == [second]
    assert "Speak of ferries" in (await chat.say("Order: Speak of ferries")).text
    await chat.say("２")
    assert ["Speak of ferries" in request.user for request in model.requests[4:]] == [True] * 9
    assert "### Are zoos good?" in (await chat.say("new debate: Are zoos good?")).text
    assert len(await endpoint.states()) == 1


async def test_a_panel_goes_on_from_a_chat(endpoint):
    chat = endpoint.chat("panel")
    assert "16/20" in (await chat.say(TOPIC, stream=True)).text
    await chat.say(".")
    await chat.say("What about oral exams?")
    [state] = await endpoint.states()
    assert (state.rounds_done, state.pending, state.status) == (5, {}, "resting")


@pytest.mark.parametrize("stream", [False, True])
async def test_stop_gives_the_recap_and_a_later_message_goes_on(endpoint, stream):
    chat = endpoint.chat("panel")
    await chat.say(TOPIC)
    recap = (await chat.say("/stop", stream)).text
    assert "Recap" in recap and "Who argued better" in recap
    assert "Round 4" in (await chat.say(".")).text


async def test_revealed_thinking_goes_in_its_own_field(endpoint):
    chat = endpoint.chat()
    assert not (await chat.say("在宅勤務を認めるべきか？")).reasoning
    for stream in (True, False):
        answer = await chat.say("思考を表示", stream)
        assert answer.reasoning.count("weakest link") == 3
        assert "weakest link" not in answer.text and "議長、どうぞ" in answer.text


async def test_lists_system_messages_and_tools_are_tolerated(endpoint, model):
    parts = [{"type": "text", "text": TOPIC}, {"type": "image_url", "image_url": {"url": "data:,"}}]
    chat = endpoint.chat(messages=[{"role": "system", "content": "Be a pirate."}])
    await chat.say(parts, tools=[{"type": "function", "function": {"name": "clock"}}], temperature=2)
    [state] = await endpoint.states()
    assert (state.topic, state.rounds_done) == (TOPIC, 1)
    assert "pirate" not in model.requests[0].system + model.requests[0].user


@pytest.mark.parametrize("repeats", [20, 2000])
async def test_a_long_first_message_is_context(endpoint, model, repeats):
    text = "Our college is rethinking its exams. " * repeats + "Is the viva worth keeping?"
    await endpoint.chat().say(text)
    [state] = await endpoint.states()
    assert [source.text for source in state.sources] == [text]
    assert all("Is the viva worth keeping?" in request.user for request in model.requests)
    assert model.count == 3


@pytest.mark.parametrize(("line", "rounds"), [("And the cost?", 1), (".", 1), ("2", 2)])
async def test_an_unknown_history_is_context(endpoint, model, line, rounds):
    chat = endpoint.chat(messages=[user(TOPIC), assistant("Quokkas would object.")])
    await chat.say(line)
    assert "Quokkas would object." in model.requests[0].user
    assert ("And the cost?" in model.requests[0].user) == (line == "And the cost?")
    await chat.say(".")
    [state] = await endpoint.states()
    assert (state.topic, state.rounds_done) == (TOPIC, rounds + 1)


async def test_passages_that_open_webui_attaches_become_a_reference(endpoint, model):
    chat = endpoint.chat()
    passages = (
        "### Task:\nRespond to the user query using the provided context.\n"
        '<context>\n<source id="1" name="a.txt">Quokkas sit no exams.</source>\n</context>\n'
    )
    message = f'<attached_files>\n<file type="file" name="a.txt"/>\n</attached_files>\n\n{TOPIC}'
    model.queue("Island quokkas thrive without written tests [1].")
    assert "tests [\u20601]." in (await chat.say(passages + message)).text
    assert "Quokkas sit no exams." in model.requests[0].user
    chat.messages[0] = user(message)
    await chat.say(passages)  # "Continue response" sends them alone.
    del chat.messages[2]
    await chat.say(passages + ".")
    [state] = await endpoint.states()
    assert (state.topic, state.rounds_done, len(state.sources)) == (TOPIC, 3, 1)


async def test_background_requests_call_no_model_and_start_nothing(endpoint, model):
    async def ask(prompt, **options):
        return json.loads((await endpoint.chat().say(prompt + HISTORY, **options)).text)

    assert await ask("### Task:\nGenerate a concise title summarizing the chat history.") == {"title": TOPIC}
    assert await ask("### Task:\nGenerate 1-3 broad tags categorizing the themes.") == {"tags": ["Debate"]}
    for task in ("Suggest 3-5 relevant follow-up questions", "Predict what this user might send next"):
        assert "Continue" in (await ask(f"### Task:\n{task}"))["follow_ups"]
    assert await ask("Name it.", extra_headers={"X-OpenWebUI-Task": "title_generation"}) == {"title": TOPIC}
    assert (model.count, await endpoint.states()) == (0, [])
    await endpoint.chat().say("### Task:\nShould a title be inherited?", stream=True)
    assert model.count


async def test_a_statement_that_breaks_off_is_marked(endpoint, model):
    chat = endpoint.chat()
    await chat.say(TOPIC)
    model.queue(Cut("Slow ferries ruin island trade. Bridges are"))
    text = (await chat.say(".", stream=True)).text
    assert (
        "Slow ferries ruin island trade.\n\n*This statement broke off" in text and "Round 2 is done" in text
    )
