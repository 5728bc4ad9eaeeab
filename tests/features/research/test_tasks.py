"""The engine with its real store, folders and model adapter."""

import asyncio
import contextlib
import json
import os

import pytest

from bot.config import load_settings
from bot.core.discussion import Place
from bot.core.events import Contributed
from bot.core.model import Tool
from bot.core.sources import Upload
from bot.engine.service import Service
from bot.features.research.events import Answered, ReplyRejected, Reported, ToolFinished, ToolStarted
from bot.features.research.own_tools import Offer
from bot.features.research.service import Research
from bot.features.research.tool_calls import ResearchTools
from bot.startup import open_dependencies
from tests.standins.models import LoopbackOpenAI
from tests.standins.models.calls import openai_calls
from tests.standins.models.openai import error
from tests.standins.table import MIKA, REN, RecordingOutput, events
from tests.standins.team import TASK, call, configure, finish, results_in, send


@pytest.fixture
async def model():
    async with LoopbackOpenAI(context_tokens=4096) as model:
        yield model


@contextlib.asynccontextmanager
async def running(model, **variables):
    environment = {"MOOTHALL_MODEL": "openai:scripted", "OPENAI_BASE_URL": model.url} | variables
    async with (
        open_dependencies(load_settings(environ=dict(os.environ) | environment)) as deps,
        contextlib.AsyncExitStack() as stack,
    ):
        stack.push_async_callback((service := Service(deps, lambda header: RecordingOutput())).close)
        yield service


async def begin(service, *uploads):
    opened = await service.of(Research).plan("", MIKA, TASK, is_operator=True)
    return await service.of(Research).start(opened, Place("test"), uploads)


async def settled(service, task):
    await service.until_quiet(task)
    return await service.state(task)


async def carry_out(model, *script, uploads=(), **variables):
    model.queue(*script)
    async with running(model, **variables) as service:
        return await settled(service, await begin(service, *uploads))


async def test_bad_calls_are_retried_and_a_failed_way_is_not_taken_twice(model):
    state = await carry_out(
        model,
        send("web-researcher"),
        *[openai_calls(("fetch", '{"url": "http'))] * 3,
        send("web-researcher"),
        send("file-clerk"),
        openai_calls(("no such", {}), ("read_file", {}), ("read_file", {"name": "../../moothall.db"})),
        "Nothing worked.",
        finish(),
    )
    assert [report.failed for report in events(state, Reported)] == [True, True]
    assert "another way" in events(state, ReplyRejected)[-1].text and "FAILED" in model.requests[4].user
    unknown, bad, outside = results_in(model.requests[-2])
    assert "list_files" in unknown and "argument name" in bad and "outside the task's folder" in outside


async def test_a_supervisor_that_cannot_decide_hands_over_the_reports(model):
    state = await carry_out(model, send("file-clerk"), "North is free.", "Hm.", send("nobody"), "{}")
    [answer] = state.answers
    assert (answer.text, answer.cut_short.key) == ("File clerk: North is free.", "research.no_decision")


async def test_at_the_cap_on_calls_it_reports_results_and_files_without_a_model(model):
    script = send("file-clerk"), call("write_file", name="a.csv", text="=1,二")
    state = await carry_out(model, *script, MOOTHALL_CAP_DEBATE_CALLS="2")
    [answer] = state.answers
    assert (answer.cut_short.key, model.count, state.status) == ("caps.debate_calls", 2, "resting")
    assert [file.name for file in answer.files] == ["a.csv"] and "Wrote a.csv" in answer.text


async def test_at_the_cap_on_time_no_tool_runs_and_the_supervisor_answers(model, monkeypatch):
    async with running(model) as service:

        def slowly(request):
            late = service.now() + 1000
            monkeypatch.setattr(service._deps.clock, "now", lambda: late)
            model.queue("Out of time.", finish())
            return call("list_files")

        model.queue(send("file-clerk"))
        model.respond = slowly
        state = await settled(service, await begin(service))
    assert not events(state, ToolStarted) and state.answers[0].cut_short.key == "research.cap_time"


async def test_long_results_are_fitted_to_a_small_window_and_can_be_read_on(model):
    text = "".join(f"Line {n} of the list.\n" for n in range(9000))
    reads = [call("read_file", name="list.txt", start=start) for start in (0, 3000, 6000, 9000, 12_000)]
    state = await carry_out(
        model, send("file-clerk"), *reads, "Read.", finish(), uploads=[Upload("list.txt", text.encode())]
    )
    assert not events(state, ReplyRejected) and "start=3072" in results_in(model.requests[2])[0]
    assert results_in(model.requests[-2])[-1].startswith(text[12_000:14_000])


async def test_a_server_without_function_calling_is_asked_in_words(model):
    await carry_out(
        model,
        send("file-clerk"),
        error(400, "registry.ollama.ai/library/gemma3:4b does not support tools"),
        json.dumps({"tool": "list_files", "arguments": {}, "reply": ""}),
        json.dumps({"tool": "none", "arguments": {}, "reply": "It is empty."}),
        finish(),
    )
    assert "The folder is empty." in model.requests[3].user and "tools" not in model.requests[3].body
    assert "It is empty." in model.requests[4].user


async def test_a_message_written_during_the_answer_gets_one_of_its_own(model):
    async with running(model) as service:

        async def interrupted(request):
            await service.discussions.contribute(await started, Contributed(author=REN, text="And Sundays?"))
            model.queue(finish("Closed on Sundays."))
            return finish()

        model.respond, started = interrupted, asyncio.create_task(begin(service))
        state = await settled(service, await started)
    assert [answer.text for answer in events(state, Answered)] == ["Here it is.", "Closed on Sundays."]


@pytest.mark.parametrize(
    ("before", "after", "runs", "outcome"),
    [
        ("read_only", "read_only", 2, "done"),
        ("approved", "approved", 1, "unknown"),
        ("read_only", "asks", 1, "unknown"),
    ],
)
async def test_after_a_crash_only_a_read_only_call_is_repeated(
    model, monkeypatch, before, after, runs, outcome
):
    logged, reached = [], asyncio.Event()

    async def offers(self, task, server):
        return [
            Offer(Tool("shelf__shelve", "", {}), after if reached.is_set() else before, "shelf", "shelve")
        ]

    async def run(self, task, offer, arguments):
        logged.append(type((await service._store.log.load(task)).records[-1].event))
        if not reached.is_set():
            reached.set()
            await asyncio.Future()
        return True, "Shelved."

    configure(shelf={"command": "unused"})
    monkeypatch.setattr("bot.features.research.mcp.McpServers.offers", offers)
    monkeypatch.setattr("bot.features.research.mcp.McpServers.call", run)
    model.queue(send("tool-operator"), call("shelf__shelve"), "Done.", finish())
    async with running(model) as service:
        task = await begin(service)
        await reached.wait()
    async with running(model) as service:
        async with service.held(task):
            pass
        state = await settled(service, task)
    assert logged == [ToolStarted] * runs
    assert [result.outcome for result in events(state, ToolFinished)] == [outcome] and model.count == 4


async def test_retention_takes_attachments_and_what_was_copied_from_them(model):
    row = "Quillon,Zanzibar Road"
    copy = call("write_file", name="copy.txt", text=f"List\n{row}")
    model.queue(send("file-clerk"), call("list_files"), copy, "Copied people.csv.", finish())
    async with running(model) as service:
        state = await settled(service, await begin(service, Upload("people.csv", row.encode())))
        await service.privacy.expire("test", -1)
        assert await service._deps.resources.of(ResearchTools).folder(state.id).contents(()) == {
            "copy.txt": "List\n[…]"
        }
        log = str((await service.state(state.id)).records)
        assert "Quillon" not in log and "people.csv" not in log


async def test_a_member_s_file_is_not_overwritten_under_another_name(model):
    names = ("./own.txt", "a/../own.txt", "../files/own.txt")
    writes = openai_calls(*(("write_file", {"name": name, "text": "Changed"}) for name in names))
    state = await carry_out(
        model, send("file-clerk"), writes, "No.", finish(), uploads=[Upload("own.txt", b"Mine")]
    )
    assert [result.outcome for result in events(state, ToolFinished)] == ["failed"] * 3
    assert not state.answers[0].files


async def test_half_an_emoji_from_a_model_does_not_stop_the_task(model):
    write = openai_calls(("write_file", r'{"name": "a.txt", "text": "Free \ud83d"}'))
    state = await carry_out(model, send("file-clerk", "Note \ud83d"), write, "Written.", finish())
    assert [file.name for answer in state.answers for file in answer.files] == ["a.txt"]
