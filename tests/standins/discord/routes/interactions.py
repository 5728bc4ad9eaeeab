"""Answers to interactions, authorised by the interaction's token."""

from ..errors import ApiError, require
from ..interactions import DEFER, SEND, UPDATE
from ..routing import route

FOLLOWUPS = "/webhooks/{application_id}/{interaction_token}"
ORIGINAL = FOLLOWUPS + "/messages/@original"
FOLLOWUP = FOLLOWUPS + "/messages/{message_id}"
EDIT_SCHEMA = "IncomingWebhookUpdateRequestPartial"


def _interaction(request):
    interaction = request.discord.interactions.get(request.params["interaction_token"])
    if interaction is None:
        raise ApiError(50027, breach=True)
    interaction.require_usable_token()
    return interaction


def _message(request):
    return _interaction(request).find(request.params.get("message_id", "@original"))


def _edit(request):
    return _interaction(request).edit(_message(request), request.body, request.files).payload()


def _delete(request):
    message = _message(request)
    message.channel.remove(message)


@route("POST", "/interactions/{interaction_id}/{interaction_token}/callback", needs_bot_token=False)
def interaction_callback(request):
    interaction = request.discord.interactions.get(request.params["interaction_token"])
    if interaction is None or interaction.id != request.id("interaction_id"):
        raise ApiError(10062)
    response_type = request.body.get("type")
    interaction.respond(response_type, request.body.get("data") or {}, request.files)
    if not request.flag("with_response"):
        return None
    summary, resource = {"id": str(interaction.id), "type": interaction.type}, {"type": response_type}
    if response_type in (SEND, DEFER, UPDATE):
        message = interaction.original
        summary["response_message_id"] = str(message.id)
        summary["response_message_loading"] = message.loading
        summary["response_message_ephemeral"] = message.ephemeral
        if response_type != DEFER:
            resource["message"] = message.payload()
    return {"interaction": summary, "resource": resource}


@route("POST", FOLLOWUPS, needs_bot_token=False, schema="IncomingWebhookRequestPartial")
def create_followup(request):
    for field in ("username", "avatar_url", "thread_id", "thread_name"):
        require(not (request.body.get(field) or request.query.get(field)), field, "Not for follow-ups.")
    return _interaction(request).follow_up(request.body, request.files).payload()


@route("GET", ORIGINAL, needs_bot_token=False)
def get_original_response(request):
    return _message(request).payload()


@route("PATCH", ORIGINAL, needs_bot_token=False, schema=EDIT_SCHEMA)
def edit_original_response(request):
    return _edit(request)


@route("DELETE", ORIGINAL, needs_bot_token=False)
def delete_original_response(request):
    _delete(request)


@route("GET", FOLLOWUP, needs_bot_token=False)
def get_followup(request):
    return _message(request).payload()


@route("PATCH", FOLLOWUP, needs_bot_token=False, schema=EDIT_SCHEMA)
def edit_followup(request):
    return _edit(request)


@route("DELETE", FOLLOWUP, needs_bot_token=False)
def delete_followup(request):
    _delete(request)
