"""One use of a command, component or modal, and the bot's answers to it."""

import secrets
import time
from typing import NamedTuple

from .components import check_modal
from .errors import ApiError, require, require_length
from .message_rules import FILE_LIMIT, check_message
from .messages import EPHEMERAL, LOADING, Message
from .waiting import DEFAULT_TIMEOUT, Signal

COMMAND, COMPONENT, AUTOCOMPLETE, MODAL_SUBMIT = 2, 3, 4, 5
SEND, DEFER, DEFER_UPDATE, UPDATE, SUGGEST, SHOW_MODAL = 4, 5, 6, 7, 8, 9
ALLOWED_RESPONSES = {
    COMMAND: {SEND, DEFER, SHOW_MODAL},
    COMPONENT: {SEND, DEFER, DEFER_UPDATE, UPDATE, SHOW_MODAL},
    AUTOCOMPLETE: {SUGGEST},
    MODAL_SUBMIT: {SEND, DEFER, DEFER_UPDATE, UPDATE},
}
TOKEN_SECONDS = 15 * 60
COMMAND_REPLY, CONTEXT_MENU_REPLY = 20, 23


class Choice(NamedTuple):
    name: str
    value: str | int | float


class Interaction:
    def __init__(self, interaction_type, member, channel, data, name, message):
        self.discord = member.discord
        self.id = self.discord.ids.next()
        self.token = secrets.token_urlsafe(48)
        self.type = interaction_type
        self.member = member
        self.channel = channel
        self.data = data
        self.name = name
        self.message = message  # The one whose component was used.
        self.time = time.monotonic()
        self.ack_seconds = self.response_type = self.original = self.choices = self._modal = None
        self.replies = []  # What the member has been shown, without a deferred placeholder.
        self.changed = Signal()
        self.discord.interactions[self.token] = self

    async def acknowledged(self, timeout=DEFAULT_TIMEOUT):
        __tracebackhide__ = True
        return await self._until(lambda: self.response_type, timeout, "a first response")

    async def reply(self, timeout=DEFAULT_TIMEOUT):
        """The first visible answer: a new message, or the component's message once it is updated."""
        __tracebackhide__ = True
        return await self.wait_for(lambda message: True, timeout)

    async def wait_for(self, predicate, timeout=DEFAULT_TIMEOUT):
        __tracebackhide__ = True
        return await self._until(lambda: next(filter(predicate, self.replies), None), timeout, "a reply")

    async def modal(self, timeout=DEFAULT_TIMEOUT):
        __tracebackhide__ = True
        return await self._until(lambda: self._modal, timeout, "a modal")

    def age(self, seconds):
        """Pretend that this much more time has passed, to reach a deadline without waiting."""
        self.time -= seconds

    async def _until(self, check, timeout, awaited):
        __tracebackhide__ = True

        def explain():
            so_far = f"response type {self.response_type}, replies {self.replies}"
            return self.channel.explain(f"{awaited} to {self.name!r} ({so_far})")

        return await self.changed.until(check, timeout, explain)

    def respond(self, response_type, data, files):
        if self.response_type:
            raise ApiError(40060)
        elapsed = time.monotonic() - self.time
        if elapsed > self.discord.ack_deadline:
            raise ApiError(10062, f"{self.name!r} was first answered after {elapsed:.1f} s")
        updates = response_type in (DEFER_UPDATE, UPDATE)
        allowed = response_type in ALLOWED_RESPONSES[self.type] and (self.message or not updates)
        require(allowed, "type", f"Response type {response_type} cannot answer this interaction.")
        if response_type == SEND:
            self.original = self._send(data, files)
        elif response_type == DEFER:
            placeholder = self._new_message({"flags": (data.get("flags") or 0) & EPHEMERAL})
            placeholder.flags |= LOADING
            self.original = self.channel.store(placeholder)
        elif updates:
            if response_type == UPDATE:
                self.edit(self.message, data, files)
            self.original = self.message
        elif response_type == SUGGEST:
            self.choices = _checked_choices(data.get("choices") or [])
        else:
            check_modal(data)
            self._modal = data
        self.response_type, self.ack_seconds = response_type, elapsed
        self.changed.notify()

    def require_usable_token(self):
        if time.monotonic() - self.time > TOKEN_SECONDS:
            raise ApiError(50027, "the interaction's token has expired", breach=True)
        if not self.response_type:
            raise ApiError(10015, "the interaction has had no first response", breach=True)

    def follow_up(self, body, files):
        if self.original and self.original.loading and not self.original.deleted:
            # It takes the placeholder's place and visibility, whatever it asks for.
            return self.edit(self.original, body, files)
        return self._send(body, files)

    def find(self, message_id):
        if message_id == "@original":
            message = self.original
        else:
            known = filter(None, (self.original, *self.replies))
            message = next((message for message in known if str(message.id) == message_id), None)
        if message is None or message.deleted or self.channel.deleted:
            raise ApiError(10008)
        return message

    def edit(self, message, changes, files):
        if message.deleted or self.channel.deleted:
            raise ApiError(10008)
        if self.channel.archived and not message.ephemeral:
            raise ApiError(50083)
        message.apply_edit(changes, files)
        return self._show(message)

    def _send(self, body, files):
        check_message(body, files)
        return self._show(self.channel.store(self._new_message(body, files)))

    def _show(self, message):
        if message not in self.replies:
            self.replies.append(message)
        self.changed.notify()
        return message

    def _new_message(self, body, files=()):
        if self.channel.deleted:
            raise ApiError(10003)
        message_type = None
        if self.type == COMMAND and not self.response_type:
            message_type = CONTEXT_MENU_REPLY if "target_id" in self.data else COMMAND_REPLY
        me = self.channel.guild.me
        return Message(self.channel, me, body, files, interaction=self, message_type=message_type)

    def metadata(self):
        return {
            "id": str(self.id),
            "type": self.type,
            "user": self.member.user.payload(),
            "authorizing_integration_owners": {"0": str(self.channel.guild.id)},
        }

    def payload(self):
        guild = self.channel.guild
        permissions = {"permissions": str(self.channel.permissions_for(self.member))}
        payload = {
            "id": str(self.id),
            "application_id": str(self.discord.application_id),
            "type": self.type,
            "token": self.token,
            "version": 1,
            "data": self.data,
            "guild": {"id": str(guild.id), "locale": guild.locale, "features": []},
            "channel": self.channel.payload() | permissions,
            "member": self.member.payload() | permissions,
            "app_permissions": str(self.channel.permissions_for(guild.me)),
            "locale": self.member.locale,
            "guild_locale": guild.locale,
            "context": 0,
            "entitlements": [],
            "authorizing_integration_owners": {"0": str(guild.id)},
            "attachment_size_limit": FILE_LIMIT,
            **self.channel.location(),
        }
        if self.message:
            payload["message"] = self.message.payload()
        return payload


def _checked_choices(choices):
    require_length(choices, "choices", 25)
    for choice in choices:
        require_length(choice.get("name"), "choices.name", 100, least=1)
        require_length(str(choice["value"]), "choices.value", 100)
    return [Choice(choice["name"], choice["value"]) for choice in choices]
