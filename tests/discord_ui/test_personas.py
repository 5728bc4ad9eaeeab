import asyncio
import io
from pathlib import Path

import pytest
from PIL import Image

from bot.core.errors import MoothallError
from bot.engine.personas import MOST_PERSONAS, Form, ServerPersonas
from bot.engine.ports import Clock
from tests.standins.hall import TOPIC, has, is_statement
from tests.standins.models import LoopbackGemini, LoopbackOpenAI


async def add(hall, member, name, character="You love old maps.", channel=None, **fields):
    call = await member.command(channel or hall.channel, "persona add")
    sent = await member.submit_modal(call, name=name, character=character, **fields)
    return (await sent.reply()).text


async def one_round(hall):
    thread = await hall.debate(preset="roundtable")
    await thread.wait_for(has("Over to the chair"))
    return thread


def speakers(thread):
    return [message.author_name for message in thread.messages if is_statement(message)]


def write(name, text):
    path = Path("cast", name)
    path.parent.mkdir(exist_ok=True, parents=True)
    path.write_text(text, encoding="utf-8")


async def test_a_members_agent_speaks_under_a_name_that_discord_accepts(hall):
    assert "has a seat" in await add(
        hall, hall.mika, "Discord Historian", "@everyone {x}", temperature="０,５"
    )
    assert "has a seat" in await add(hall, hall.ren, "歴史家")
    assert speakers(await one_round(hall)) == ["D·iscord Historian", "歴史家"]
    first = hall.model.requests[0]
    assert ("@everyone {x}" in first.user, first.body["temperature"]) == (True, 0.5)
    assert len({hook.avatar for hook in hall.channel.webhooks if hook.avatar}) == 2
    assert "temperature 0.5" in await hall.ask(
        hall.ren, hall.channel, "persona show", name="discord historian"
    )
    choices = await hall.ren.autocomplete(hall.channel, "persona remove", name="歴")
    assert [value for _, value in choices] == ["歴史家"]


async def test_only_the_author_or_an_organiser_changes_an_agent(hall):
    await add(hall, hall.mika, "Ada")
    refusal = await add(hall, hall.ren, "ＡＤＡ", "My long text.")
    assert "Someone else made Ada" in refusal and "My long text." in refusal
    assert "Someone else" in await hall.ask(hall.ren, hall.channel, "persona remove", name="Ada")
    assert "is changed" in await add(hall, hall.organiser, "Ada", "Kinder.")
    assert str(hall.mika.id) not in await hall.deps.store.key_values.recall(f"personas:{hall.guild.id}")
    removed = await hall.ask(hall.mika, hall.channel, "persona remove", name="Ada")
    assert "is removed" in removed and "Kinder." in removed
    assert "no agents" in await hall.ask(hall.mika, hall.channel, "persona list")


async def test_roles_limit_adding_and_nothing_crosses_servers(empty_hall):
    hall, other = empty_hall, empty_hall.discord.add_guild()
    channel, stranger = other.add_channel("general"), other.add_member("Sora", locale="ja")
    role = hall.guild.add_role("Students")
    await hall.start_bot()
    await hall.ask(hall.organiser, hall.channel, "moothall settings", allow_role=role)
    assert "role" in await hall.ask(hall.mika, hall.channel, "persona add")
    await add(hall, hall.organiser, "Ada")
    assert "いません" in await hall.ask(stranger, channel, "persona show", name="Ada")
    assert "追加しました" in await add(hall, stranger, "葵", channel=channel)
    listed = await hall.ask(hall.mika, hall.channel, "persona list")
    assert "Ada" in listed and "葵" not in listed


async def test_a_form_outlives_a_restart_and_a_withdrawn_model_is_not_used(empty_hall):
    hall = empty_hall
    await hall.start_bot(MOOTHALL_MEMBER_MODELS="openai:large")
    assert "openai:large" in await add(hall, hall.mika, "Ada", model="openai:large")
    forms = [await hall.mika.command(hall.channel, "persona add", name="Ada") for _ in range(2)]
    await asyncio.gather(*(form.modal() for form in forms))
    await hall.stop_bot()
    await hall.start_bot(MOOTHALL_MEMBER_MODELS="")
    refused = await (await hall.mika.submit_modal(forms[0], model="openai:large")).reply()
    assert "no longer offered" in refused.text and "old maps" in refused.text
    await one_round(hall)
    assert {request.model for request in hall.model.requests} == {"scripted"}
    assert (
        "is changed" in (await (await hall.mika.submit_modal(forms[1], model="openai:scripted")).reply()).text
    )


async def test_adding_at_once_loses_nothing_and_keeps_the_limit(hall):
    personas = ServerPersonas(hall.deps.store.key_values, hall.deps.models)
    adding = (personas.add("1", Form(f"P{n}", "Bold."), "7", False) for n in range(MOST_PERSONAS + 1))
    *_, last = await asyncio.gather(*adding, return_exceptions=True)
    assert last.key == "persona.full"
    assert [persona.name for persona in await personas.cast("1")] == [f"P{n}" for n in range(MOST_PERSONAS)]
    for form, key in (
        (Form("A", "B", model="local:owner/name"), "model_not_offered"),
        (Form("\u200b\u3164", "B"), "empty"),
        (Form("A", "B", temperature="3"), "bad_temperature"),
    ):
        with pytest.raises(MoothallError, match=key):
            await personas.add("2", form, "7", True)


async def test_what_a_newer_release_stored_is_left_alone(hall):
    memory, key = hall.deps.store.key_values, f"personas:{hall.guild.id}"
    await memory.remember(key, '{"version": 2}')
    assert "cannot read" in await hall.ask(hall.mika, hall.channel, "persona add")
    assert await memory.recall(key) == '{"version": 2}'
    await hall.rested_debate(rounds=1)


async def test_the_operators_edits_reach_discord_without_a_restart(empty_hall):
    hall = empty_hall
    await hall.start_bot(MOOTHALL_PERSONAS="cast")
    for colour in ((255, 0, 0), (0, 0, 255)):
        write("ada.toml", f'name = "Ada"\ncharacter = "Bold."\ncolour = "{bytes(colour).hex()}"')
        assert speakers(await one_round(hall)) == ["Ada"]
        (hook,) = hall.channel.webhooks
        assert Image.open(io.BytesIO(hook.avatar)).getpixel((0, 0)) == colour
    write("presets/duel.toml", 'speakers = ["ada", "sceptic"]')
    choices = await hall.mika.autocomplete(hall.channel, "debate start", preset="du")
    assert [value for _, value in choices] == ["duel"]


async def test_a_bare_name_without_a_server_refuses_the_debate(empty_hall):
    hall = empty_hall
    write("a.txt", "llama3:8b\n1\nAda\nBold.")
    Path("moothall.toml").write_text(f'[model_servers.lab]\nbase_url = "{hall.model.url}"')
    await hall.start_bot(MOOTHALL_PERSONAS="cast", MOOTHALL_MODEL="openai@lab:x", OPENAI_BASE_URL="")
    refusal = await hall.ask(hall.mika, hall.channel, "debate start", topic=TOPIC, preset="roundtable")
    assert "BASE" in refusal and "llama3:8b" in refusal
    assert not hall.model.requests


async def test_one_debate_mixes_servers_and_goes_on_without_one_that_is_down(empty_hall, monkeypatch):
    hall = empty_hall
    monkeypatch.setattr(Clock, "sleep", lambda self, seconds: asyncio.sleep(0))
    for variable in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{variable}", "main-key")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Key: main-key\nAuthorization: Bearer main-key")
    async with LoopbackOpenAI() as down:
        pass
    async with LoopbackGemini(hall.debater) as gemini, LoopbackOpenAI(hall.debater) as lab:
        Path("moothall.toml").write_text(
            f'[model_servers.down]\nbase_url = "{down.url}"\n'
            f'[model_servers.lab]\nbase_url = "{lab.url}"\nkey_variable = "LAB_KEY"\n'
            f'[model_servers.open]\nbase_url = "{lab.url}"\n'
        )
        models = ("gemini:flash", "openai@down:x", "org/llama3:8b", "openai@lab:keyed", "openai@open:keyless")
        for number, model in enumerate(models, 1):
            write(f"{number}.txt", f"{model}\n1\nAgent {number}\nBold.")
        await hall.start_bot(
            MOOTHALL_PERSONAS="cast",
            GEMINI_API_KEY="gemini-key",
            GOOGLE_GEMINI_BASE_URL=gemini.url,
            LAB_KEY="lab-key",
        )
        for model in models:
            await hall.deps.models.caller(model).prepare()
        thread = await one_round(hall)
    assert speakers(thread) == ["Agent 1", "Agent 3", "Agent 4", "Agent 5"]
    assert any("openai@down:x could not be reached" in message.text for message in thread.messages)
    assert [{(r.model, r.key) for r in server.requests} for server in (gemini, hall.model, lab)] == [
        {("flash", "gemini-key")},
        {("org/llama3:8b", "main-key")},
        {("keyed", "lab-key"), ("keyless", "none")},
    ]
    assert not any("main-key" in str(request.headers) for request in (*lab.requests, *gemini.requests))
