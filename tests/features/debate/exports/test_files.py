import json
from types import SimpleNamespace

import pytest
from bs4 import BeautifulSoup
from hypothesis import given, settings
from markdown_it import MarkdownIt

from bot.core.errors import SetupError
from bot.core.events import Member, Rested
from bot.features.debate.events import Voted
from bot.views.exports.files import export, export_kinds
from bot.views.posts import post_for
from tests.features.debate.exports.logs import ODD_TEXT, POINT, Log, filled_with, one_line, panel


def voted(stances, first_voter=100, at=1_900_000_000):
    log = Log(votes=True)

    def vote():
        for number, stance in enumerate(stances, first_voter):
            log.add(Voted(author=Member(id=str(number), name=""), ballot="first", stance=stance), at)

    return panel(log, vote)


@pytest.mark.parametrize("kind", [kind for kind in export_kinds() if kind != "json"])
def test_votes_leave_no_trace_not_even_a_gap(kind):
    assert voted(["agree", "disagree"]).export(kind) == voted([]).export(kind)


@pytest.mark.parametrize("kind", ["md", "html"])
def test_a_file_invites_nobody_to_write_or_vote(kind):
    log = voted([])
    log.add(Rested(rounds=2))
    live = [line.text for record in log.state.records for line in live_lines(post_for(log.state, record))]
    assert len(live) >= 4
    assert [text for text in live if text[:25].encode() in log.export(kind)] == []


def live_lines(post):
    lines = (*post.lines, *(post.card.lines if post.card else ())) if post else ()
    return [line for line in lines if line.live and line.text]


def test_json_is_the_same_whoever_voted_how_and_when():
    one, other = voted(["agree", "agree"]), voted(["disagree", "unsure"], 200, 1_950_000_000)
    assert one.export("json") == other.export("json")
    assert len(json.loads(one.export("json"))["lines"]) == len(json.loads(voted([]).export("json"))["lines"])


def test_json_has_the_map_with_each_node_s_place_among_the_lines():
    document = json.loads(panel().export("json"))
    [argument] = document["argument_maps"]
    quotation = argument["nodes"][4]
    assert (quotation["id"], quotation["kind"], quotation["source"]) == ("1.1", "quotation", 1)
    assert {"from": "4", "to": "2", "kind": "attacks"} in argument["relations"]
    assert {node["seq"] for node in argument["nodes"]} - {line["seq"] for line in document["lines"]} == {None}


def test_the_recap_lists_everything_and_its_links_lead_within_the_page():
    log = panel()
    for number in range(20):
        log.write(f"Point {number}.")
    log.finish()
    page = BeautifulSoup(log.export("html"), "lxml")
    targets = [page.find(id=link["href"][1:]) for link in page.select("a[href^='#']")]
    assert len(targets) > 10 and all(targets)
    pointed = {p.text: page.select_one(p.a["href"]).text for p in page.select("#recap-1 p:has(a.to)")}
    assert "jam Mill Lane" in pointed["Answered · Ren: Where would the buses go? → #6"]
    assert sum(text.startswith("Not answered") for text in pointed) == 21
    assert page.select_one("#said-6 blockquote a")["href"] == "#said-5"
    assert log.export("md").decode().count("Not answered ·") == 21


@settings(max_examples=40)
@given(ODD_TEXT)
def test_odd_text_stays_text_in_the_page_and_in_markdown(text):
    def rendered(text):
        log = filled_with(text, text, one_line(text), text)
        log.finish()
        markdown = (
            MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(log.export("md").decode())
        )
        return [BeautifulSoup(markup, "lxml") for markup in (log.export("html"), markdown)]

    for page, plain in zip(rendered(text), rendered("plain"), strict=True):
        assert {tag.name for tag in page.find_all()} == {tag.name for tag in plain.find_all()}
        assert [len(page.select(s)) for s in ("a", "li", "h1, h2, h3")] == [
            len(plain.select(s)) for s in ("a", "li", "h1, h2, h3")
        ]
        assert one_line(text) in page.select_one("li, .motion").text


@pytest.mark.parametrize(
    ("name", "kind"), [("inquiry", "argdown"), ("research", "argdown"), ("research", "png")]
)
def test_a_format_without_that_kind_says_which_it_has(name, kind):
    with pytest.raises(SetupError) as refusal:
        export(SimpleNamespace(header=SimpleNamespace(format=name)), kind, None)
    assert (
        refusal.value.values["kinds"].startswith("md, json, html")
        and kind not in refusal.value.values["kinds"]
    )


def test_a_members_message_has_its_link_in_json_and_argdown():
    log, link = panel(), "https://discord.com/channels/1/2/3"
    log.write(POINT, link=link)
    assert json.loads(log.export("json"))["lines"][-1]["link"] == link
    assert f'url: "{link}"' in log.export("argdown").decode()
