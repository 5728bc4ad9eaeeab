"""Web pages that are not one article: forwarding pages, walls, videos, abstracts and forum threads."""

import re
from collections import defaultdict

from lxml.html import HtmlElement

from bot.adapters.references.markup import text_of
from bot.core.causes import Cause
from bot.core.errors import FetchError

_SHORT_CHARS, _TEASER_CHARS = 300, 1500
_REFRESH = re.compile(r"""\s*(\d+)[\d.]*\s*[;,]\s*(?:url\s*=\s*)?["']?([^"']+)""", re.I)
_WAITING_ROOM = re.compile(
    r"(?:enable|requires?|turn on) javascript|javascript (?:is (?:required|disabled)|を?有効|が無効)"
    r"|javascriptを有効|^loading\W*$|^読み込み中|checking your browser|verify (?:that )?you are (?:a )?human",
    re.I,
)
_WALL = re.compile(
    r"(?:(?:sign|log) ?in|subscribe|register)\b[^.\n]{0,40}\b"
    r"to (?:continue|read|view|see|access|keep reading)"
    r"|(?:must|need to) (?:be )?(?:sign|log)(?:ged|ed)? ?in|(?:subscribers|members) only"
    r"|ログイン(?:してください|が必要|して続き)|会員限定|有料会員|続きを読むには",
    re.I,
)
_SAYS_VIDEO = "//meta[@property = 'og:type' and starts-with(@content, 'video')]"
_HAS_PLAYER = (
    f"{_SAYS_VIDEO} | //video | //meta[starts-with(@property, 'og:video') or @name = 'twitter:player']"
    " | //*[contains(@id, 'player')] | //iframe[@allowfullscreen]"
)
_SMALL_PRINT = re.compile(r"(?:©|\bcopyright\b|all rights reserved).{0,80}", re.I)
_ABSTRACT = re.compile(r"(?<![a-z])abstract|^abs\d*$", re.I)
_ABSTRACT_HEADING = re.compile(r"\s*(?:abstract|要旨|抄録|要約)\W*", re.I)
_BIBLIOGRAPHY = re.compile(r"(?<![a-z])(?:references|bibliography|ref-list|citation-list)(?![a-z])", re.I)
_SAYS_THREAD = (
    "(//@itemtype | //script[@type = 'application/ld+json'])"
    "[contains(., 'DiscussionForumPosting') or contains(., 'QAPage')]"
)
_POST = re.compile(r"post|message|comment|answer|reply", re.I)


def refuse_forwarding(tree: HtmlElement) -> None:
    """Raises `references.moved`, with the address, for a page that only sends its reader on."""
    for meta in tree.xpath("//meta[translate(@http-equiv, 'REFSH', 'refsh') = 'refresh']"):
        if refresh := _REFRESH.match(meta.get("content", "")):
            is_at_once = not refresh[1].strip("0") and not meta.xpath("ancestor::noscript")
            if is_at_once or len(" ".join(text_of(tree).split())) < _SHORT_CHARS:
                raise FetchError("references.moved", url=refresh[2].strip())


def judge(text: str, tree: HtmlElement) -> tuple[Cause, ...]:
    """Refuse a page whose text is not what the member saw there, and warn of one that may be partial."""
    if len(text) < _SHORT_CHARS:
        is_empty = _is_only_links(text, tree)
        if tree.xpath(_SAYS_VIDEO) or (
            tree.xpath(_HAS_PLAYER) and (is_empty or len(text) < _SHORT_CHARS / 2)
        ):
            raise FetchError("references.video")
        if _WALL.search(text) or tree.xpath("//input[@type = 'password']"):
            raise FetchError("references.login")
        if is_empty or _WAITING_ROOM.search(text):
            raise FetchError("references.no_text")
    if tree.xpath(_SAYS_VIDEO):
        return (Cause(key="references.video_skipped"),)
    is_paid = any(
        re.search(r'"isAccessibleForFree"\s*:\s*"?false', data, re.I)
        for data in tree.xpath("//script[@type = 'application/ld+json']/text()")
    )
    is_cut = len(text) < _TEASER_CHARS and (is_paid or _WALL.search(text_of(tree)))
    return (Cause(key="references.maybe_partial"),) if is_cut else ()


def _is_only_links(text: str, tree: HtmlElement) -> bool:
    """With no article to find, the extractor settles for the menu and the footer."""
    rest = _SMALL_PRINT.sub("", text)
    for link in sorted(
        {" ".join(link.text_content().split()) for link in tree.iter("a")}, key=len, reverse=True
    ):
        rest = rest.replace(link, "")
    return not any(map(str.isalnum, rest))


def take_abstract(tree: HtmlElement) -> str:
    """The abstract on a paper's page. The bibliography is dropped, since it would pass for the text."""
    stated = {meta.get("name", "").lower(): meta.get("content", "") for meta in tree.iter("meta")}
    headed = [h for h in tree.iter("h1", "h2", "h3", "h4") if _ABSTRACT_HEADING.fullmatch(h.text_content())]
    if not (headed or "citation_title" in stated):
        return ""
    candidates = [heading.getnext() for heading in headed if heading.getnext() is not None]
    named = []
    for element in tree.xpath("//body//*[@class or @id]"):
        names = (element.get("id", ""), element.get("class", ""))
        if any(map(_ABSTRACT.search, names)):
            named.append(element)
        elif any(map(_BIBLIOGRAPHY.search, names)) and not element.xpath(".//h1"):
            element.drop_tree()
    texts = (text_of(each).strip() for each in (*named, *candidates) if not each.xpath(".//h1"))
    found = next((text for text in texts if 100 < len(text) < 6000), "")
    return found or stated.get("citation_abstract") or stated.get("dc.description") or ""


def thread_text(tree: HtmlElement, found: str) -> str:
    """Every post, if the text that was found is only some of a row of like posts."""
    groups: defaultdict[tuple[str, str], list[HtmlElement]] = defaultdict(list)
    for element in tree.xpath("//body//*[@class]"):
        for name in filter(_POST.search, set(element.get("class").split())):
            groups[element.tag, name].append(element)
    lines = [line for line in (" ".join(line.split()) for line in found.splitlines()) if len(line) > 30]
    # A sample keeps the time in proportion to a long thread.
    sample = [line[2:60] for line in lines[:: len(lines) // 200 + 1]]
    # An article and the box of its comments can look like two posts.
    fewest, threads = 2 if tree.xpath(_SAYS_THREAD) else 3, []
    for posts in (posts for posts in groups.values() if len(posts) > 1):
        members = set(posts)
        posts = [post for post in posts if members.isdisjoint(post.iterancestors())]
        # An article has its headline inside it, and teasers for others are mostly links.
        if len(posts) < fewest or any(post.find(".//h1") is not None for post in posts):
            continue
        texts = [text_of(post) for post in posts]
        linked = sum(len(link.text_content()) for post in posts for link in post.iter("a"))
        squeezed = [" ".join(text.split()) for text in texts]
        whole = " ".join(squeezed)
        missed = sum(len(text) for text in squeezed if not any(line in text for line in sample))
        is_found = sum(line in whole for line in sample) >= 0.7 * len(sample)
        if sample and is_found and missed > 0.15 * len(found) and linked * 4 < len(whole):
            threads.append("\n".join(texts))
    return min(threads, key=len, default="")
