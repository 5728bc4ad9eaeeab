"""Text, announcement and forum channels."""

from .errors import ApiError, require, require_length
from .message_log import MessageLog
from .messages import Message
from .permissions import Overwrite, compute_permissions, permission_bits
from .snowflakes import optional_id
from .threads import Thread, check_thread_settings
from .waiting import DEFAULT_TIMEOUT
from .webhooks import Webhook

TEXT, ANNOUNCEMENT, FORUM = 0, 5, 15
REQUIRE_TAG, HIDDEN = 1 << 4, 1 << 17


class Channel(MessageLog):
    def __init__(self, guild, name, forum, require_tag, tags, announcement):
        super().__init__(guild, guild.discord.ids.next(), name)
        self.is_forum = forum
        self.type = FORUM if forum else ANNOUNCEMENT if announcement else TEXT
        self.position = len(guild.channels)
        self.require_tag = require_tag
        self.tags = {tag: self.discord.ids.next() for tag in tags or (["General"] if require_tag else [])}
        self.moderated_tags = set()
        self.overwrites = {}
        self.webhooks = []
        self.threads = []

    def deny(self, target, *permissions):
        """The target is a user, member or role, such as `discord.bot_user` or `guild.everyone`."""
        self._overwrite(target, allow=0, deny=permission_bits(*permissions))

    def allow(self, target, *permissions):
        self._overwrite(target, allow=permission_bits(*permissions), deny=0)

    def _overwrite(self, target, allow, deny):
        overwrite = self.overwrites.setdefault(target.id, Overwrite(is_role=target.id in self.guild.roles))
        overwrite.allow = overwrite.allow & ~deny | allow
        overwrite.deny = overwrite.deny & ~allow | deny
        self.guild.dispatch("CHANNEL_UPDATE", self.gateway_payload())

    def add_tag(self, name, *, moderated=False):
        self.tags[name] = self.discord.ids.next()
        if moderated:
            self.moderated_tags.add(self.tags[name])
        self.guild.dispatch("CHANNEL_UPDATE", self.gateway_payload())
        return self.tags[name]

    def add_foreign_webhook(self, name="Proxy", *, by_application=True):
        """Another application's webhook, or else one that an admin made, whose token the bot can list."""
        return Webhook(self, name, self.discord.ids.next() if by_application else None, self.guild.owner)

    def add_thread(self, name, *, owner=None, private=False, text="First post"):
        """A thread that a member opened. `next_thread` passes over it."""
        owner = owner or self.guild.owner
        thread = Thread(self, owner, {"name": name}, private=private)
        if self.is_forum:
            thread.store_starter(Message(thread, owner, {"content": text}, message_id=thread.id))
        return thread

    async def next_thread(self, timeout=DEFAULT_TIMEOUT):
        """The oldest of the bot's threads here that an earlier call has not returned."""
        __tracebackhide__ = True

        def untaken():
            return next((t for t in self.threads if t.opened_by_bot and not t.taken), None)

        thread = await self.changed.until(untaken, timeout, lambda: self.explain("a new thread"))
        thread.taken = True
        return thread

    def delete(self):
        # Discord sends no events for the threads and webhooks that go with the channel.
        for place in (self, *self.threads):
            place.deleted = True
            del self.discord.channels[place.id]
        for webhook in self.webhooks:
            del self.discord.webhooks[webhook.id]
        self.webhooks = []
        self.guild.channels.remove(self)
        self.guild.dispatch("CHANNEL_DELETE", self.gateway_payload())

    def permissions_for(self, member):
        return compute_permissions(member, self.overwrites)

    def require_can_post(self, member):
        self.require_permission(member, "send_messages")
        if self.is_forum:
            raise ApiError(40058)

    def check_forum_post(self, settings, may_moderate):
        check_thread_settings(settings)
        tags = {int(tag) for tag in settings.get("applied_tags") or ()}
        require_length(tags, "applied_tags", 5)
        require(tags <= set(self.tags.values()), "applied_tags", "Unknown tag.")
        if self.require_tag and not tags:
            raise ApiError(40067)
        if tags & self.moderated_tags and not may_moderate:
            raise ApiError(50013, "a moderated tag needs manage_threads")

    def payload(self):
        payload = {
            "id": str(self.id),
            "guild_id": str(self.guild.id),
            "type": self.type,
            "name": self.name,
            "position": self.position,
            "parent_id": None,
            "topic": None,
            "nsfw": False,
            "rate_limit_per_user": 0,
            "flags": REQUIRE_TAG if self.require_tag else 0,
            "last_message_id": optional_id(self.last_message_id),
            "permission_overwrites": [
                {"id": str(target), "type": int(not it.is_role), "allow": str(it.allow), "deny": str(it.deny)}
                for target, it in self.overwrites.items()
            ],
        }
        if self.is_forum:
            no_emoji = {"emoji_id": None, "emoji_name": None}
            payload["available_tags"] = [
                {"id": str(tag), "name": name, "moderated": tag in self.moderated_tags, **no_emoji}
                for name, tag in self.tags.items()
            ]
        return payload

    def gateway_payload(self):
        payload = self.payload()
        if not self.is_visible_to(self.guild.me):
            payload |= {"name": "___hidden___", "flags": payload["flags"] | HIDDEN}
        return payload
