"""Who a send or an edit would ping.

This is the worst case: a server may give the bot Mention Everyone, and any ID may be a member's.
"""

import re
from dataclasses import dataclass, field

BOT_DEFAULT = {"parse": ["users", "roles", "everyone"], "replied_user": True}
WEBHOOK_DEFAULT = {"parse": ["users"]}


@dataclass
class Mentions:
    user_ids: set = field(default_factory=set)
    role_ids: set = field(default_factory=set)
    everyone: set = field(default_factory=set)

    def names(self, guild):
        members, roles = guild.members, guild.roles
        return (
            {members[user].name if user in members else f"<@{user}>" for user in self.user_ids}
            | {f"@{roles[role].name}" if role in roles else f"<@&{role}>" for role in self.role_ids}
            | self.everyone
        )


def find_mentions(text, allowed, replied_user_id=None):
    parse = allowed.get("parse") or ()

    def permitted(kind, pattern):
        found = {int(snowflake) for snowflake in re.findall(pattern, text)}
        return found if kind in parse else found & {int(snowflake) for snowflake in allowed.get(kind) or ()}

    mentions = Mentions(permitted("users", r"<@!?(\d{1,20})>"), permitted("roles", r"<@&(\d{1,20})>"))
    if "everyone" in parse:
        mentions.everyone = set(re.findall(r"@everyone|@here", text))
    if replied_user_id and allowed.get("replied_user"):
        mentions.user_ids.add(replied_user_id)
    return mentions
