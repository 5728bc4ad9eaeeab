"""What a member's message holds: its words, whom they are for, and any readings."""

import re
from typing import Literal

import discord

from bot.core.controls import MAX_CONTRIBUTION
from bot.core.errors import MoothallError
from bot.core.feature import formats
from bot.core.text_files import decode_text
from bot.discord_ui.attachments import download
from bot.discord_ui.markup import unescape
from bot.evidence.marks import without_marks

Reading = discord.Attachment | str
"""A file, or an address."""
_SPEECH = (discord.MessageType.default, discord.MessageType.reply)
_CUSTOM_EMOJI = re.compile(r"<a?(:\w+:)\d+>")
_UNREADABLE = ("image/gif", "audio/", "video/")
_LINK = re.compile(r"<?(https?://[^\s<>]+)>?")
# Discord's own picker sends an animation as a link.
_NO_READING = re.compile(r"https?://(?:[\w-]+\.)*(?:tenor|giphy|klipy|discord)\.(?:com|gg)/|.*\.gif(?:\?|$)")
# What Discord makes of a post that is too long to send.
_LONG_POST, _LONGEST_POST_BYTES = "message.txt", 200_000


def is_from_member(message: discord.Message) -> bool:
    return message.type in _SPEECH and not message.author.bot and not message.webhook_id


def text_of(message: discord.Message) -> str:
    forwarded = (snapshot.content for snapshot in message.message_snapshots)
    return _CUSTOM_EMOJI.sub(r"\1", "\n".join((message.clean_content, *forwarded))).strip()


async def words_of(message: discord.Message) -> str:
    """Its text, with as much as a point can hold of a long post that Discord turned into a file."""
    text = text_of(message)
    for attachment in filter(is_long_post, message.attachments):
        try:
            text = f"{text}\n{decode_text(await download(attachment))}".strip()[:MAX_CONTRIBUTION]
        except ValueError:
            raise MoothallError("references.wrong_type") from None
    return text


async def edited_words(message: discord.Message) -> str:
    """As `words_of`, but an edit is followed even if its file cannot be had."""
    try:
        return await words_of(message)
    except MoothallError:
        return text_of(message)


def own_words(text: str) -> str:
    """A message's text without its links, what it quotes, or the small print and marks of an agent's post."""
    own = "\n".join(line for line in text.splitlines() if not line.startswith(("-# ", "> "))).strip()
    return without_marks(_LINK.sub("", unescape(own or text))).strip()


def links_in(message: discord.Message) -> list[str]:
    links = (link.rstrip(".,;!?。、") for link in _LINK.findall(text_of(message)))
    # A bracket closes the sentence, unless the address opened it.
    links = (link if "(" in link else link.rstrip(")") for link in links)
    return [link for link in links if not _NO_READING.match(link)]


def audience_of(message: discord.Message) -> Literal["agents", "anyone", "members"]:
    """Whom it is for, going by its reply and its mentions."""
    assert message.guild
    answered = message.reference and message.reference.resolved
    named = [*message.mentions, *([answered.author] if isinstance(answered, discord.Message) else [])]
    if f"<@{message.guild.me.id}>" in message.content:
        return "agents"
    is_to_others = any(not user.bot and user.id != message.author.id for user in named)
    return "members" if is_to_others else "anyone"


def attachments_of(message: discord.Message) -> list[discord.Attachment]:
    return [*message.attachments, *(each for sent in message.message_snapshots for each in sent.attachments)]


def readings_of(message: discord.Message, format: str = "") -> list[Reading]:
    """Its files, forwarded ones too, and a link that stands on its own."""
    if format and formats()[format].files:
        return list(attachments_of(message))
    files = [each for each in attachments_of(message) if not is_unreadable(each)]
    link = lone_link(message)
    return [*files, link] if link and not _NO_READING.match(link) else [*files]


def lone_link(message: discord.Message) -> str:
    found = _LINK.fullmatch(text_of(message))
    return found[1] if found else ""


def is_unreadable(attachment: discord.Attachment) -> bool:
    return (attachment.content_type or "").startswith(_UNREADABLE)


def is_picture(reading: Reading) -> bool:
    return not isinstance(reading, str) and (reading.content_type or "").startswith("image/")


def is_long_post(attachment: discord.Attachment) -> bool:
    return attachment.filename == _LONG_POST and attachment.size <= _LONGEST_POST_BYTES
