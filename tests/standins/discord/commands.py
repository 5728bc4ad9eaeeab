"""Registered application commands: their rules, and the form in which Discord hands them back."""

import re
from collections import Counter

from .errors import require, require_length
from .invocations import CHAT_INPUT, GROUP, SUBCOMMAND

MOST_OF_TYPE = {1: 100, 2: 15, 3: 15}
LOCALIZATIONS = ("name_localizations", "description_localizations")
# Discord leaves these out of an option when they are false or empty, which trips naive comparisons.
OMITTED_WHEN_FALSY = ("required", "autocomplete", "options", "choices", "channel_types", *LOCALIZATIONS)


class CommandRegistry:
    def __init__(self, discord):
        self._discord = discord
        self._by_scope = {}

    def find(self, guild_id, name, command_type=CHAT_INPUT):
        for scope in (guild_id, None):
            for command in self._by_scope.get(scope, ()):
                if (command["name"], command["type"]) == (name, command_type):
                    return command
        return None

    def listed(self, guild_id=None, *, with_localizations=True):
        commands = self._by_scope.get(guild_id, [])
        return commands if with_localizations else [_without_localizations(command) for command in commands]

    def overwrite(self, guild_id, commands):
        keys = [(command.get("name"), command.get("type") or CHAT_INPUT) for command in commands]
        require(len(set(keys)) == len(keys), "name", "Application command names must be unique")
        for command_type, count in Counter(command_type for _, command_type in keys).items():
            require(count <= MOST_OF_TYPE.get(command_type, 0), "type", "Too many commands of this type.")
        for command in commands:
            _check_command(command)
        known_ids = {(command["name"], command["type"]): command["id"] for command in self.listed(guild_id)}
        self._by_scope[guild_id] = [
            self._stored(command, known_ids.get(key), guild_id)
            for key, command in zip(keys, commands, strict=True)
        ]
        self._discord.command_syncs.append(commands)
        return self._by_scope[guild_id]

    def _stored(self, command, command_id, guild_id):
        permissions = command.get("default_member_permissions")
        stored = {
            "id": command_id or str(self._discord.ids.next()),
            "application_id": str(self._discord.application_id),
            "version": str(self._discord.ids.next()),
            "type": command.get("type") or CHAT_INPUT,
            "name": command["name"],
            "description": command.get("description") or "",
            "default_member_permissions": None if permissions is None else str(permissions),
            "nsfw": bool(command.get("nsfw")),
            **{key: command.get(key) or None for key in LOCALIZATIONS},
        }
        if guild_id:
            stored["guild_id"] = str(guild_id)
        else:
            stored["dm_permission"] = command.get("dm_permission") is not False
            stored["contexts"] = command.get("contexts")
            stored["integration_types"] = command.get("integration_types") or [0]
        if command.get("options"):
            stored["options"] = [_tidied(option) for option in command["options"]]
        return stored


def _tidied(node):
    return {
        key: [_tidied(child) for child in value] if key in ("options", "choices") else value
        for key, value in node.items()
        if value is not None and (value or key not in OMITTED_WHEN_FALSY)
    }


def _without_localizations(node):
    return {
        key: [_without_localizations(child) for child in value] if key in ("options", "choices") else value
        for key, value in node.items()
        if key not in LOCALIZATIONS
    }


def _translations(node, field):
    return [node.get(field) or "", *(node.get(f"{field}_localizations") or {}).values()]


def _size(node):
    own = sum(max(map(len, _translations(node, field))) for field in ("name", "description"))
    children = [*(node.get("options") or ()), *(node.get("choices") or ())]
    return own + len(str(node.get("value", ""))) + sum(map(_size, children))


def _check_command(command):
    if (command.get("type") or CHAT_INPUT) != CHAT_INPUT:
        for name in _translations(command, "name"):
            require_length(name, "name", 32, least=1)
        require(not command.get("description"), "description", "Context menu commands have none.")
        return
    _check_node(command, option_type=None)
    require(_size(command) <= 8000, command["name"], "Command exceeds maximum size (8000)")


def _check_node(node, option_type):
    for name in _translations(node, "name"):
        valid = re.fullmatch(r"[-_'\w\u0900-\u097f\u0e00-\u0e7f]{1,32}", name) and name == name.lower()
        require(valid, "name", f"Command name {name!r} is invalid")
    name = node["name"]
    for description in _translations(node, "description"):
        require_length(description, f"{name}.description", 100, least=1)

    choices = node.get("choices") or []
    require_length(choices, f"{name}.choices", 25)
    require(not (choices and node.get("autocomplete")), name, "Choices exclude autocomplete.")
    for choice in choices:
        for text in (*_translations(choice, "name"), str(choice["value"])):
            require_length(text, f"{name}.choices", 100, least=1)
    require((node.get("max_length") or 0) <= 6000, f"{name}.max_length", "Must be at most 6000.")

    options, field = node.get("options") or [], f"{name}.options"
    require_length(options, field, 25)
    require(len({option["name"] for option in options}) == len(options), field, "Names must be unique.")
    required = [bool(option.get("required")) for option in options]
    require(required == sorted(required, reverse=True), field, "Required options must come first.")
    types = {option["type"] for option in options}
    nested = types & {SUBCOMMAND, GROUP}
    fits = {None: nested in (set(), types), GROUP: types <= {SUBCOMMAND}}.get(option_type, not nested)
    require(fits, field, "Subcommands cannot be nested or mixed with options in this way.")
    for option in options:
        _check_node(option, option_type=option["type"])
