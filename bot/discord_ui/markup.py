"""Posts as Discord messages. Whatever the text holds, it is shown as text."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from urllib.parse import quote

import discord

from bot.core.language import shorten
from bot.core.sentences import sentence_spans
from bot.views.post import ADDRESS_SIGNS, LONGEST_LINK, Button, Card, File, Line, Menu, Post

_FENCE = re.compile(r"```(?:([\w+#.-]{1,20})(?=\n))?")
_OPEN_ADDRESS = re.compile(r"<[^\s<>]*\Z")
_CLOSE = "\n```"
_ADDRESS = (
    # Brackets count only in pairs. The range after the signs holds the marks of Indic and other scripts.
    r"https?://(?:[\w%/:?&=#~+,;.!$'@・–\u0300-\u0eff-]|\*(?=\w)|\([\w%,.'&:+!・–-]{0,100}\))++"
)
# Japanese goes on without a space. A title may hold を, but unlike a sentence it seldom ends in hiragana.
_SEE_THIS = re.compile("(?<=[!-~])を|を(?=$|.{0,80}(?:[ぁ-ん]|参照|確認|チェック)$)")
_PARTICLE = re.compile("(?<=[A-Za-z0-9])[ぁ-ん]|(?<=/)[のにがはでとっもか]")
_SIGN = re.compile(r"[\\*_~|`<\[\]]|(?<=:)/(?=/)|@(?=everyone|here)")
_MARKUP = re.compile(f"({_ADDRESS})|{_SIGN.pattern}")
_LONGEST_ADDRESS = 900
_ESCAPED = re.compile(r"\\(.)|<(https?://[^\s>]+)>|(@)\u200b")
_LINE_START = re.compile(r"^([ \t]*)([>#+-])", re.MULTILINE)
_LIST_NUMBER = re.compile(r"^([ \t]*\d+)\.(?= )", re.MULTILINE)
_SURROGATE = re.compile("[\ud800-\udfff]")
_PREFIXES = {"text": "", "heading": "### ", "note": "-# ", "quote": "> "}
CONTENT_LIMIT, _TITLE_LIMIT, _DESCRIPTION_LIMIT, _URL_LIMIT = 2000, 256, 4096, 2048


def split_message(text: str, limit: int = 2000) -> list[str]:
    parts = []
    reopening = ""
    while len(reopening) + len(text) > limit:
        cut = _cut_point(text, limit - len(reopening) - len(_CLOSE))
        part, text = reopening + text[:cut], text[cut:]
        reopening = _open_fence(part)
        parts.append(part.removesuffix("\n") + _CLOSE if reopening else part)
    parts.append(reopening + text)
    return [part for part in parts if part.strip()]


def _cut_point(text: str, room: int) -> int:
    """Where to split: after a line, else a sentence, else a word, as long as that fills half the room."""
    head = text[:room]
    sentence_starts = [start for start, _ in sentence_spans(head)]
    for cut in (head.rfind("\n") + 1, sentence_starts[-1] if sentence_starts else 0, head.rfind(" ") + 1):
        if cut > room // 2:
            return cut
    # Not inside a bracketed address or a fence, and not between a backslash and what it escapes.
    head = _OPEN_ADDRESS.sub("", head) or head
    return len(head.rstrip("`\\")) or room - room % 2


def _open_fence(part: str) -> str:
    fences = list(_FENCE.finditer(part))
    return f"```{fences[-1][1] or ''}\n" if len(fences) % 2 else ""


@dataclass(frozen=True, slots=True)
class Part:
    """One Discord message of a post."""

    content: str = ""
    embed: discord.Embed | None = None
    buttons: tuple[Button, ...] = ()
    menus: tuple[Menu, ...] = ()
    files: tuple[File, ...] = ()


def escape(text: str) -> str:
    return _escape_line_starts(_MARKUP.sub(_disarmed, _SURROGATE.sub("\ufffd", text)))


def unescape(text: str) -> str:
    """The text that `escape` was given."""
    return _ESCAPED.sub(lambda found: found[found.lastindex or 0], text)


def to_messages(post: Post) -> list[Part]:
    parts = [Part(content) for content in _pieces(post.lines, CONTENT_LIMIT)]
    first, *more = _embeds(post.card) if post.card else [None]
    parts = [
        *parts[:-1],
        replace(parts[-1] if parts else Part(), embed=first),
        *(Part(embed=e) for e in more),
    ]
    return [*parts[:-1], replace(parts[-1], buttons=post.buttons, menus=post.menus, files=post.files)]


def _embeds(card: Card) -> list[discord.Embed]:
    title, lines = escape(card.title), card.lines
    if len(title) > _TITLE_LIMIT:
        title, lines = escape(shorten(card.title, _TITLE_LIMIT // 4)), (Line(card.title), *lines)
    colour = discord.Colour.from_str(card.colour) if card.colour else None
    first, *rest = _pieces(lines, _DESCRIPTION_LIMIT) or [""]
    address = _address(card.url)
    url = address if 0 < len(address) <= _URL_LIMIT else None
    return [
        discord.Embed(title=title, description=first or None, colour=colour, url=url),
        *(discord.Embed(description=description, colour=colour) for description in rest),
    ]


def _pieces(lines: Sequence[Line], limit: int) -> list[str]:
    """Renders lines in pieces within `limit`. A cut starts a new line, so more signs need escaping there."""
    pieces = split_message("\n".join(map(_line, lines)), limit - 1)
    for number, previous in enumerate(pieces[:-1], 1):
        if not previous.endswith("\n"):
            first, newline, rest = pieces[number].partition("\n")
            pieces[number] = _escape_line_starts(first) + newline + rest
    return pieces


def _disarmed(match: re.Match[str]) -> str:
    """Escapes one match. A bare address would take in backslashes in and after it, so it is bracketed."""
    if not (address := match[1]):
        return _escaped_sign(match)
    address = _SEE_THIS.split(address, 1)[0]
    # A wiki's titles mix letters and kana freely.
    if "/wiki/" not in address:
        address = _PARTICLE.split(address, 1)[0]
    address = address.rstrip("%:?&#~,;.!$'@・–")
    # Part of an address would lead to another page, so one that is too long for a message is no link.
    if len(address) > _LONGEST_ADDRESS:
        address = ""
    return f"<{address}>" * bool(address) + _SIGN.sub(_escaped_sign, match[0][len(address) :])


def _escaped_sign(match: re.Match[str]) -> str:
    return "@\u200b" if match[0] == "@" else f"\\{match[0]}"


def _escape_line_starts(text: str) -> str:
    return _LIST_NUMBER.sub(r"\1\\.", _LINE_START.sub(r"\1\\\2", text))


def _line(line: Line) -> str:
    # A style lasts only to the end of its line.
    text = line.text if line.style == "text" else " ".join(line.text.split())
    # The link's label is ours, since Discord does not honour escapes inside one.
    address = _address(line.url)
    link = f" [↗](<{address}>)" if 0 < len(address) <= LONGEST_LINK else ""
    return f"{_PREFIXES[line.style]}{escape(text)}{link}"


def _address(url: str) -> str:
    return quote(url, safe=ADDRESS_SIGNS) if url.startswith(("http://", "https://")) else ""
