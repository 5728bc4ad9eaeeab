import asyncio
import csv
import io
import json
import os
from pathlib import Path

import psutil
import pytest

from tests.standins.debater import Debater
from tests.standins.mcp_processes import until_gone
from tests.standins.models import LoopbackGemini
from tests.standins.models.calls import gemini_malformed_call
from tests.standins.models.openai import error
from tests.standins.models.script import Hang, Raw
from tests.standins.team import (
    SHELF,
    TABLE,
    TASK,
    call,
    configure,
    example_config,
    finish,
    librarian,
    opened_in_excel,
    own_librarian,
    results_in,
    send,
    serve_libraries,
)
from tests.standins.web import Site


@pytest.fixture
def site(serve, monkeypatch):
    monkeypatch.setenv("MOOTHALL_ALLOW_HOSTS", "127.0.0.1")
    return serve(Site())


def test_a_task_gives_a_csv_and_can_be_exported_debated_followed_up_and_deleted(moothall, model, site):
    model.respond = own_librarian()
    result = moothall("research", f"{TASK}: {' '.join(serve_libraries(site))}", "--json")
    assert result.status == 0, result.err
    assert all({"discussion", "kind", "speaker", "text"} <= line.keys() for line in result.lines())
    assert [line["speaker"] for line in result.lines("report")] == ["Web researcher", "File clerk"]
    [answer] = result.lines("answer")
    task, [path] = answer["discussion"], map(Path, answer["files"])
    assert opened_in_excel(path.read_bytes()) == TABLE
    assert TASK[:40] in moothall("history").out

    exported = moothall("export", task, "--format", "md").out
    assert "Web researcher" in exported and "libraries.csv" in exported and "All three are in" in exported

    model.queue(finish("The first is free."))
    again = moothall("resume", task, "--json", stdin=b"Which is cheapest?\n")
    assert [(line["text"], line["files"]) for line in again.lines("answer")] == [("The first is free.", [])]
    assert "Which is cheapest?" in model.requests[-1].user and "年間500円" in model.requests[-1].user

    model.respond = Debater()
    before = len(model.requests)
    debate = moothall("debate", "Should library fees go?", "--rounds", 1, "--research", task, "--json")
    assert debate.lines("reference")[0]["text"].startswith("Findings: Compare")
    assert any("年間500円" in request.user for request in model.requests[before:])

    assert moothall("delete", task).status == 0
    assert not list(Path(os.environ["MOOTHALL_HOME"], "tasks").iterdir())


def test_the_example_reads_with_a_real_browser_and_writes_with_the_filesystem_server(
    moothall, model, site, monkeypatch
):
    before, started = set(psutil.Process().children(recursive=True)), set()

    def write(rows):
        # Noted while they run, since a stray process is no longer our descendant.
        started.update(set(psutil.Process().children(recursive=True)) - before)
        csv.writer(text := io.StringIO()).writerows(rows)
        return call("filesystem__write_file", path="libraries.csv", content=text.getvalue())

    def read(url):
        return [("playwright__browser_navigate", {"url": url}), ("playwright__browser_snapshot", {})]

    Path("mcp_config.json").write_text(json.dumps(example_config(proxy=site.url(""))))
    monkeypatch.setenv("MOOTHALL_CONTEXT_TOKENS", "32000")
    model.respond = librarian("browser-operator", read, "archivist", write)
    result = moothall("research", f"{TASK}: {' '.join(serve_libraries(site, by_script=True))}", "--json")
    assert [line["outcome"] for line in result.lines("tool_result")] == ["done"] * 7, result.out
    [path] = result.lines("answer")[0]["files"]
    assert opened_in_excel(Path(path).read_bytes()) == TABLE
    assert len(started) > 4
    asyncio.run(until_gone(process.pid for process in started))


def test_a_japanese_task_reads_a_given_file_and_prints_paths(moothall, model):
    Path("名簿.csv").write_bytes("名前,会費\n田中,五百円です\n".encode("cp932"))
    model.queue(
        send("file-clerk"),
        call("read_file", name="名簿.csv"),
        call("write_file", name="まとめ.txt", text="会費は五百円"),
        "まとめました。",
        finish("できました。"),
    )
    result = moothall("research", "名簿の会費をまとめて", "--file", "名簿.csv")
    assert results_in(model.requests[2]) == ["名前,会費\n田中,五百円です"]
    assert "ファイル係" in result.out and "read_file を使用中" in result.err
    assert Path(result.out.split("📎 ")[-1].strip()).read_text() == "会費は五百円"


def test_with_nobody_to_ask_a_call_is_refused(moothall, model):
    configure(shelf=SHELF)
    model.queue(send("tool-operator"), call("shelf__shelve", title="Emma"), "It was refused.", finish())
    result = moothall("research", "Shelve Emma", "--json")
    assert [line["outcome"] for line in result.lines("tool_result")] == ["refused"]
    assert "nobody to ask" in results_in(model.requests[2])[0] and not result.lines("tool_started")


def test_a_stop_prints_the_paths_of_the_files_so_far(moothall, model):
    model.queue(send("file-clerk"), call("write_file", name="a.txt", text="Free"), error(401, "Bad key"))
    task = moothall("research", TASK, "--json").lines()[0]["discussion"]
    model.queue(Hang())
    [handed] = moothall("resume", task, "--json", stdin=b"/stop\n").lines("answer")
    assert (handed["text"], [Path(path).read_text() for path in handed["files"]]) == ("", ["Free"])


def test_a_cap_is_a_failure_for_scripts_and_resume_goes_on(moothall, model, monkeypatch):
    monkeypatch.setenv("MOOTHALL_RESEARCH_STEPS", "4")
    model.queue(send("file-clerk"), call("list_files"), "Empty so far.", finish("Only this much."))
    result = moothall("research", TASK, "--json")
    assert (result.status, model.count) == (1, 4) and "cap on steps (4)" in result.err
    assert "tools" not in model.requests[2].body
    assert model.requests[3].schema["properties"]["next"]["enum"] == ["finish"]
    model.queue(finish("All of it."))
    again = moothall("resume", result.lines()[0]["discussion"], "--json")
    assert (again.status, again.lines("answer")[0]["text"]) == (0, "All of it.")


def test_gemini_s_recorded_call_goes_back_with_its_signature(moothall, serve, monkeypatch, shared_data):
    recorded = (
        shared_data / "gemini/unary-success-thinking-function-call-thought-summary-signature.json"
    ).read_text()
    script = [send("file-clerk"), gemini_malformed_call(), Raw(200, recorded), "No clock here.", finish()]
    gemini = serve(LoopbackGemini(script=script))
    for name, value in {"GEMINI_API_KEY": "key", "GOOGLE_GEMINI_BASE_URL": gemini.url}.items():
        monkeypatch.setenv(name, value)
    result = moothall(
        "research", "Days until the new year?", "--model", "gemini:gemini-3.5-flash-lite", "--json"
    )
    assert [line["text"] for line in result.lines("retry")] == ["The model's function call was malformed."]
    _, [sent], [answer] = (content["parts"] for content in gemini.requests[3].body["contents"])
    original = json.loads(recorded)["candidates"][0]["content"]["parts"][1]
    assert sent["thoughtSignature"].translate(str.maketrans("-_", "+/")) == original["thoughtSignature"]
    assert sent["functionCall"]["name"] == answer["functionResponse"]["name"] == "now"
    usage = result.lines("tool_calls")[0]["usage"]
    assert (usage["input_tokens"], usage["output_tokens"]) == (38, 509) and usage["cost"] > 0


def test_tools_lists_what_is_on_offer_and_names_a_server_that_fails(moothall):
    configure(
        shelf=SHELF | {"tools": ["shelve", "huge"], "readOnly": ["huge", "hgue"]},
        lost={"command": "no-such-server"},
    )
    result = moothall("tools", "--json")
    listed = [(line["server"], line["name"], line["trust"]) for line in result.lines()]
    assert listed == [("shelf", "shelve", "asks"), ("shelf", "huge", "read_only")]
    assert result.status == 1 and "command not found: no-such-server" in result.err and "hgue" in result.err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["  "], "task is empty"),
        (["x" * 4001], "4001 characters"),
        ([TASK, "--file", "absent.txt"], "no file at absent.txt"),
        ([TASK, "--model", "local:HuggingFaceTB/SmolLM2-1.7B-Instruct"], "too small for research"),
    ],
)
def test_what_cannot_work_is_refused_before_any_call(moothall, model, arguments, cause):
    result = moothall("research", *arguments)
    assert (result.status, model.count) == (2, 0) and cause in result.err
