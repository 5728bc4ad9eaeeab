import asyncio
import logging
import re
import subprocess
import sys
import tomllib
import zlib
from pathlib import Path

import pytest

import bot
from bot.adapters.references import Limits, ReferenceReader, child
from bot.adapters.references.limits import MEGABYTE
from bot.core.errors import FetchError
from bot.core.sources import Document
from tests.adapters.references.pdfs import make_pdf
from tests.standins.web import HOST, PARAGRAPHS, TITLE, Site, article

PACKAGE = Path(bot.__file__).parent


@pytest.fixture
def children(monkeypatch):
    """Receives each child process and its environment."""
    started = asyncio.Queue()
    start = asyncio.create_subprocess_exec

    async def watch(*arguments, **options):
        process = await start(*arguments, **options)
        started.put_nowait((process, options["env"]))
        return process

    monkeypatch.setattr(asyncio, "create_subprocess_exec", watch)
    return started


@pytest.fixture
def stuck_parser(monkeypatch):
    monkeypatch.setattr(child, "_START", "import time; time.sleep(600)")


async def test_a_page_s_date_comes_back_from_the_parser():
    page = article(head='<meta property="article:published_time" content="2024-05-31">')
    async with Site() as site, ReferenceReader([HOST]) as reader:
        assert (await reader.read_url(site.serve("/dated", page))).date == "2024-05-31"


async def test_a_page_is_read_and_leaves_nothing_in_the_log(caplog):
    caplog.set_level(logging.DEBUG)
    async with Site() as site, ReferenceReader([HOST]) as reader:
        document = await reader.read_url(site.redirect("/my-secret", "/article"))
    assert document == Document(TITLE, "\n".join(PARAGRAPHS), site.url())
    assert "my-secret" not in caplog.text


async def test_a_file_is_read_whatever_the_current_directory_holds():
    for name in ("json.py", "bot.py"):
        Path(name).write_text("raise SystemExit(1)")
    Path("メモ.txt").write_bytes("賛成です。".encode("cp932"))
    assert await ReferenceReader().read_file(Path("メモ.txt")) == Document("メモ.txt", "賛成です。")


@pytest.mark.parametrize("name", ["missing.txt", "."])
async def test_what_is_not_a_file(name):
    with pytest.raises(FetchError, match="no_file"):
        await ReferenceReader().read_file(Path(name))


async def test_a_large_file_is_refused_unparsed(children):
    Path("big.txt").write_text("x" * 101)
    with pytest.raises(FetchError, match="too_large"):
        await ReferenceReader(limits=Limits(max_bytes=100)).read_file(Path("big.txt"))
    assert children.empty()


async def test_the_parser_gets_no_secrets(children, monkeypatch):
    monkeypatch.setenv("DISCORD_TOKEN", "secret")
    await ReferenceReader().read_bytes(b"Hello", "a.txt")
    _, environment = children.get_nowait()
    assert "secret" not in environment.values()
    assert {"PYTHONPATH", "MOOTHALL_TEST_GUARD_REPORT"} <= environment.keys()


async def test_the_parser_s_refusals_come_back_with_their_values():
    reader = ReferenceReader(limits=Limits(max_pages=1))
    with pytest.raises(FetchError, match="too_many_pages") as caught:
        await reader.read_bytes(make_pdf(["", ""]), "a.pdf")
    assert caught.value.values == {"pages": 1}
    with pytest.raises(FetchError, match="damaged"):
        await reader.read_bytes(b"%PDF-1.4\nnothing more", "a.pdf")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the memory limit")
async def test_a_pdf_that_swells_meets_the_memory_limit():
    content = make_pdf([zlib.compress(bytes(150 * MEGABYTE), level=1)])
    with pytest.raises(FetchError, match="too_complex"):
        await ReferenceReader(limits=Limits(parser_memory=150 * MEGABYTE)).read_bytes(content, "a.pdf")


async def test_the_deadline_kills_the_parser(children, stuck_parser):
    with pytest.raises(FetchError, match="too_complex"):
        await ReferenceReader(limits=Limits(parse_seconds=0.1)).read_bytes(b"x" * MEGABYTE, "a.txt")
    assert children.get_nowait()[0].returncode is not None


async def test_cancelling_kills_the_parser_and_admits_the_next_and_closing_kills_that(children, stuck_parser):
    async with ReferenceReader(limits=Limits(parsers=1)) as reader:
        reads = [asyncio.create_task(reader.read_bytes(b"x", "a.txt")) for _ in range(2)]
        first, _ = await children.get()
        assert children.empty()
        reads[0].cancel()
        second, _ = await children.get()
        assert first.returncode is not None
    assert second.returncode is not None
    await asyncio.wait(reads)
    assert all(read.cancelled() for read in reads)


def test_the_bot_s_process_never_imports_the_parsers():
    script = (
        "import asyncio, sys; from bot.adapters.references import ReferenceReader;"
        "asyncio.run(ReferenceReader().read_bytes(b'<html><p>Hello there.</p></html>', 'a.html'));"
        "print(*{'aiohttp', 'bs4', 'lxml', 'pdfminer', 'trafilatura'} & sys.modules.keys())"
    )
    result = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, check=True, cwd=PACKAGE.parent
    )
    assert result.stdout.strip() == b""


@pytest.mark.parametrize("language", ["en", "ja"])
def test_every_refusal_has_a_message(language):
    source = "".join(path.read_text("utf-8") for path in (PACKAGE / "adapters/references").glob("*.py"))
    messages = tomllib.loads((PACKAGE / "views/strings" / language / "references.toml").read_text("utf-8"))
    assert set(re.findall(r'"references\.(\w+)"', source)) == messages.keys()
