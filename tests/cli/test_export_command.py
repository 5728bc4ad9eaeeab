import json

from bs4 import BeautifulSoup

MARKUP = "<script>alert(1)</script> **bold** [x](javascript:alert(1)) \x1b[31m"


def test_a_debate_is_exported_in_each_kind_with_members_text_as_text(moothall, tmp_path):
    held = moothall("debate", "Should <b>zoos</b> close?", "--rounds", 1, "--json", stdin=MARKUP.encode())
    [discussion] = {line["discussion"] for line in held.lines()}
    statement = held.lines("statement")[0]["text"]

    document = json.loads(moothall("export", discussion, "--format", "json").out)
    printed = [{k: v for k, v in line.items() if k not in ("at", "link")} for line in document["lines"]]
    assert printed == held.lines()

    markdown = moothall("export", discussion).out
    assert statement in markdown and "\x1b" not in markdown
    assert r"\<script\>alert(1)\</script\> \*\*bold\*\* \[x\](javascript" in markdown

    assert moothall("export", discussion, "--format", "html", "--out", tmp_path / "page").out == ""
    page = BeautifulSoup((tmp_path / "page").read_bytes(), "lxml")
    assert page.h1.text == "Should <b>zoos</b> close?" and not page.select("script, b, a[rel]")
    assert statement in page.text and "<script>alert(1)</script>" in page.text

    argdown = moothall("export", discussion, "--format", "argdown").out
    assert "+> [For]" in argdown and r"\<script\>" in argdown
    moothall("export", discussion, "--format", "png", "--out", tmp_path / "map")
    assert (tmp_path / "map").read_bytes().startswith(b"\x89PNG")

    wrong = moothall("export", discussion, "--format", "pdf")
    assert wrong.status == 2 and "md, json, html, argdown, png" in wrong.err
    unwritable = moothall("export", discussion, "--out", tmp_path / "no" / "file")
    assert unwritable.status == 1 and "cannot be written" in unwritable.err
    assert moothall("export", "nothing").status == 1
