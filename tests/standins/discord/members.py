"""People, and what they can do in Discord's client. What the client would not offer fails the test."""

import asyncio
import time

from . import invocations
from .interactions import AUTOCOMPLETE, COMMAND, COMPONENT, MODAL_SUBMIT, Interaction
from .messages import Message
from .snowflakes import timestamp_of
from .waiting import DEFAULT_TIMEOUT

# discord.py starts listening to a view or modal only once it has read the reply to sending it.
# No person is quicker than that, but a test would be.
REACTION_SECONDS = 0.05


class User:
    def __init__(self, discord, name, *, bot=False):
        self.id = discord.ids.next()
        self.name = name
        self.bot = bot
        self.mention = f"<@{self.id}>"
        self.direct_channel_id = discord.ids.next()
        self.allows_direct_messages = True
        self.direct_messages = []
        discord.users[self.id] = self

    def payload(self):
        return {
            "id": str(self.id),
            "username": self.name if self.bot else self.name.lower().replace(" ", "_"),
            "global_name": None if self.bot else self.name,
            "discriminator": "0",
            "avatar": None,
            "bot": self.bot,
        }


class Member:
    def __init__(self, guild, user, roles, *, locale="en-US", nick=None):
        self.guild = guild
        self.discord = guild.discord
        self.user = user
        self.id = user.id
        self.nick = nick
        self.name = nick or user.name
        self.mention = user.mention
        self.roles = roles
        self.locale = locale
        guild.members[user.id] = self

    def __repr__(self):
        return f"<Member {self.name}>"

    def leave(self):
        del self.guild.members[self.id]

    async def say(self, channel, text="", *, reply_to=None, attachments=None, ping_reply=True):
        """`attachments` maps file names to bytes."""
        channel.require_can_post(self)
        body = {"content": text}
        if not ping_reply:
            body["allowed_mentions"] = {"parse": ["users", "roles", "everyone"]}
        files = list((attachments or {}).items())
        return channel.store(Message(channel, self, body, files, reply_to=reply_to))

    async def forward(self, channel, message):
        channel.require_can_post(self)
        return channel.store(Message(channel, self, {}, forwarded=message))

    async def command(self, channel, name, /, **options):
        """Run a slash command such as "debate start". An underscore in an option also matches a hyphen."""
        command = await self._find_command(channel, name.split()[0], invocations.CHAT_INPUT)
        data = invocations.command_data(self, command, name, options)
        return await self._interact(COMMAND, channel, data, name)

    async def autocomplete(self, channel, name, /, **options):
        """Return the suggestions for the last of the options, which is the one being typed."""
        command = await self._find_command(channel, name.split()[0], invocations.CHAT_INPUT)
        data = invocations.command_data(self, command, name, options, typing=True)
        call = await self._interact(AUTOCOMPLETE, channel, data, name)
        await call.acknowledged()
        return call.choices

    async def message_command(self, message, name):
        command = await self._find_command(message.channel, name, invocations.MESSAGE_COMMAND)
        data = invocations.message_command_data(command, message)
        return await self._interact(COMMAND, message.channel, data, name)

    async def click(self, message, label=None, *, custom_id=None):
        """A label matches in full, or else as a part of exactly one button's label."""
        data = invocations.click_data(message, label, custom_id)
        return await self._use_component(message, data)

    async def select(self, message, *values, custom_id=None):
        """Choose options by value or label, or members, roles and channels as objects."""
        data = invocations.select_data(self, message, values, custom_id)
        return await self._use_component(message, data)

    async def submit_modal(self, call, values=None, /, **more_values):
        """Fill in the modal that answered `call`. Fields are named by custom ID or by label."""
        data = invocations.modal_data(await call.modal(), {**(values or {}), **more_values})
        await asyncio.sleep(REACTION_SECONDS)
        return await self._interact(MODAL_SUBMIT, call.channel, data, data["custom_id"], call.message)

    async def _use_component(self, message, data):
        await asyncio.sleep(message.changed_at + REACTION_SECONDS - time.monotonic())
        assert not message.deleted, "The message has been deleted"
        assert not message.ephemeral or message.interaction.member is self, f"{self.name} cannot see it"
        return await self._interact(COMPONENT, message.channel, data, data["custom_id"], message)

    async def _find_command(self, channel, name, command_type):
        assert not channel.archived, "Commands cannot be used in an archived thread"
        commands = self.discord.commands
        command = await self.discord.changed.until(
            lambda: commands.find(self.guild.id, name, command_type),
            DEFAULT_TIMEOUT,
            lambda: f"the command {name!r} to be registered{self.discord.diagnosis()}",
        )
        needed = command["default_member_permissions"]
        allowed = needed is None or channel.permits(self, int(needed) or "administrator")
        assert allowed and channel.permits(self, "use_application_commands"), (
            f"Discord hides /{name} from {self.name}"
        )
        return command

    async def _interact(self, interaction_type, channel, data, name, message=None):
        assert self.guild.has_bot, "The bot is not in this server"
        assert channel.is_visible_to(self), f"{self.name} cannot see {channel.name}"
        await self.discord.gateway.wait_serving(self.guild.id)
        call = Interaction(interaction_type, self, channel, data, name, message)
        self.guild.dispatch("INTERACTION_CREATE", call.payload())
        return call

    def partial_payload(self):
        return {
            "nick": self.nick,
            "roles": [str(role.id) for role in self.roles],
            "joined_at": timestamp_of(self.id),
            "deaf": False,
            "mute": False,
            "flags": 0,
        }

    def payload(self):
        return self.partial_payload() | {"user": self.user.payload()}
