"""Logging in, registering commands, and looking up servers and people."""

from ..errors import ApiError
from ..routing import route

GLOBAL_COMMANDS = "/applications/{application_id}/commands"
GUILD_COMMANDS = "/applications/{application_id}/guilds/{guild_id}/commands"


@route("GET", "/users/@me")
def get_current_user(request):
    return request.discord.bot_user.payload()


@route("GET", "/users/@me/guilds")
def get_current_user_guilds(request):
    after, limit = request.query_id("after") or 0, int(request.query.get("limit", 200))
    guilds = [guild for guild in request.discord.guilds.values() if guild.has_bot and guild.id > after]
    return [
        {
            "id": str(guild.id),
            "name": guild.name,
            "icon": None,
            "owner": False,
            "features": [],
            "permissions": str(guild.everyone.permissions | guild.bot_role.permissions),
        }
        for guild in guilds[:limit]
    ]


@route("DELETE", "/users/@me/guilds/{guild_id}")
def leave_guild(request):
    request.guild().remove_bot()


@route("GET", "/users/{user_id}")
def get_user(request):
    if user := request.discord.users.get(request.id("user_id")):
        return user.payload()
    raise ApiError(10013)


@route("GET", "/oauth2/applications/@me")
def get_application(request):
    discord = request.discord
    return {
        "id": str(discord.application_id),
        "name": discord.bot_user.name,
        "description": "",
        "icon": None,
        "bot_public": discord.is_public,
        "bot_require_code_grant": False,
        "owner": discord.application_owner.payload(),
        "verify_key": "0" * 64,
        "flags": discord.application_flags,
        "approximate_guild_count": sum(guild.has_bot for guild in discord.guilds.values()),
    }


@route("GET", "/applications/@me")
def get_current_application(request):
    return get_application(request)


@route("GET", "/gateway/bot")
def get_gateway_bot(request):
    discord = request.discord
    remaining = 1000 - len(discord.gateway.identifies)
    limit = {"total": 1000, "remaining": remaining, "reset_after": 86_400_000, "max_concurrency": 1}
    return {"url": discord.gateway_url, "shards": discord.shard_count, "session_start_limit": limit}


@route("GET", GLOBAL_COMMANDS)
def get_global_commands(request):
    return request.discord.commands.listed(with_localizations=request.flag("with_localizations"))


@route("PUT", GLOBAL_COMMANDS)
def put_global_commands(request):
    return request.discord.commands.overwrite(None, request.body or [])


@route("GET", GUILD_COMMANDS)
def get_guild_commands(request):
    with_localizations = request.flag("with_localizations")
    return request.discord.commands.listed(request.guild().id, with_localizations=with_localizations)


@route("PUT", GUILD_COMMANDS)
def put_guild_commands(request):
    return request.discord.commands.overwrite(request.guild().id, request.body or [])


@route("GET", "/guilds/{guild_id}")
def get_guild(request):
    return request.guild().payload()


@route("GET", "/guilds/{guild_id}/channels")
def get_guild_channels(request):
    guild = request.guild()
    return [channel.payload() for channel in guild.channels if channel.is_visible_to(guild.me)]


@route("GET", "/guilds/{guild_id}/members/{user_id}")
def get_member(request):
    if member := request.guild().members.get(request.id("user_id")):
        return member.payload()
    raise ApiError(10007)
