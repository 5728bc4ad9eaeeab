"""Scripts for a research team, and three libraries' pages for it to read."""

import csv
import io
import json
import os
import re
import shutil
import sys
from pathlib import Path

import pytest

from tests.standins.models.calls import openai_calls

ROOT = Path(__file__).parents[2]
TASK = "Compare the opening hours and fees of these three libraries and give me a CSV"
LIBRARIES = [
    ["North Library", "9:00 to 17:00", "Free"],
    ["みなと図書館", "10時から19時", "年間500円"],
    ["Hill, Old Town", "8:00 to 22:00", "=2+3"],
]
TABLE = [["Library", "Hours", "Fee"], *LIBRARIES[:2], ["Hill, Old Town", "8:00 to 22:00", "'=2+3"]]
SHELF = {"command": sys.executable, "args": [str(Path(__file__).with_name("mcp_server.py"))]}


def send(worker, text="Do your part."):
    return json.dumps({"next": worker, "text": text})


def finish(text="Here it is."):
    return send("finish", text)


def call(tool, **arguments):
    return openai_calls((tool, arguments))


def results_in(request):
    return [message["content"] for message in request.body["messages"] if message["role"] == "tool"]


def tools_in(request):
    return [tool["function"]["name"] for tool in request.body.get("tools", ())]


def serve_libraries(site, by_script=False):
    urls = []
    for n, (name, hours, fee) in enumerate(LIBRARIES):
        facts = f"Name: {name}; Hours: {hours}; Fee: {fee};"
        body = (
            f"<script>document.write({json.dumps(f'<p>{facts}</p>')})</script>"
            if by_script
            else f"<p>{facts}</p>"
        )
        page = f"<html><head><title>{name}</title></head><body><article>{body}</article></body></html>"
        urls.append(site.serve(f"/library-{n}", page, "text/html; charset=utf-8"))
    return urls


def librarian(reader, read, writer, write):
    """A model that knows only what its prompt holds. `read` and `write` give the calls for URLs and rows."""
    facts = re.compile(r"Name: (.*?); Hours: (.*?); Fee: (.*?);")

    def respond(request):
        if request.schema:
            reports = request.user.count("<report>")
            return [send(reader), send(writer), finish("All three are in the CSV.")][reports]
        if results := results_in(request):
            return "\n".join(found[0] for found in facts.finditer("\n".join(results))) or "It is written."
        if rows := facts.findall(request.user):
            return write([TABLE[0], *map(list, rows)])
        return openai_calls(*(each for url in re.findall(r"http://\S+", request.user) for each in read(url)))

    return respond


def own_librarian():
    return librarian(
        "web-researcher",
        lambda url: [("fetch", {"url": url})],
        "file-clerk",
        lambda rows: call("write_csv", name="libraries.csv", rows=rows),
    )


def opened_in_excel(content):
    """Excel takes UTF-8 only from a byte order mark, and runs a cell that starts like a formula."""
    assert content.startswith(b"\xef\xbb\xbf") and content.endswith(b"\r\n")
    rows = list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline="")))
    assert not [cell for row in rows for cell in row if cell.startswith(("=", "+", "@"))]
    return rows


def configure(workers=None, **servers):
    Path("mcp_config.json").write_text(json.dumps({"mcpServers": servers, "workers": workers or {}}))


def example_config(proxy=None):
    """The shipped example, with `npx` replaced by the same versions as `.ci/run` installs them."""
    modules, chromium = ROOT / ".tools" / "mcp" / "node_modules", shutil.which("chromium")
    if not (shutil.which("node") and chromium and modules.is_dir()):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(
            "needs Node 20, Chromium (apt-get install chromium) and .tools/mcp (run the npm lines of .ci/run)"
        )
    config = json.loads((ROOT / "mcp_config.example.json").read_text())
    for server in config["mcpServers"].values():
        _, package, *options = server["args"]
        name, _, version = package.rpartition("@")
        manifest = json.loads((modules / name / "package.json").read_text())
        assert manifest["version"] == version
        server |= {
            "command": "node",
            "args": [str(modules / name / next(iter(manifest["bin"].values()))), *options],
        }
    if proxy is None:
        config["mcpServers"]["playwright"]["disabled"] = True
        return config
    # Chromium has no sandbox as root. Its own background requests end at the test's site, as a proxy.
    config["mcpServers"]["playwright"]["args"] += [
        *("--executable-path", chromium, "--no-sandbox"),
        *("--proxy-server", proxy, "--proxy-bypass", "127.0.0.1"),
    ]
    return config
