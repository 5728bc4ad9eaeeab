"""What channels and threads share: an ordered log of messages, access checks and waiting."""

from bisect import bisect_left, bisect_right

from .errors import ApiError
from .messages import THREAD_STARTER, Message
from .permissions import permission_bits
from .waiting import DEFAULT_TIMEOUT, Signal


class MessageLog:
    is_thread = is_forum = archived = locked = False

    def __init__(self, guild, channel_id, name):
        self.guild = guild
        self.discord = guild.discord
        self.id = channel_id
        self.name = name
        self.mention = f"<#{channel_id}>"
        self.deleted = False
        self.last_message_id = None  # As on Discord, it can point at a deleted message.
        self.ephemeral_messages = []
        self.typing_count = 0
        self.changed = Signal()
        self._by_id = {}
        self._sorted_ids = []
        self.discord.channels[channel_id] = self

    def __repr__(self):
        return f"<{type(self).__name__} {self.name!r}>"

    @property
    def messages(self):
        """What everyone sees now, oldest first, without Discord's pointer to a thread's starter."""
        return [message for message in self._by_id.values() if message.type != THREAD_STARTER]

    def transcript(self):
        return "\n".join(str(message) for message in self.messages)

    async def wait_for(self, predicate, timeout=DEFAULT_TIMEOUT, *, after=None):
        """Return the oldest message that satisfies `predicate`, be it old, new or newly edited."""
        __tracebackhide__ = True
        return (await self.wait_for_count(1, predicate, timeout, after=after))[0]

    async def wait_for_count(self, count, predicate=None, timeout=DEFAULT_TIMEOUT, *, after=None):
        """Return all the matching messages once there are at least `count`."""
        __tracebackhide__ = True

        def enough():
            later = (message for message in self.messages if after is None or message.id > after.id)
            matches = list(filter(predicate, later))
            return matches if len(matches) >= count else None

        return await self.changed.until(enough, timeout, lambda: self.explain(f"{count} matching message(s)"))

    def explain(self, awaited):
        transcript = self.transcript() or "(no messages)"
        return f"{awaited} in {self.name!r}, which reads:\n{transcript}{self.discord.diagnosis()}"

    def system_message(self, message_type, content="", *, author=None):
        message = Message(self, author or self.guild.owner, {"content": content}, message_type=message_type)
        return self.store(message)

    def bulk_delete(self, messages):
        ids = []
        for message in list(messages):
            self._forget(message)
            ids.append(str(message.id))
        self.dispatch("MESSAGE_DELETE_BULK", {"ids": ids, **self.location()})

    def permits(self, member, *permissions):
        needed = permission_bits(*permissions)
        return self.permissions_for(member) & needed == needed

    def is_visible_to(self, member):
        return self.permits(member, "view_channel")

    def require_permission(self, member, *permissions):
        if not self.is_visible_to(member):
            raise ApiError(50001)
        if not self.permits(member, *permissions):
            raise ApiError(50013, f"needs {permissions}")

    def store(self, message):
        if message.ephemeral:
            self.ephemeral_messages.append(message)
        else:
            self._by_id[message.id] = message
            self._sorted_ids.append(message.id)
            self.last_message_id = message.id
        self.announce("MESSAGE_CREATE", message)
        return message

    def remove(self, message):
        self._forget(message)
        if not message.ephemeral:
            self.dispatch("MESSAGE_DELETE", {"id": str(message.id), **self.location()})

    def _forget(self, message):
        assert not message.deleted, "The message has been deleted already"
        message.deleted = True
        if self._by_id.pop(message.id, None):
            del self._sorted_ids[bisect_left(self._sorted_ids, message.id)]

    def find(self, message_id):
        if message_id not in self._by_id:
            raise ApiError(10008)
        return self._by_id[message_id]

    def page(self, limit, *, before=None, after=None, around=None):
        """Newest first, whichever way the client is paging."""
        ids = self._sorted_ids
        if after is not None:
            start = bisect_right(ids, after)
            end = start + limit
        elif around is not None:
            start = max(0, bisect_left(ids, around) - limit // 2)
            end = start + limit
        else:
            end = len(ids) if before is None else bisect_left(ids, before)
            start = max(0, end - limit)
        return [self._by_id[message_id] for message_id in reversed(ids[start:end])]

    def announce(self, event, message):
        if message.ephemeral:
            self.notify()
        else:
            self.dispatch(event, message.gateway_payload)
        if message.interaction:
            message.interaction.changed.notify()

    def dispatch(self, event, payload):
        if self.is_visible_to(self.guild.me):
            self.guild.dispatch(event, payload)
        self.notify()

    def notify(self):
        self.changed.notify()
        self.discord.changed.notify()

    def location(self):
        return {"channel_id": str(self.id), "guild_id": str(self.guild.id)}
