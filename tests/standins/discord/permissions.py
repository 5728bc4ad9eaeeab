"""Permission bits, under discord.py's names, and Discord's order of applying overwrites."""

from dataclasses import dataclass

BIT_POSITIONS = {
    "administrator": 3,
    "manage_channels": 4,
    "manage_guild": 5,
    "add_reactions": 6,
    "view_channel": 10,
    "send_messages": 11,
    "manage_messages": 13,
    "embed_links": 14,
    "attach_files": 15,
    "read_message_history": 16,
    "mention_everyone": 17,
    "manage_roles": 28,
    "manage_webhooks": 29,
    "use_application_commands": 31,
    "manage_threads": 34,
    "create_public_threads": 35,
    "create_private_threads": 36,
    "send_messages_in_threads": 38,
    "send_polls": 49,
    "pin_messages": 51,
}


def permission_bits(*permissions):
    """Combine names, bit masks and collections of either."""
    bits = 0
    for permission in permissions:
        if isinstance(permission, str):
            bits |= 1 << BIT_POSITIONS[permission]
        elif isinstance(permission, int):
            bits |= permission
        else:
            bits |= permission_bits(*permission)
    return bits


ALL_PERMISSIONS = (1 << 53) - 1
INVITE_PERMISSIONS = 563259728055296 | permission_bits("add_reactions", "create_private_threads")
MEMBER_PERMISSIONS = permission_bits(
    "view_channel",
    "send_messages",
    "embed_links",
    "attach_files",
    "read_message_history",
    "use_application_commands",
    "create_public_threads",
    "send_messages_in_threads",
)


@dataclass
class Overwrite:
    is_role: bool
    allow: int = 0
    deny: int = 0


def compute_permissions(member, overwrites):
    guild = member.guild
    bits = guild.everyone.permissions
    for role in member.roles:
        bits |= role.permissions
    if member is guild.owner or bits & permission_bits("administrator"):
        return ALL_PERMISSIONS
    for layer in ([guild.everyone], member.roles, [member]):
        allow = deny = 0
        for target in layer:
            if overwrite := overwrites.get(target.id):
                allow |= overwrite.allow
                deny |= overwrite.deny
        bits = bits & ~deny | allow
    return bits if bits & permission_bits("view_channel") else 0
