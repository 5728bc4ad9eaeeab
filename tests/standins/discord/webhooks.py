import base64
import binascii
import hashlib
import re
import secrets

from .errors import ApiError, require, require_length
from .messages import Message
from .snowflakes import optional_id

WEBHOOKS_PER_CHANNEL = 15
IMAGE_SIGNATURES = (b"\x89PNG\r\n\x1a\n", b"\xff\xd8\xff", b"GIF8")
# Only the first two are documented for webhooks. The rest are banned for accounts, so a bot avoids them.
BANNED_IN_NAMES = re.compile(r"clyde|discord|[@#:]|```|^everyone$|^here$", re.IGNORECASE)


def checked_name(name, field):
    name = " ".join((name or "").split())
    require_length(name, field, 80, least=1)
    banned = BANNED_IN_NAMES.search(name)
    require(not banned, field, f'Username cannot contain "{banned and banned[0]}"')
    return name


def checked_avatar(data_uri):
    if data_uri is None:
        return None
    match = re.fullmatch(r"data:image/(?:png|jpeg|gif);base64,(.+)", data_uri)
    try:
        image = base64.b64decode(match[1], validate=True) if match else b""
    except binascii.Error:
        image = b""
    require(image.startswith(IMAGE_SIGNATURES), "avatar", "Invalid image data")
    return image


class Webhook:
    def __init__(self, channel, name, application_id, creator, avatar=None):
        self.discord = channel.discord
        self.id = self.discord.ids.next()
        self.token = secrets.token_urlsafe(51)
        self.name = name
        self.avatar = avatar
        self.application_id = application_id
        self.creator = creator
        self.is_ours = application_id == self.discord.application_id
        self.lists_token = self.is_ours or application_id is None
        self._place_in(channel)
        self.discord.webhooks[self.id] = self

    def __repr__(self):
        return f"<Webhook {self.name!r}>"

    def post(self, channel, text, *, username=None):
        return channel.store(Message(channel, self, {"content": text, "username": username}, webhook=self))

    def delete(self):
        del self.discord.webhooks[self.id]
        self._take_from(self.channel)

    def move(self, channel):
        previous = self.channel
        self._place_in(channel)
        self._take_from(previous)

    def _place_in(self, channel):
        if len(channel.webhooks) >= WEBHOOKS_PER_CHANNEL:
            raise ApiError(30007)
        self.channel = channel
        channel.webhooks.append(self)
        channel.dispatch("WEBHOOKS_UPDATE", channel.location())

    def _take_from(self, channel):
        channel.webhooks.remove(self)
        channel.dispatch("WEBHOOKS_UPDATE", channel.location())

    def author_payload(self, name):
        return {"id": str(self.id), "username": name, "discriminator": "0000", "avatar": None, "bot": True}

    def payload(self, *, by_token=False):
        payload = {
            "id": str(self.id),
            "type": 1,
            "name": self.name,
            "avatar": self.avatar and hashlib.sha256(self.avatar).hexdigest()[:32],
            "application_id": optional_id(self.application_id),
            **self.channel.location(),
        }
        if by_token or self.lists_token:
            payload["token"] = self.token
        if not by_token:
            payload["user"] = self.creator.user.payload()
        return payload
