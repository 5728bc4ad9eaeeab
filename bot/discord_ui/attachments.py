"""Files that members attach to messages, and that a format attaches to its posts."""

from contextlib import suppress
from dataclasses import replace
from pathlib import PurePosixPath

import discord

from bot.core.errors import FetchError, MoothallError
from bot.core.events import Record
from bot.core.feature import format_of
from bot.core.sources import Upload
from bot.core.state import State
from bot.discord_ui.markup import CONTENT_LIMIT, Part, to_messages
from bot.discord_ui.sending import DEADLINE, DISCORD_ERRORS, within
from bot.engine.dependencies import Dependencies
from bot.engine.service import Service
from bot.views.post import File, Line, Post
from bot.views.strings import say

_MOST_FILES = 10
# Discord's 10 MiB counts the whole request.
_MOST_BYTES = 9 * 2**20


async def download(attachment: discord.Attachment) -> bytes:
    try:
        return await within(attachment.read(), DEADLINE)
    except DISCORD_ERRORS:
        raise FetchError("discord.failed") from None


async def upload_of(service: Service, attachment: discord.Attachment, format: str = "") -> Upload:
    """Downloads a file, unless it is too large for that format, or to be read as a reference."""
    service.check_file_size(format, attachment.size)
    # Discord strips a name of what is not ASCII, and keeps the original as the title.
    suffix = PurePosixPath(attachment.filename).suffix
    name = f"{attachment.title.removesuffix(suffix)}{suffix}" if attachment.title else attachment.filename
    return Upload(name, await download(attachment))


def has_files(state: State, record: Record) -> bool:
    hooks = format_of(state).files
    return bool(hooks and hooks.handed_over(record.event))


async def with_files(
    deps: Dependencies, state: State, record: Record, post: Post, thread: discord.Thread
) -> Post:
    """The post with the event's files attached, as they are now: the log holds only their names."""
    if (hooks := format_of(state).files) is None or not has_files(state, record):
        return post
    may_attach = post.speaker or not thread.parent or thread.permissions_for(thread.guild.me).attach_files
    files: list[File] = []
    left_out, room = [], _MOST_BYTES if may_attach else -1
    for made in hooks.handed_over(record.event):
        content = None
        if made.size <= room and len(files) < _MOST_FILES:
            with suppress(MoothallError):
                content = await hooks.read(deps.resources, state.id, made.name)
        if content is None or len(content) > room:
            left_out.append(made.name)
        else:
            files.append(File(PurePosixPath(made.name).name, content))
            room -= len(content)
    note = Line(say(state.language, "discord.not_attached", files=", ".join(left_out)), "note")
    return replace(post, files=tuple(files), lines=(*post.lines, note) if left_out else post.lines)


def without_files(part: Part, language: str) -> Part:
    """A message whose upload Discord has refused. It names the files, if it has room."""
    names = ", ".join(file.name for file in part.files)
    note = to_messages(Post((Line(say(language, "discord.not_attached", files=names), "note"),)))[0].content
    content = f"{part.content}\n{note}".strip()
    return replace(part, files=(), content=content if len(content) <= CONTENT_LIMIT else part.content)
