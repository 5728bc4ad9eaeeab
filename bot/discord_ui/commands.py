"""Slash commands' descriptions in both languages, and their registration."""

import json
from hashlib import sha256
from typing import Any

import discord
from discord import app_commands

from bot.engine.store_port import KeyValues
from bot.views.strings import say


def described(key: str) -> app_commands.locale_str:
    """A translatable description: an entry of the `commands` strings, or any string by its whole key."""
    key = key if "." in key else f"commands.{key}"
    return app_commands.locale_str(say("en", key), key=key)


def choice(key: str, value: str) -> app_commands.Choice[str]:
    return app_commands.Choice(name=app_commands.locale_str(say("en", key), key=key), value=value)


LANGUAGE_NAMES = {"en": "English", "ja": "日本語"}
LANGUAGES = [app_commands.Choice(name=name, value=code) for code, name in LANGUAGE_NAMES.items()]


class _ChannelId(app_commands.Transformer[Any]):
    """A channel option. discord.py's forum option adds media channels, which Discord's schema forbids."""

    @property
    def type(self) -> discord.AppCommandOptionType:
        return discord.AppCommandOptionType.channel

    @property
    def channel_types(self) -> list[discord.ChannelType]:
        return [discord.ChannelType.text, discord.ChannelType.news, discord.ChannelType.forum]

    async def transform(
        self, interaction: discord.Interaction[Any], value: app_commands.AppCommandChannel, /
    ) -> int:
        return value.id


ChannelId = app_commands.Transform[int, _ChannelId]


class Translator(app_commands.Translator):
    async def translate(
        self,
        string: app_commands.locale_str,
        locale: discord.Locale,
        context: app_commands.TranslationContextTypes,
    ) -> str | None:
        key = string.extras.get("key")
        return say("ja", key) if key and locale is discord.Locale.japanese else None


async def sync_if_changed(tree: app_commands.CommandTree[Any], memory: KeyValues) -> None:
    """Registers the slash commands only if they have changed, since Discord rations command creations."""
    translator = Translator()
    await tree.set_translator(translator)
    payload = [await command.get_translated_payload(tree, translator) for command in tree.get_commands()]
    digest = sha256(json.dumps(payload, sort_keys=True).encode()).hexdigest()
    key = f"commands:{tree.client.application_id}"
    if await memory.recall(key) == digest:
        registered = {command.name for command in await tree.fetch_commands()}
        if registered == {command["name"] for command in payload}:
            return
    await tree.sync()
    await memory.remember(key, digest)
