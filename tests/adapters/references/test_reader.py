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
from bot.adapters.references import Limits, ReferenceReader, child, share_links
from bot.adapters.references.limits import MEGABYTE
from bot.adapters.references.share_links import export_address
from bot.core.errors import FetchError
from bot.core.sources import Document
from tests.adapters.references.files import docx, paragraph
from tests.adapters.references.pdfs import draw, make_pdf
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
    document = await ReferenceReader().read_file(Path("メモ.txt"))
    assert (document.title, document.text) == ("メモ.txt", "賛成です。")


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


async def test_progress_counts_the_pages():
    seen = []
    pdf = make_pdf([draw("One."), draw("Two.")])
    await ReferenceReader().read_bytes(pdf, "a.pdf", lambda *progress: seen.append(progress))
    assert seen == [(0, 2), (1, 2), (2, 2)]


def forwarding(target):
    return f'<html><head><meta http-equiv="Refresh" content="0; URL={target}"></head><p>Redirecting you…</p>'


async def test_a_meta_refresh_is_followed_through_the_guard():
    async def resolver(host):
        return ["10.0.0.1"] if host == "inner.test" else [host]

    async with Site() as site, ReferenceReader([HOST], resolver=resolver) as reader:
        document = await reader.read_url(site.serve("/old", forwarding("article")))
        assert (document.title, document.url) == (TITLE, site.url())
        with pytest.raises(FetchError, match="private"):
            await reader.read_url(site.serve("/inner", forwarding("http://inner.test/")))


@pytest.mark.parametrize(
    ("link", "export"),
    [
        ("document/d/abcdefghijk/edit?usp=sharing#h", "document/d/abcdefghijk/export?format=docx"),
        ("presentation/u/1/d/abcdefghijk", "presentation/d/abcdefghijk/export?format=pptx"),
        ("document/d/e/2PACX-abcdefghijk/pub", None),
    ],
)
def test_a_google_link_has_an_export_address(link, export):
    google = "https://docs.google.com/"
    assert export_address(google + link) == (google + export if export else "")


async def test_a_shared_file_keeps_its_link_and_its_name_and_a_private_one_says_how_to_share(monkeypatch):
    async with Site() as site, ReferenceReader([HOST]) as reader:
        monkeypatch.setitem(share_links._EXPORTS, "document", site.url("/{}"))
        name = {"Content-Disposition": "attachment; filename*=UTF-8''%E8%B3%87%E6%96%99.docx"}
        site.serve("/open-to-all", docx(paragraph("Loans rose.")), "application/vnd.ms-word", headers=name)
        site.page("/signing-in", title="Sign in")
        site.serve("/refused-it", status=401)
        link = "https://docs.google.com/document/d/{}/edit".format
        document = await reader.read_url(link("open-to-all"))
        assert document == Document("資料.docx", "Loans rose.", link("open-to-all"))
        for private in ("signing-in", "refused-it"):
            with pytest.raises(FetchError, match="not_shared"):
                await reader.read_url(link(private))


def test_the_bot_s_process_never_imports_the_parsers():
    script = (
        "import asyncio, sys; from bot.adapters.references import ReferenceReader;"
        "asyncio.run(ReferenceReader().read_bytes(b'<html><p>Hello there.</p></html>', 'a.html'));"
        "print(*{'aiohttp', 'bs4', 'lxml', 'pypdfium2', 'chardet', 'mammoth', 'rapidocr', 'trafilatura'}"
        " & sys.modules.keys())"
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
