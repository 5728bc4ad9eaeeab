from .errors import ApiError, require, require_length
from .message_log import MessageLog
from .messages import HAS_THREAD, THREAD_STARTER, Message
from .snowflakes import optional_id, timestamp_now

ANNOUNCEMENT_THREAD, PUBLIC_THREAD, PRIVATE_THREAD = 10, 11, 12
ANNOUNCEMENT_CHANNEL = 5
ARCHIVE_DURATIONS = (60, 1440, 4320, 10080)


def check_thread_settings(settings):
    require_length((settings.get("name") or "").strip(), "name", 100, least=1)
    duration = settings.get("auto_archive_duration")
    require(duration in (None, *ARCHIVE_DURATIONS), "auto_archive_duration", f"Not in {ARCHIVE_DURATIONS}.")
    require(0 <= (settings.get("rate_limit_per_user") or 0) <= 21600, "rate_limit_per_user", "Out of range.")


class Thread(MessageLog):
    is_thread = True

    def __init__(self, parent, owner, settings, *, private=False, starter=None):
        thread_id = starter.id if starter else parent.discord.ids.next()
        super().__init__(parent.guild, thread_id, settings["name"].strip())
        self.parent = parent
        self.owner = owner
        self.starter = starter
        self.private = private
        self.opened_by_bot = owner is self.guild.me or getattr(owner, "is_ours", False)
        self.taken = False
        self.member_ids = {owner.id}
        self.applied_tags = [int(tag) for tag in settings.get("applied_tags") or ()]
        self.auto_archive_duration = settings.get("auto_archive_duration") or 4320
        self.slowmode = settings.get("rate_limit_per_user") or 0
        self.created_at = self.archive_changed_at = timestamp_now()
        parent.threads.append(self)
        self.dispatch("THREAD_CREATE", self.payload() | {"newly_created": True})
        if starter:
            starter.thread = self
            starter.flags |= HAS_THREAD
            parent.announce("MESSAGE_UPDATE", starter)
            self.store(Message(self, owner, {}, message_type=THREAD_STARTER, reply_to=starter))
        parent.notify()

    def lock(self, *, archive=False):
        self.update(locked=True, archived=archive or self.archived)

    def unlock(self):
        self.update(locked=False)

    def archive(self):
        self.update(archived=True)

    def unarchive(self):
        self.update(archived=False)

    def update(self, **changes):
        if changes.get("archived", self.archived) != self.archived:
            self.archive_changed_at = timestamp_now()
        vars(self).update(changes)
        self.dispatch("THREAD_UPDATE", self.payload())

    def delete(self):
        self.deleted = True
        del self.discord.channels[self.id]
        self.parent.threads.remove(self)
        payload = self.payload()
        self.dispatch("THREAD_DELETE", {key: payload[key] for key in ("id", "guild_id", "parent_id", "type")})

    def add_member(self, member):
        is_new_to_bot = member is self.guild.me and member.id not in self.member_ids
        self.member_ids.add(member.id)
        if is_new_to_bot:
            self.dispatch("THREAD_CREATE", self.payload())

    def transcript(self):
        """A starter that stands in the parent channel is shown first, as Discord shows it."""
        above = [self.starter] if self.starter and self.starter.channel is not self else []
        return "\n".join(str(message) for message in above + self.messages)

    def store_starter(self, message):
        self.starter = self.store(message)
        self.parent.last_message_id = self.id
        return message

    def store(self, message):
        if not message.ephemeral:
            if self.archived and not self.locked:
                self.unarchive()
            if not message.webhook_id:
                self.member_ids.add(message.author.id)
        return super().store(message)

    def permissions_for(self, member):
        return self.parent.permissions_for(member)

    def is_visible_to(self, member):
        invited = not self.private or member.id in self.member_ids or self.permits(member, "manage_threads")
        return invited and super().is_visible_to(member)

    def require_can_post(self, member):
        if self.deleted:
            raise ApiError(10003)
        self.require_permission(member, "send_messages_in_threads")
        self.require_unlocked_for(member)

    def require_unlocked_for(self, member):
        if self.locked and not self.permits(member, "manage_threads"):
            raise ApiError(160005)

    def member_payload(self, user_id):
        return {"id": str(self.id), "user_id": str(user_id), "join_timestamp": self.created_at, "flags": 0}

    def payload(self):
        public_type = ANNOUNCEMENT_THREAD if self.parent.type == ANNOUNCEMENT_CHANNEL else PUBLIC_THREAD
        payload = {
            "id": str(self.id),
            "guild_id": str(self.guild.id),
            "parent_id": str(self.parent.id),
            "owner_id": str(self.owner.id),
            "type": PRIVATE_THREAD if self.private else public_type,
            "name": self.name,
            "last_message_id": optional_id(self.last_message_id),
            "message_count": max(0, len(self._sorted_ids) - bool(self.starter)),
            "member_count": min(50, len(self.member_ids)),
            "rate_limit_per_user": self.slowmode,
            "flags": 0,
            "applied_tags": [str(tag) for tag in self.applied_tags],
            "thread_metadata": {
                "archived": self.archived,
                "locked": self.locked,
                "auto_archive_duration": self.auto_archive_duration,
                "archive_timestamp": self.archive_changed_at,
                "create_timestamp": self.created_at,
            },
        }
        if self.guild.me.id in self.member_ids:
            payload["member"] = self.member_payload(self.guild.me.id)
        return payload
