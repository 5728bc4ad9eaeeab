import mimetypes
import time
from urllib.parse import quote

from . import components
from .errors import require
from .mentions import BOT_DEFAULT, WEBHOOK_DEFAULT, find_mentions
from .message_rules import COMPONENTS_V2, check_message, embed_texts
from .snowflakes import timestamp_now, timestamp_of

DEFAULT, REPLY, THREAD_STARTER = 0, 19, 21
SUPPRESS_EMBEDS, HAS_THREAD, EPHEMERAL, LOADING, SILENT = 4, 32, 64, 128, 4096
FORWARD = 1


class Attachment:
    def __init__(self, discord, filename, data):
        self.id = discord.ids.next()
        self.filename = filename
        self.data = data
        self.url = f"{discord.url}/attachments/{self.id}/{quote(filename)}"
        discord.attachments[self.id] = self

    def payload(self):
        # Discord replaces a name outside ASCII, and keeps the original as the title, without its extension.
        stem, dot, suffix = self.filename.rpartition(".")
        names = {"filename": f"{self.id:x}{dot}{suffix}", "title": stem}
        return {
            "id": str(self.id),
            **({"filename": self.filename} if self.filename.isascii() else names),
            "size": len(self.data),
            "url": self.url,
            "proxy_url": self.url,
            "content_type": mimetypes.guess_type(self.filename)[0] or "application/octet-stream",
        }


class Message:
    """A live record: edits change it in place, and `versions` keeps each text it has had."""

    def __init__(
        self,
        channel,
        author,
        body,
        files=(),
        *,
        webhook=None,
        interaction=None,
        reply_to=None,
        forwarded=None,
        message_type=None,
        message_id=None,
    ):
        self.channel = channel
        self.discord = channel.discord
        self.id = message_id or self.discord.ids.next()
        self.time = time.monotonic()
        self.type = message_type or (REPLY if reply_to else DEFAULT)
        self.author = author
        self.author_name = (webhook and body.get("username")) or author.name
        self.avatar_url = body.get("avatar_url")
        self.webhook = webhook
        self.interaction = interaction
        self.webhook_id = webhook.id if webhook else self.discord.application_id if interaction else None
        self.from_bot = webhook.is_ours if webhook else author is channel.guild.me
        self.reply_to = reply_to
        self.forwarded = forwarded
        self.nonce = body.get("nonce")
        settable = SUPPRESS_EMBEDS | SILENT | COMPONENTS_V2 | (EPHEMERAL if interaction else 0)
        self.flags = (body.get("flags") or 0) & settable
        self.thread = self.edited_at = None
        self.deleted = False
        self.attachments = []
        self.reactions = set()
        self.versions = []
        self.pings = set()  # Names, "@Role" and "@everyone", over the send and all edits.
        self._fill(body, files)

    @property
    def ephemeral(self):
        return bool(self.flags & EPHEMERAL)

    @property
    def loading(self):
        return bool(self.flags & LOADING)

    @property
    def text(self):
        """Everything a reader sees, buttons aside. The suppress flag hides the bot's own embeds too."""
        embeds = () if self.flags & SUPPRESS_EMBEDS else self.embeds
        in_embeds = [text for embed in embeds for _, text, _ in embed_texts(embed)]
        parts = [self.content, *in_embeds, *components.displayed_texts(self.components)]
        return "\n".join(filter(None, parts))

    @property
    def buttons(self):
        found = (part for part in components.walk(self.components) if part["type"] == components.BUTTON)
        return [components.Button.from_payload(button) for button in found]

    @property
    def selects(self):
        return [part for part in components.walk(self.components) if part["type"] in components.SELECTS]

    @property
    def jump_url(self):
        return f"https://discord.com/channels/{self.channel.guild.id}/{self.channel.id}/{self.id}"

    def __str__(self):
        extras = [f"[{button.label or button.emoji}]" for button in self.buttons]
        extras += [f"<{attachment.filename}>" for attachment in self.attachments]
        text = "(thinking)" if self.loading else self.text
        return "\n".join(filter(None, [f"{self.author_name}: {text}", " ".join(extras)])).replace(
            "\n", "\n    "
        )

    def __repr__(self):
        return f"<Message {self.author_name}: {self.text[:200]!r}>"

    async def edit(self, content):
        self.apply_edit({"content": content})

    async def delete(self):
        self.channel.remove(self)

    def apply_edit(self, changes, files=()):
        flags = self.flags & ~LOADING
        if changes.get("flags") is not None:
            flags = flags & ~SUPPRESS_EMBEDS | changes["flags"] & (SUPPRESS_EMBEDS | COMPONENTS_V2)
        kept = self.attachments
        if "attachments" in changes:
            listed = {int(attachment["id"]) for attachment in changes["attachments"] or ()}
            kept = [attachment for attachment in kept if attachment.id in listed]
        current = {"content": self.content, "embeds": self.embeds, "components": self.components}
        body = current | changes | {"flags": flags}
        check_message(body, files, len(kept))
        if self.webhook:
            check_webhook_components(self.webhook, body)
        self.edited_at = None if self.loading else timestamp_now()
        self.flags, self.attachments = flags, kept
        self._fill(body, files)
        self.channel.announce("MESSAGE_UPDATE", self)
        return self

    def _fill(self, body, files):
        self.content = (body.get("content") or "").strip()
        self.embeds = [{"type": "rich", **embed} for embed in body.get("embeds") or ()]
        self.components = body.get("components") or []
        self.attachments += [Attachment(self.discord, name, data) for name, data in files]
        allowed = body.get("allowed_mentions")
        if allowed is None:
            allowed = WEBHOOK_DEFAULT if self.webhook_id else BOT_DEFAULT
        pings_author = self.type == REPLY and self.reply_to and not self.reply_to.webhook
        text = "\n".join([self.content, *components.displayed_texts(self.components)])
        self.mentions = find_mentions(text, allowed, self.reply_to.author.id if pings_author else None)
        names = self.mentions.names(self.channel.guild)
        self.pings |= names
        if self.from_bot:
            self.discord.pings += [(name, self) for name in sorted(names)]
        self.versions.append(self.text)
        self.changed_at = time.monotonic()

    def payload(self, content_intent=True, *, nested=False):
        users, me = self.discord.users, self.channel.guild.me
        readable = content_intent or self.author is me or me.id in self.mentions.user_ids
        author = self.webhook.author_payload(self.author_name) if self.webhook else self.author.user.payload()
        payload = {
            "id": str(self.id),
            "channel_id": str(self.channel.id),
            "type": self.type,
            "author": author,
            "timestamp": timestamp_of(self.id),
            "edited_timestamp": self.edited_at,
            "flags": self.flags,
            "tts": False,
            "pinned": False,
            "mentions": [users[user].payload() for user in self.mentions.user_ids if user in users],
            "mention_roles": [str(role) for role in self.mentions.role_ids],
            "mention_everyone": bool(self.mentions.everyone),
            **self._substance(readable),
        }
        if self.webhook_id:
            payload["webhook_id"] = str(self.webhook_id)
            if application_id := self.webhook.application_id if self.webhook else self.webhook_id:
                payload["application_id"] = str(application_id)
        if self.interaction:
            payload["interaction_metadata"] = self.interaction.metadata()
        if self.nonce is not None:
            payload["nonce"] = self.nonce
        if self.thread and not self.thread.deleted:
            payload["thread"] = self.thread.payload()
        if target := self.reply_to:
            payload["message_reference"] = target._reference()
            if not nested:
                gone = target.deleted
                payload["referenced_message"] = None if gone else target.payload(content_intent, nested=True)
        if source := self.forwarded:
            payload["message_reference"] = source._reference() | {"type": FORWARD}
            times = {"timestamp": timestamp_of(source.id), "edited_timestamp": None}
            payload["message_snapshots"] = [{"message": {"type": 0, **times, **source._substance(readable)}}]
        return payload

    def gateway_payload(self, content_intent):
        payload = self.payload(content_intent) | self.channel.location()
        if not self.webhook:
            payload["member"] = self.author.partial_payload()
        return payload

    def _reference(self):
        return {"type": 0, "message_id": str(self.id), **self.channel.location()}

    def _substance(self, readable):
        if not readable:
            return {"content": "", "embeds": [], "components": [], "attachments": []}
        return {
            "content": self.content,
            "embeds": self.embeds,
            "components": self.components,
            "attachments": [attachment.payload() for attachment in self.attachments],
        }


def check_webhook_components(webhook, body):
    allowed = webhook.application_id or not components.is_interactive(body.get("components"))
    require(allowed, "components", "Interactive components need an application-owned webhook.")
