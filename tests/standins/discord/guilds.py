from .channels import Channel
from .members import Member, User
from .permissions import MEMBER_PERMISSIONS, permission_bits


class Role:
    def __init__(self, guild, role_id, name, permissions):
        self.guild = guild
        self.id = role_id
        self.name = name
        self.permissions = permissions
        self.position = len(guild.roles)
        self.mention = f"<@&{role_id}>"
        guild.roles[role_id] = self

    def grant(self, *permissions):
        self.permissions |= permission_bits(*permissions)
        self.announce("GUILD_ROLE_UPDATE")

    def revoke(self, *permissions):
        self.permissions &= ~permission_bits(*permissions)
        self.announce("GUILD_ROLE_UPDATE")

    def announce(self, event):
        self.guild.dispatch(event, {"guild_id": str(self.guild.id), "role": self.payload()})

    def payload(self):
        return {
            "id": str(self.id),
            "name": self.name,
            "permissions": str(self.permissions),
            "position": self.position,
            "color": 0,
            "hoist": False,
            "managed": False,
            "mentionable": True,
            "flags": 0,
        }


class Guild:
    def __init__(self, discord, guild_id, name, locale, bot_permissions):
        self.discord = discord
        self.id = guild_id
        self.name = name
        self.locale = locale
        self.roles = {}
        self.members = {}
        self.channels = []
        self.system_channel = None
        self.has_bot = True
        self.available = True
        # @everyone grants nothing, so the bot has exactly what it was invited with.
        self.everyone = Role(self, guild_id, "@everyone", 0)
        self.member_role = Role(self, discord.ids.next(), "Members", MEMBER_PERMISSIONS)
        self.bot_role = Role(self, discord.ids.next(), discord.bot_user.name, bot_permissions)
        self.owner = Member(self, User(discord, "Owner"), [])
        self.me = Member(self, discord.bot_user, [self.bot_role])

    def add_channel(self, name="general", *, forum=False, require_tag=False, tags=(), announcement=False):
        channel = Channel(self, name, forum, require_tag, tags, announcement)
        self.channels.append(channel)
        self.dispatch("CHANNEL_CREATE", channel.gateway_payload())
        return channel

    def add_role(self, name, permissions=0):
        role = Role(self, self.discord.ids.next(), name, permission_bits(permissions))
        role.announce("GUILD_ROLE_CREATE")
        return role

    def add_member(self, name, *, permissions=0, locale="en-US", bot=False, roles=(), nick=None, user=None):
        """`permissions` add to an ordinary member's. Pass another member's `user` for the same person."""
        roles = [self.member_role, *roles]
        if permissions:
            roles.append(self.add_role(f"{name}'s permissions", permissions))
        return Member(self, user or User(self.discord, name, bot=bot), roles, locale=locale, nick=nick)

    def remove_bot(self, *, keep_webhooks=False):
        """Whether the bot's webhooks outlive it is undocumented, so a test can have either."""
        self.dispatch("GUILD_DELETE", {"id": str(self.id)})
        self.has_bot = False
        for channel in self.channels:
            for webhook in list(channel.webhooks):
                if webhook.is_ours and not keep_webhooks:
                    webhook.delete()

    def add_bot(self):
        self.has_bot = True
        self.dispatch("GUILD_CREATE", self.gateway_payload())

    def set_available(self, available):
        """An outage looks like a removal on the gateway, but for one field."""
        self.available = available
        if available:
            self.dispatch("GUILD_CREATE", self.gateway_payload() | {"unavailable": False})
        else:
            self.dispatch("GUILD_DELETE", {"id": str(self.id), "unavailable": True})

    def dispatch(self, event, payload):
        if self.has_bot:
            self.discord.gateway.dispatch(self.id, event, payload)

    def active_threads(self):
        threads = (thread for channel in self.channels for thread in channel.threads)
        return [thread for thread in threads if not thread.archived and thread.is_visible_to(self.me)]

    def payload(self):
        return {
            "id": str(self.id),
            "name": self.name,
            "icon": None,
            "owner_id": str(self.owner.id),
            "preferred_locale": self.locale,
            "system_channel_id": self.system_channel and str(self.system_channel.id),
            "features": [],
            "roles": [role.payload() for role in self.roles.values()],
            "emojis": [],
            "stickers": [],
        }

    def gateway_payload(self):
        return self.payload() | {
            "member_count": len(self.members),
            # Without the members intent a bot is told about itself only.
            "members": [self.me.payload()],
            "channels": [channel.gateway_payload() for channel in self.channels],
            "threads": [thread.payload() for thread in self.active_threads()],
        }
