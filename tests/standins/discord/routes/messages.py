"""Messages sent, read and changed with the bot's token."""

import time

from ..errors import ApiError, NotModelledError, require, require_length
from ..message_rules import check_message
from ..messages import Message
from ..routing import route

MESSAGES = "/channels/{channel_id}/messages"
MESSAGE = MESSAGES + "/{message_id}"
NONCE_SECONDS = 120


def check_bot_message(channel, body, files):
    _require_rich_permissions(channel, body, files)
    check_message(body, files)


def _require_rich_permissions(channel, body, files):
    if body.get("embeds"):
        channel.require_permission(channel.guild.me, "embed_links")
    if files:
        channel.require_permission(channel.guild.me, "attach_files")


@route("POST", MESSAGES)
def create_message(request):
    if user := request.discord.direct_channels.get(request.id("channel_id")):
        return _send_direct(request, user)
    channel, body, discord = request.channel(), request.body, request.discord
    channel.require_can_post(channel.guild.me)
    check_bot_message(channel, body, request.files)
    nonce = str(body.get("nonce") or "")
    require_length(nonce, "nonce", 25)
    earlier = discord.nonces.get(nonce)
    if earlier and body.get("enforce_nonce") and time.monotonic() - earlier.time < NONCE_SECONDS:
        return earlier.payload()
    reply_to = _replied_message(channel, body.get("message_reference"))
    message = channel.store(Message(channel, channel.guild.me, body, request.files, reply_to=reply_to))
    if nonce:
        discord.nonces[nonce] = message
    return message.payload(discord.message_content)


def _replied_message(channel, reference):
    if not reference:
        return None
    if reference.get("type"):
        raise NotModelledError("forwarding by the bot")
    if not channel.permits(channel.guild.me, "read_message_history"):
        raise ApiError(160002)
    same_channel = int(reference.get("channel_id") or channel.id) == channel.id
    require(same_channel, "message_reference", "Cannot reply to a message in a different channel")
    try:
        return channel.find(int(reference["message_id"]))
    except ApiError:
        if reference.get("fail_if_not_exists") is False:
            return None
        raise ApiError(50035, "Unknown message", field="message_reference", breach=False) from None


@route("GET", MESSAGES)
def get_messages(request):
    channel = request.channel()
    limit = int(request.query.get("limit", 50))
    require(1 <= limit <= 100, "limit", "Must be between 1 and 100.")
    if not channel.permits(channel.guild.me, "read_message_history"):
        return []
    anchors = {name: request.query_id(name) for name in ("before", "after", "around")}
    return [message.payload(request.discord.message_content) for message in channel.page(limit, **anchors)]


@route("GET", MESSAGE)
def get_message(request):
    message = request.channel("read_message_history").find(request.id("message_id"))
    return message.payload(request.discord.message_content)


@route("PATCH", MESSAGE)
def edit_message(request):
    channel = request.channel()
    message = channel.find(request.id("message_id"))
    if message.author is not channel.guild.me:
        raise ApiError(50005)
    if channel.archived:
        raise ApiError(50083)
    if channel.is_thread:
        channel.require_unlocked_for(channel.guild.me)
    _require_rich_permissions(channel, request.body, request.files)
    return message.apply_edit(request.body, request.files).payload(request.discord.message_content)


@route("DELETE", MESSAGE)
def delete_message(request):
    channel = request.channel()
    message = channel.find(request.id("message_id"))
    # Even the posts of the bot's own webhooks count as someone else's here.
    if message.author is not channel.guild.me:
        channel.require_permission(channel.guild.me, "manage_messages")
    channel.remove(message)


@route("PUT", MESSAGE + "/reactions/{emoji_name}/@me")
def add_reaction(request):
    channel = request.channel("add_reactions", "read_message_history")
    if channel.archived:
        raise ApiError(50083)
    channel.find(request.id("message_id")).reactions.add(request.params["emoji_name"])
    channel.notify()


@route("POST", "/users/@me/channels")
def create_dm(request):
    user = request.discord.users[int(request.body["recipient_id"])]
    request.discord.direct_channels[user.direct_channel_id] = user
    return {"id": str(user.direct_channel_id), "type": 1, "recipients": [user.payload()]}


def _send_direct(request, user):
    if not user.allows_direct_messages:
        raise ApiError(50007)
    check_message(request.body, request.files)
    user.direct_messages.append(request.body["content"])
    return {
        "id": str(request.discord.ids.next()),
        "channel_id": str(user.direct_channel_id),
        "author": request.discord.bot_user.payload(),
        "content": request.body["content"],
        "edited_timestamp": None,
        "type": 0,
        "tts": False,
        "pinned": False,
        "mention_everyone": False,
        **{name: [] for name in ("attachments", "embeds", "mentions", "mention_roles")},
    }
