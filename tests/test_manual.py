"""The manual's examples run, its commands exist and its links lead somewhere.

A block marked `sh` is run. One marked `bash` installs or serves something, so only its syntax is checked.
"""

import asyncio
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from tests.adapters.references.pdfs import make_pdf, text_page
from tests.standins.classroom import Classroom
from tests.standins.course import PILOT, Tutor
from tests.standins.models import LoopbackOpenAI
from tools.reference import discord_commands, terminal_commands

ROOT = Path(__file__).parent.parent
PAGES = {
    path.relative_to(ROOT).as_posix(): path.read_text(encoding="utf-8")
    for path in (ROOT / "README.md", ROOT / "SECURITY.md", *sorted((ROOT / "docs").glob("*.md")))
}


class EveryPart(Tutor, Classroom):
    pass


def blocks(page, kind):
    return [
        token.content
        for token in MarkdownIt().parse(PAGES[page])
        if token.type == "fence" and token.info == kind
    ]


def anchors(text):
    headings = re.findall(r"(?m)^#+ (.+)", text)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.skipif(os.name == "nt", reason="the examples are for a POSIX shell")
@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "sh")])
async def test_the_shell_examples_run(page):
    script = "".join(blocks(page, "sh"))
    if "sqlite3" in script and not (shutil.which("sqlite3") or os.environ.get("CI")):
        pytest.skip("needs SQLite's shell (apt-get install sqlite3)")
    Path("reading.pdf").write_bytes(make_pdf([text_page(text) for text in PILOT.split("\f")]))
    Path("scripts").mkdir()
    Path("scripts/start").symlink_to(Path(sys.executable).with_name("moothall"))
    async with LoopbackOpenAI(EveryPart()) as model:
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        settings = {"MOOTHALL_MODEL": "openai:scripted", "OPENAI_BASE_URL": model.url, "PATH": path}
        result = await asyncio.to_thread(
            subprocess.run,
            ["bash", "-exc", script],
            env=os.environ | settings,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
    assert result.returncode == 0, result.stdout + result.stderr


@pytest.mark.skipif(os.name == "nt", reason="the examples are for a POSIX shell")
@pytest.mark.parametrize("page", PAGES)
def test_the_other_examples_name_what_exists(page):
    subprocess.run(["bash", "-nc", "".join(blocks(page, "bash"))], check=True)
    for script in re.findall(r"\bscripts/\w+", PAGES[page]):
        assert (ROOT / script).is_file()
    for module in re.findall(r"\b(?:benchmarks|tools)\.[a-z_.]*[a-z]", PAGES[page]):
        path = ROOT / module.replace(".", "/")
        assert path.with_suffix(".py").is_file() or (path / "__main__.py").is_file(), module
    assert set(re.findall(r"`moothall ([a-z]+)", PAGES[page])) <= {
        n.split()[0] for n, _ in terminal_commands()
    }


async def test_every_slash_command_exists_with_its_options_and_choices():
    commands = {each.qualified_name: each for each in (await discord_commands())[0]}
    groups = "|".join({name.split()[0] for name in commands})
    written = re.findall(rf"(?m)(?:^|`)/((?:{groups})\b[^`\n]*)", "\n".join(PAGES.values()))
    assert len(written) > 50
    for line in written:
        [command] = [each for name, each in commands.items() if f"{line} ".startswith(f"{name} ")] or [None]
        assert command, line
        for name, value in re.findall(r" ([a-z_]+):(\S+)", line):
            option = command.get_parameter(name)
            assert option and value in ([choice.value for choice in option.choices] or [value]), line


@pytest.mark.parametrize("page", PAGES)
def test_every_link_leads_somewhere(page):
    for target in re.findall(r'(?:\]\(|src=")(?!https://)([^)"]+)', PAGES[page]):
        file, _, anchor = target.partition("#")
        path = (ROOT / page).parent / file if file else ROOT / page
        assert path.is_file(), target
        assert not anchor or anchor in anchors(path.read_text(encoding="utf-8")), target


def test_every_page_is_listed_and_every_page_that_the_product_names_exists():
    pages = {page for page in PAGES if page.startswith("docs/")}
    assert set(re.findall(r"docs/[\w-]+\.md", PAGES["README.md"])) == pages
    for file in (ROOT / ".env.example", *ROOT.glob("bot/**/*.toml"), *ROOT.glob("b*/**/*.py")):
        assert set(re.findall(r"docs/[\w-]+\.md", file.read_text(encoding="utf-8"))) <= pages, file
