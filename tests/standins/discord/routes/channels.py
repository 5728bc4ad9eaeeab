"""Channels, and the making and changing of threads."""

from ..channels import TEXT
from ..errors import ApiError, NotModelledError
from ..messages import Message
from ..routing import route
from ..threads import PRIVATE_THREAD, Thread, check_thread_settings
from .messages import check_bot_message

THREAD_CREATED = 18
THREAD_ATTRIBUTES = {
    "name": "name",
    "archived": "archived",
    "locked": "locked",
    "auto_archive_duration": "auto_archive_duration",
    "rate_limit_per_user": "slowmode",
    "applied_tags": "applied_tags",
}
THREAD_MEMBERS = "/channels/{channel_id}/thread-members"


def _thread(request, *permissions):
    thread = request.channel(*permissions)
    if not thread.is_thread:
        raise NotModelledError("this operation on a channel that is not a thread")
    return thread


def _thread_schema(body):
    return "CreateForumThreadRequest" if "message" in body else "CreateTextThreadWithoutMessageRequest"


@route("GET", "/channels/{channel_id}")
def get_channel(request):
    return request.channel().payload()


@route("POST", "/channels/{channel_id}/typing")
def trigger_typing(request):
    channel = request.channel()
    channel.require_can_post(channel.guild.me)
    channel.typing_count += 1


@route("POST", "/channels/{channel_id}/messages/{message_id}/threads")
def create_thread_from_message(request):
    channel = request.channel("create_public_threads")
    if channel.is_thread or channel.is_forum:
        raise ApiError(50024)
    starter = channel.find(request.id("message_id"))
    check_thread_settings(request.body)
    if starter.thread and not starter.thread.deleted:
        raise ApiError(160004)
    return Thread(channel, channel.guild.me, request.body, starter=starter).payload()


@route("POST", "/channels/{channel_id}/threads", schema=_thread_schema)
def create_thread(request):
    channel, body = request.channel(), request.body
    if channel.is_forum:
        return _create_forum_post(channel, body, request.files)
    me = channel.guild.me
    private = (body.get("type") or PRIVATE_THREAD) == PRIVATE_THREAD
    if channel.is_thread or (private and channel.type != TEXT):
        raise ApiError(50024)
    channel.require_permission(me, "create_private_threads" if private else "create_public_threads")
    check_thread_settings(body)
    thread = Thread(channel, me, body, private=private)
    if not private:
        notice = Message(
            channel, me, {"content": thread.name, "allowed_mentions": {}}, message_type=THREAD_CREATED
        )
        channel.store(notice)
    return thread.payload()


def _create_forum_post(forum, body, files):
    me = forum.guild.me
    forum.require_permission(me, "send_messages")
    if not body.get("message"):
        raise ApiError(50035, "This field is required", field="message")
    forum.check_forum_post(body, may_moderate=forum.permits(me, "manage_threads"))
    check_bot_message(forum, body["message"], files)
    thread = Thread(forum, me, body)
    starter = thread.store_starter(Message(thread, me, body["message"], files, message_id=thread.id))
    return thread.payload() | {"message": starter.payload()}


@route("PATCH", "/channels/{channel_id}", schema="UpdateThreadRequestPartial")
def edit_thread(request):
    thread, body = _thread(request), request.body
    me = thread.guild.me
    changes = {attribute: body[key] for key, attribute in THREAD_ATTRIBUTES.items() if key in body}
    changed = {attribute for attribute, value in changes.items() if getattr(thread, attribute) != value}
    thread.require_unlocked_for(me)
    if thread.archived and body.get("archived") is not False:
        raise ApiError(50083)
    only_reopens = thread.archived and changed == {"archived"}
    if changed & {"locked", "slowmode"} or (changed and thread.owner is not me and not only_reopens):
        thread.require_permission(me, "manage_threads")
    settings = {"name": thread.name, **body}
    check_thread_settings(settings)
    if "applied_tags" in body:
        thread.parent.check_forum_post(settings, may_moderate=thread.permits(me, "manage_threads"))
        changes["applied_tags"] = [int(tag) for tag in body["applied_tags"]]
    thread.update(**changes)
    return thread.payload()


@route("DELETE", "/channels/{channel_id}")
def delete_thread(request):
    thread = _thread(request, "manage_threads")
    thread.delete()
    return thread.payload()


@route("GET", "/guilds/{guild_id}/threads/active")
def get_active_threads(request):
    return {"threads": [thread.payload() for thread in request.guild().active_threads()], "members": []}


@route("GET", "/channels/{channel_id}/threads/archived/public")
def list_public_archived_threads(request):
    threads = request.channel("read_message_history").threads
    archived = [t.payload() for t in reversed(threads) if t.archived and not (t.private or t.deleted)]
    return {"threads": archived, "members": [], "has_more": False}


@route("PUT", THREAD_MEMBERS + "/@me")
def join_thread(request):
    thread = _thread(request)
    _add_to_thread(thread, thread.guild.me.id)


@route("PUT", THREAD_MEMBERS + "/{user_id}")
def add_thread_member(request):
    _add_to_thread(_thread(request, "send_messages_in_threads"), request.id("user_id"))


@route("GET", THREAD_MEMBERS + "/{user_id}")
def get_thread_member(request):
    thread = _thread(request)
    if request.id("user_id") not in thread.member_ids:
        raise ApiError(10007)
    return thread.member_payload(request.id("user_id"))


def _add_to_thread(thread, user_id):
    if thread.archived:
        raise ApiError(50083)
    if user_id not in thread.guild.members:
        raise ApiError(10007)
    thread.add_member(thread.guild.members[user_id])
