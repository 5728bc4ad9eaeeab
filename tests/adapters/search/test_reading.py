import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.adapters.search import SearchAccess
from bot.adapters.search.results import Author
from bot.adapters.search.scholarly import Arxiv, Crossref, OpenAlex
from bot.adapters.search.text import excerpt, keywords, without_markup
from bot.adapters.search.web import Tavily, Wikipedia


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ("Should the US ban phones? Phones, and GPT-4.5!", ["US", "ban", "phones", "GPT-4.5"]),
        ("学校でスマホを禁止すべきか", ["学校", "スマホ", "禁止"]),
        ("いじめ　子ども、持ち込み ＡＩ 法", ["いじめ", "子ども", "持ち込み", "AI", "法"]),
    ],
)
def test_keywords(query, words):
    assert keywords(query) == words


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("<jats:title>Abstract</jats:title>\n<jats:p>One\n two.</jats:p><jats:p>3</jats:p>", "One two.\n3"),
        ("&lt;p&gt;R&amp;amp;D in <i>vivo</i>&lt;/p&gt;", "R&D in vivo"),
        ("10<jats:sup>-2</jats:sup> g of CO<sub>2</sub>", "10⁻² g of CO2"),
        ('<a href="x">p<0.05</a> and n>3<script>x()</script>', "p<0.05 and n>3"),
    ],
)
def test_markup_becomes_text(markup, text):
    assert excerpt(without_markup(markup)) == text


def test_a_paper_keeps_its_authors_year_and_doi():
    work = {
        "DOI": "10.1002/(SICI)1<2>",
        "title": ["T"],
        "abstract": "A.",
        "author": [{"given": "Ana", "family": "de la Cruz"}, {"name": "The Trial Group"}, {}],
        "published": {"date-parts": [[1999]]},
    }
    (found,) = Crossref(SearchAccess()).read(json.dumps({"message": {"items": [work]}}).encode())
    assert found.paper.authors[0] == Author("Ana de la Cruz", "de la Cruz")
    assert (found.paper.year, found.paper.doi) == (1999, "10.1002/(sici)1<2>")
    assert found.hit.credit == "de la Cruz & The Trial Group, 1999, via Crossref"
    assert found.hit.document.url == "https://doi.org/10.1002/%28sici%291%3C2%3E"


def test_a_feed_cannot_read_a_file(tmp_path):
    (tmp_path / "secret").write_text("hidden")
    feed = (
        f'<!DOCTYPE feed [<!ENTITY x SYSTEM "{(tmp_path / "secret").as_uri()}">]>'
        "<feed><entry><id>http://arxiv.org/abs/1</id><summary>Text &x;</summary></entry></feed>"
    )
    assert [found.hit.document.text for found in Arxiv(SearchAccess()).read(feed.encode())] == ["Text"]


WHOLE = {
    "title": "T",
    "url": "https://example.org",
    "fullurl": "https://example.org",
    "id": "https://example.org",
    "DOI": "10.1000/a",
    "doi": "10.1000/a",
    "content": "Text",
    "extract": "Text",
    "abstract": "Text",
    "abstract_inverted_index": {"Text": [0]},
}
NAMES = st.sampled_from([*WHOLE, "author", "authorships", "display_name", "family", "published", "index"])
JUNK = st.recursive(
    st.none() | st.integers() | st.text(max_size=5) | st.just("10.1000/\ud800"),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(NAMES, inner, max_size=2),
    max_leaves=4,
)


@given(st.dictionaries(NAMES, JUNK, max_size=4))
def test_a_spoilt_result_does_not_spoil_the_next(junk):
    works = [None, WHOLE | junk, WHOLE]
    body = json.dumps({"results": works, "message": {"items": works}, "query": {"pages": works}}).encode()
    for kind in (Wikipedia, OpenAlex, Crossref, Tavily):
        assert "Text" in [found.hit.document.text for found in kind(SearchAccess()).read(body)]
