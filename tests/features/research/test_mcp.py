"""Real MCP servers, over both transports."""

import asyncio
import json
import os
import subprocess
import sys
from contextlib import aclosing
from pathlib import Path

import pytest

from bot.core.errors import MoothallError, SetupError
from bot.features.research.mcp import McpServers, process_guard
from bot.features.research.mcp.config import McpServerConfig, read_config
from bot.features.research.task_files import TaskFolder
from bot.views.strings import explain
from tests.standins.mcp_processes import until_gone
from tests.standins.team import SHELF, configure, example_config

CONFIG = Path("mcp_config.json")


@pytest.fixture
async def box(tmp_path):
    async with aclosing(McpServers(CONFIG, tmp_path, tmp_path / "personas")) as box:
        yield box


async def use(box, tool, task="one", server="shelf", **arguments):
    offer = next(offer for offer in await box.offers(task, server) if offer.name == tool)
    return await box.call(task, offer, arguments)


async def test_a_server_gets_only_its_own_keys_and_its_failures_leave_no_process(box, monkeypatch):
    monkeypatch.setenv("DISCORD_TOKEN", "not-for-servers")
    configure(shelf=SHELF | {"env": {"SHELF_KEY": "shelf-secret", "ROOM": 7}})
    _, environment = await use(box, "environment")
    assert "DISCORD" not in environment and "MOOTHALL" not in environment
    assert "SHELF_KEY=[…]" in environment and "ROOM=7" in environment
    assert not (await use(box, "broken"))[0]
    assert len((await use(box, "huge"))[1]) == 1_000_000

    _, pids = await use(box, "helper")
    with pytest.raises(MoothallError, match="died"):
        await use(box, "die")
    await until_gone(pids.split())

    configure(shelf=SHELF | {"timeoutSeconds": 2})
    _, pids = await use(box, "helper")
    with pytest.raises(MoothallError, match="hung"):
        await use(box, "hang")
    await until_gone(pids.split())


async def test_a_server_that_never_speaks_is_ended_on_release(box, tmp_path):
    configure(shelf={"command": "sh", "args": ["-c", f"echo $$ > {tmp_path}/pid; exec sleep 100"]})
    listing = asyncio.create_task(box.offers("one", "shelf"))
    while not ((tmp_path / "pid").exists() and (pids := (tmp_path / "pid").read_text().split())):
        await asyncio.sleep(0.02)
    await box.release("one")
    with pytest.raises(MoothallError, match="not_started"):
        await listing
    await until_gone(pids)


async def test_a_server_does_not_outlive_a_killed_moothall():
    start = (
        "import os, subprocess, sys; _, warden, *server = sys.argv;"
        "subprocess.run([sys.executable, warden, str(os.getpid()), *server], start_new_session=True)"
    )
    command = [sys.executable, "-c", start, process_guard.__file__, "sh", "-c", "echo $$; exec sleep 100"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as parent:
        pid = parent.stdout.readline()
        parent.kill()
    await until_gone([pid])


async def test_streamable_http(box):
    with subprocess.Popen([SHELF["command"], *SHELF["args"], "http"], stdout=subprocess.PIPE) as server:
        try:
            url = f"http://127.0.0.1:{int(server.stdout.readline())}/mcp"
            configure(shelf={"url": url, "transport": "streamable_http"})
            assert await use(box, "shelve", title="猫") == (True, "Shelved 猫; the shelf holds 1.")
            with pytest.raises(MoothallError, match="died"):
                await use(box, "die")
            server.wait()
            with pytest.raises(MoothallError, match="not_started"):
                await box.offers("one", "shelf")
        finally:
            server.kill()


async def test_the_example_s_filesystem_server_keeps_each_task_to_its_folder(box):
    CONFIG.write_text(json.dumps(example_config()))
    written = await use(box, "write_file", "one", "filesystem", path="{task_dir}/a.txt", content="Mine")
    assert written == (True, "Successfully wrote to {task_dir}/a.txt")
    for path in ("a.txt", "../../one/files/a.txt"):
        succeeded, text = await use(box, "read_text_file", "two", "filesystem", path=path)
        assert not succeeded and "Mine" not in text


async def test_a_new_worker_is_a_persona_and_a_list(box, tmp_path):
    (tmp_path / "personas/research").mkdir(parents=True)
    (tmp_path / "personas/research/porter.toml").write_text('name = "Porter"\ncharacter = "You shelve."')
    configure({"porter": {"servers": ["shelf"], "tools": ["shelf/shelve", "read_file"]}}, shelf=SHELF)
    *_, porter = (await box.team("ja", "all"))[1]
    assert (porter.persona.name, porter.servers) == ("Porter", ("shelf",))
    assert (await box.team("ja", "for_members"))[1][-1].servers == ()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_claude_desktop_s_file_loads(encoding):
    text = """{"globalShortcut": "", "preferences": {}, // mine
      "mcpServers": {"私の files": {"command": "npx", "args": ["https://a.test/*x*/,]", 8],}}}"""
    CONFIG.write_text(text, encoding=encoding)
    assert read_config(CONFIG).servers["私の files"].args == ("https://a.test/*x*/,]", "8")


@pytest.mark.parametrize(
    ("server", "cause"),
    [
        ('{"command": "a" "args": []}', "line 1, column 38"),
        ('{"command": "a", "args": "sesame"}', "mcpServers.s.args must be a list"),
        ('{"args": []}', 'either "command" or "url"'),
        ('{"command": "a", "Tools": []}', 'Write "tools"'),
        ('{"command": "a", "command": "b"}', '"command" twice'),
        ('{"url": "http://127.0.0.1/?sesame", "type": "sse"}', "SSE"),
        ('{"url": "sesame"}', "http://"),
    ],
)
def test_a_bad_config_is_named_with_its_cause_and_without_its_values(server, cause):
    CONFIG.write_text(f'{{"mcpServers": {{"s": {server}}}}}')
    with pytest.raises(SetupError) as raised:
        read_config(CONFIG)
    message = explain("en", raised.value)
    assert cause in message and "mcp_config.json" in message and "sesame" not in message


async def test_names_and_links_stay_inside_the_folder(tmp_path):
    folder = TaskFolder(tmp_path, "one")
    added = [await folder.add(name, name.encode()) for name in ("../a.txt", "C:\\b\\a.txt", "con")]
    assert [file.name for file in added] == ["a.txt", "a-2.txt", "_"]
    (tmp_path / "private.txt").write_text("Private")
    os.symlink(tmp_path, Path(folder.path, "link"))  # noqa: PTH211
    Path(folder.path, "linked.txt").symlink_to(tmp_path / "private.txt")
    for name in ("link/private.txt", "linked.txt", "../../../private.txt", str(tmp_path / "private.txt"), ""):
        for attempt in (folder.read(name), folder.write(name, "Changed")):
            with pytest.raises(MoothallError, match="outside_folder"):
                await attempt
    assert await folder.hand_over([file.digest for file in added]) == []


async def test_a_table_leaves_safe_whatever_its_name_and_whenever_it_was_changed(tmp_path):
    folder, safe = TaskFolder(tmp_path, "one"), "\ufeff'=1\r\n".encode()
    names = [".csv", "a.CSV", "b.csv."]
    for name in names:
        await folder.write(name, "=1")
        assert await folder.outgoing(name) == safe
    assert [file.name for file in await folder.hand_over(())] == names
    assert {await folder.read(name) for name in names} == {safe}


async def test_a_result_does_not_say_where_its_server_runs(box):
    configure(
        shelf=SHELF
        | {
            "env": {"ROOM": "{task_dir}"},
            "command": "sh",
            "args": ["-c", 'exec "$@"', "sh", SHELF["command"], *SHELF["args"]],
        }
    )
    assert {"PWD=.", "ROOM={task_dir}"} <= set((await use(box, "environment"))[1].split())


async def test_what_a_killed_process_s_servers_left_is_cleared(box, tmp_path):
    (scratch := TaskFolder(tmp_path, "one").scratch).mkdir(parents=True)
    (scratch / "page.yml").write_text("What a member typed")
    await box.release("one")
    assert not scratch.exists()


@pytest.mark.parametrize(
    "settings",
    [
        {"args": ["--api-key", "open-sesame"]},
        {"args": ["--token=open-sesame"]},
        {"args": ["--header", "Authorization: Bearer open-sesame"]},
        {"args": ["postgresql://me:open-sesame@db.test/books"]},
        {"env": {"DATABASE_URL": "postgresql://me:open-sesame@db.test/books"}},
        {"env": {"DB_PASS": "open-sesame"}},
        {"headers": {"Cookie": "open-sesame"}},
        {"url": "https://a.test/mcp?apiKey=open-sesame"},
    ],
)
def test_a_key_that_a_server_repeats_is_hidden(settings):
    assert McpServerConfig(**settings).without_secrets("db.test refused open-sesame") == "db.test refused […]"


def test_other_settings_are_not_hidden():
    server = McpServerConfig(args=["--proxy-bypass", "wiki.test", "--browser", "chromium"])
    assert server.without_secrets("chromium opened wiki.test") == "chromium opened wiki.test"


def test_variables_are_filled_in_and_their_secrets_hidden(monkeypatch):
    monkeypatch.setenv("SHELF_TOKEN", "from-environment")
    Path(".env").write_text("SHELF_TOKEN=overruled\nROOM=${SHELF_TOKEN}\nSHELF_HOST=127.0.0.1\n")
    env = {"A": "${SHELF_TOKEN}", "B": "${env:ROOM}", "C": "${UNSET_ROOM:-hall}", "D": "pa$$word"}
    far = {"url": "http://${SHELF_HOST}/mcp", "headers": {"X-Id": "Bearer ${SHELF_TOKEN}"}}
    configure(shelf={"command": "sh", "args": ["${SHELF_HOST}", "${own}"], "env": env}, far=far)
    shelf, far = map(read_config(CONFIG).servers.get, ("shelf", "far"))
    assert shelf.env == {"A": "from-environment", "B": "${SHELF_TOKEN}", "C": "hall", "D": "pa$$word"}
    assert shelf.args == ("127.0.0.1", "${own}")
    assert (far.url, far.headers) == ("http://127.0.0.1/mcp", {"X-Id": "Bearer from-environment"})
    assert shelf.without_secrets("Bad key from-environment") == "Bad key […]"


def test_a_variable_that_is_not_set_is_named_unless_its_server_is_disabled():
    server = {"command": "sh", "env": {"KEY": "${UNSET_KEY}"}}
    configure(shelf=server | {"disabled": True})
    assert read_config(CONFIG).servers["shelf"].disabled
    configure(shelf=server)
    with pytest.raises(SetupError) as caught:
        read_config(CONFIG)
    assert all("UNSET_KEY" in explain(language, caught.value) for language in ("en", "ja"))
