import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.discord_ui.markup import escape, split_message, to_messages
from bot.views.post import Button, Card, Line, Post, notice

PIECES = [
    *"\\*_~|`<>[]()#+-:/@. \n。あa1😀",
    "```",
    "@everyone",
    "<@1>",
    "1. ",
    "-# ",
    "https://a.org/b_c",
    "://",
]
tricky = st.lists(st.sampled_from(PIECES), max_size=40).map("".join)
long = st.builds(lambda unit, tail: unit * (4500 // len(unit)) + tail, tricky.filter(len), tricky)
# An escaped sign, or an address in brackets: Discord shows either as it is.
LITERAL = re.compile(r"\\([^\w\s]|_)|<(https?://[^\s<>\\`]+)>")


def as_read(markup):
    return LITERAL.sub(lambda match: match[1] or match[2], markup).replace("\u200b", "")


def live_markup(markup):
    rest = LITERAL.sub("x", markup)
    return re.findall(
        r"[\\*_~|`<\[\]]|^[ \t]*(?:[>#+-]|\d+\. )|@everyone|@here|https?://", rest, re.MULTILINE
    )


def squeezed(text):
    return "".join(text.split())


@given(tricky | st.text().filter(lambda text: "\u200b" not in text))
def test_escaped_text_reads_the_same_and_holds_no_markup(text):
    assert as_read(escape(text)) == text
    assert not live_markup(escape(text))


@given(long)
def test_a_long_post_fits_loses_nothing_and_gains_no_markup(text):
    contents = [part.content for part in to_messages(notice(text)) if part.content]

    assert all(len(content) <= 2000 for content in contents)
    assert squeezed("".join(map(as_read, contents))) == squeezed(text)
    assert not [found for content in contents for found in live_markup(content)]


@given(tricky | long, long)
def test_a_card_fits_and_only_the_last_part_has_the_buttons(title, text):
    buttons = (Button("stop", "Stop"),)
    parts = to_messages(Post(card=Card(title, (Line(text),)), buttons=buttons))

    assert all(len(p.embed.title or "") <= 256 and len(p.embed.description or "") <= 4096 for p in parts)
    assert squeezed("".join(as_read(part.embed.description or "") for part in parts)).endswith(squeezed(text))
    assert [part.buttons for part in parts] == [()] * (len(parts) - 1) + [buttons]


def test_an_address_stays_one_that_can_be_opened():
    assert escape("See https://a.org/Jean_Piaget.") == "See <https://a.org/Jean_Piaget>."
    assert escape("https://a.org/xを見て") == "<https://a.org/x>を見て"


@pytest.mark.parametrize(
    ("url", "link"),
    [("https://a.org/x_(y)>", " [↗](<https://a.org/x_%28y%29%3E>)"), ("javascript:alert(1)", "")],
)
def test_a_quote_stays_on_one_line_with_a_safe_link(url, link):
    assert to_messages(Post((Line("one\n# two", "quote", url),)))[0].content == f"> one # two{link}"


def test_a_lone_surrogate_can_be_sent():
    assert escape("a\ud83d") == "a\ufffd"


def test_a_code_block_across_the_limit_is_closed_and_reopened():
    text = "Look. " * 300 + "\n```python\n" + "print('x')\n" * 72 + "```"
    first, second = split_message(text)

    assert max(len(first), len(second)) <= 2000
    assert first.endswith("\n```")
    assert second.startswith("```python\n")
    assert first.removesuffix("```") + second.removeprefix("```python\n") == text


@pytest.mark.parametrize("text", ["あ" * 2500, "これは文です。" * 360])
def test_japanese_without_spaces_is_split_whole(text):
    first, second = split_message(text)

    assert first + second == text
    assert len(first) <= 2000
    assert first[-1] == text[-1]


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("https://ja.wikipedia.org/wiki/死刑", "<https://ja.wikipedia.org/wiki/死刑>"),
        (
            "https://ja.wikipedia.org/wiki/日本の死刑。次に",
            "<https://ja.wikipedia.org/wiki/日本の死刑>。次に",
        ),
        ("https://a.org/reportを見て", "<https://a.org/report>を見て"),
        ("https://a.org/wiki/死刑を見て", "<https://a.org/wiki/死刑>を見て"),
        ("https://a.org/wiki/人工知能を調べてみました", "<https://a.org/wiki/人工知能>を調べてみました"),
        ("https://a.org/がいいと思う", "<https://a.org/>がいいと思う"),
        ("https://a.org/の記事", "<https://a.org/>の記事"),
        *(
            (f"https://a.org/{path}", f"<https://a.org/{path}>")
            for path in ("wiki/YouTubeの歴史", "wiki/Sino–Soviet", "wiki/C++", "wiki/भारत", "abc-", "@here")
        ),
        *(
            (f"https://a.org/{path} ", f"<https://a.org/{path}> ")
            for path in (
                "wiki/時をかける少女",
                "word/いじめ-43",
                "a/ゆとり教育",
                "J_(1900–1950)",
                "M_(Q&A)",
                "A*_search",
            )
        ),
        ("See https://a.org/Mercury_(planet).", "See <https://a.org/Mercury_(planet)>."),
        ("(see https://a.org/Café)", "(see <https://a.org/Café>)"),
        ("'https://a.org/Murphy's_law'~", "'<https://a.org/Murphy's_law>'\\~"),
        ("https://a.org/" + "a" * 900, "https:\\//a.org/" + "a" * 900),
    ],
)
def test_an_address_is_linked_whole_or_not_at_all(text, shown):
    assert escape(text) == shown
