from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from bot.chat_api.markdown import escape, paragraphs
from bot.views.post import Line

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
SIGNS = "![a](b) [a]: <b> </b> <http://a.test> &amp; ``` ** __ ~~ --- === 1. 2) # > | - + \\ $ あ x [ ] ( :"
texts = st.lists(st.sampled_from([*SIGNS.split(), " ", "    ", "\t", "\n", "\r"]), max_size=12).map("".join)


def visible(text):
    return "".join(text.replace("\u2060", "").split())


@given(texts, st.sampled_from(["text", "heading", "note", "quote"]))
def test_any_text_is_shown_as_it_is(text, style):
    blocks = PARSER.parse(paragraphs([Line(text, style)]))
    inline = [child for block in blocks for child in block.children or ()]
    frame = {"text": "paragraph", "heading": "heading", "note": "em", "quote": "blockquote"}[style]
    kinds = {token.type.partition("_")[0] for token in (*blocks, *inline)}
    assert kinds <= {"paragraph", "inline", "text", "softbreak", "hardbreak", frame}
    assert visible("".join(token.content for token in inline)) == visible(text)


@given(texts, texts)
def test_what_was_streamed_never_needs_changing(start, rest):
    assert escape(start + rest).startswith(escape(start))


def test_what_only_chat_clients_would_act_on_is_broken_too():
    escaped = escape(r"http://a.test www.a.test a@b.test <think> [^1] \[x\] \(y\)")
    assert [s for s in ("://", "www.", "a@", "<think", "[^", r"\[", r"\(") if s in escaped] == []


def test_only_code_makes_links_and_only_to_the_web():
    lines = [Line("[1] a](b)", "note", "https://a.test/x) ![y"), Line("[2]", "note", "javascript:alert(1)")]
    inline = [child for block in PARSER.parse(paragraphs(lines)) for child in block.children or ()]
    assert [token.attrs for token in inline if token.attrs] == [{"href": "https://a.test/x%29%20!%5By"}]
