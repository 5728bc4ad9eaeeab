"""Managing webhooks with the bot's token, and posting with their own."""

from ..errors import ApiError, require, require_length
from ..message_rules import check_message
from ..messages import Message, check_webhook_components
from ..routing import route
from ..threads import Thread
from ..webhooks import Webhook, checked_avatar, checked_name

CHANNEL_WEBHOOKS = "/channels/{channel_id}/webhooks"
BY_ID = "/webhooks/{webhook_id}"
BY_TOKEN = BY_ID + "/{webhook_token}"
MESSAGE = BY_TOKEN + "/messages/{message_id}"


def _webhook_channel(request):
    channel = request.channel("manage_webhooks")
    if channel.is_thread:
        raise ApiError(50024, "webhooks belong to the parent channel")
    return channel


def _webhook(request):
    webhook = request.discord.webhooks.get(request.id("webhook_id"))
    if webhook is None:
        raise ApiError(10015)
    if "webhook_token" in request.params:
        if request.params["webhook_token"] != webhook.token:
            raise ApiError(50027)
    elif webhook.channel.guild.has_bot:
        webhook.channel.require_permission(webhook.channel.guild.me, "manage_webhooks")
    else:
        raise ApiError(50001)
    return webhook


def _destination(request, webhook):
    thread_id = request.query_id("thread_id")
    if thread_id is None:
        return webhook.channel
    thread = request.discord.channels.get(thread_id)
    if thread is None or not thread.is_thread or thread.parent is not webhook.channel:
        raise ApiError(10003)
    return thread


def _own_message(request):
    webhook = _webhook(request)
    message = _destination(request, webhook).find(request.id("message_id"))
    if message.webhook is not webhook:
        raise ApiError(10008)
    return message


def _require_unlocked(channel):
    if channel.locked and not channel.discord.webhooks_ignore_locks:
        raise ApiError(160005)


def _require_allowed(request, name, field):
    if any(word in name.lower() for word in request.discord.banned_words):
        raise ApiError(50035, "Username contains a banned word.", field=field, breach=False)


def _apply_changes(webhook, body):
    name = checked_name(body["name"], "name") if "name" in body else webhook.name
    avatar = checked_avatar(body["avatar"]) if "avatar" in body else webhook.avatar
    webhook.name, webhook.avatar = name, avatar
    webhook.channel.dispatch("WEBHOOKS_UPDATE", webhook.channel.location())


@route("GET", CHANNEL_WEBHOOKS)
def get_channel_webhooks(request):
    return [webhook.payload() for webhook in _webhook_channel(request).webhooks]


@route("POST", CHANNEL_WEBHOOKS)
def create_webhook(request):
    channel, body = _webhook_channel(request), request.body
    name, avatar = checked_name(body.get("name"), "name"), checked_avatar(body.get("avatar"))
    _require_allowed(request, name, "name")
    return Webhook(channel, name, request.discord.application_id, channel.guild.me, avatar).payload()


@route("GET", BY_ID)
def get_webhook(request):
    return _webhook(request).payload()


@route("GET", BY_TOKEN, needs_bot_token=False)
def get_webhook_with_token(request):
    return _webhook(request).payload(by_token=True)


@route("PATCH", BY_ID)
def edit_webhook(request):
    webhook = _webhook(request)
    if request.body.get("channel_id"):
        request.params["channel_id"] = str(request.body["channel_id"])
        if (channel := _webhook_channel(request)) is not webhook.channel:
            webhook.move(channel)
    _apply_changes(webhook, request.body)
    return webhook.payload()


@route("PATCH", BY_TOKEN, needs_bot_token=False)
def edit_webhook_with_token(request):
    webhook = _webhook(request)
    _apply_changes(webhook, request.body)
    return webhook.payload(by_token=True)


@route("DELETE", BY_ID)
def delete_webhook(request):
    _webhook(request).delete()


@route("DELETE", BY_TOKEN, needs_bot_token=False)
def delete_webhook_with_token(request):
    _webhook(request).delete()


@route("POST", BY_TOKEN, needs_bot_token=False, schema="IncomingWebhookRequestPartial")
def execute_webhook(request):
    webhook, body = _webhook(request), dict(request.body)
    channel = _destination(request, webhook)
    _require_unlocked(channel)
    require("message_reference" not in body, "message_reference", "A webhook cannot reply.")
    if body.get("username") is not None:
        body["username"] = checked_name(body["username"], "username")
        _require_allowed(request, body["username"], "username")
    if avatar_url := body.get("avatar_url"):
        require_length(avatar_url, "avatar_url", 2048)
        require(avatar_url.startswith(("http://", "https://")), "avatar_url", "Scheme must be http or https.")
    check_webhook_components(webhook, body)
    if not webhook.application_id and not request.flag("with_components"):
        body.pop("components", None)
    check_message(body, request.files)

    if body.get("thread_name"):
        message = _open_forum_post(webhook, channel, body, request.files)
    elif channel.is_forum:
        raise ApiError(220001)
    else:
        message = channel.store(Message(channel, webhook, body, request.files, webhook=webhook))
    return message.payload() if request.flag("wait") else None


def _open_forum_post(webhook, forum, body, files):
    if not webhook.channel.is_forum:
        raise ApiError(220003)
    if forum.is_thread:
        raise ApiError(220002)
    settings = {"name": body["thread_name"], "applied_tags": body.get("applied_tags")}
    forum.check_forum_post(settings, may_moderate=False)
    thread = Thread(forum, webhook, settings)
    return thread.store_starter(Message(thread, webhook, body, files, webhook=webhook, message_id=thread.id))


@route("GET", MESSAGE, needs_bot_token=False)
def get_webhook_message(request):
    return _own_message(request).payload()


@route("PATCH", MESSAGE, needs_bot_token=False)
def edit_webhook_message(request):
    message = _own_message(request)
    if message.channel.archived:
        raise ApiError(50083)
    _require_unlocked(message.channel)
    return message.apply_edit(request.body, request.files).payload()


@route("DELETE", MESSAGE, needs_bot_token=False)
def delete_webhook_message(request):
    message = _own_message(request)
    message.channel.remove(message)
