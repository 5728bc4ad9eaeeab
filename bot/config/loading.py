"""Combines the sources into checked settings."""

import os
from collections import ChainMap
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from bot.config.settings import CAP_FIELDS, CAPS_SWITCH, FIELDS, MODEL_SERVER_FIELDS, Read, Settings
from bot.config.sources import Layer, SettingEntry, read_dotenv, read_toml, read_variables
from bot.config.values import BadValue, narrow
from bot.core.errors import SetupError
from bot.core.model import SERVER_NAME, ModelServer
from bot.core.spending import DEFAULT_CAPS, Caps

_FILES = ((".env", read_dotenv), (".env.development", read_dotenv), ("moothall.toml", read_toml))


class SettingsError(SetupError):
    """Holds every problem with the settings. Its own message is that of the first."""

    def __init__(self, problems: Sequence[SetupError]) -> None:
        super().__init__(problems[0].key, **problems[0].values)
        self.problems = tuple(problems)


def load_settings(
    flags: Mapping[str, str] = {}, environ: Mapping[str, str] = os.environ, folder: Path | None = None
) -> Settings:
    """Read and check the settings. `flags` is keyed by variable name, and `folder` holds the files."""
    folder = (folder or Path.cwd()).absolute()
    layers = [read_variables(flags, "command line"), read_variables(environ, "environment")]
    problems = []
    for name, read_file in _FILES:
        try:
            layers.append(read_file(folder / name))
        except SetupError as problem:
            problems.append(problem)

    reader = _Reader(layers, problems)
    fields = reader.parse(FIELDS)
    fields |= {name: folder / value for name, value in fields.items() if isinstance(value, Path)}
    caps = reader.caps()
    reader.check_shards(fields)
    servers = reader.model_servers(layers[-1].model_servers or {})
    settings = Settings(**fields, caps=caps, model_servers=servers, warnings=tuple(reader.warnings))
    reader.check_search(settings)
    if reader.problems:
        raise SettingsError(reader.problems)
    return settings


class _Reader:
    """Collects every problem, so that the operator can fix them in one go."""

    def __init__(self, layers: Sequence[Layer], problems: Sequence[SetupError]) -> None:
        self.entries = ChainMap(*(layer.entries for layer in layers))
        self.warnings = [warning for layer in layers for warning in layer.warnings]
        self.problems = list(problems)

    def find(self, read: Read) -> SettingEntry | None:
        return next((self.entries[name] for name in read.names if name in self.entries), None)

    def parse(self, reads: Mapping[str, Read]) -> dict[str, Any]:
        parsed = {}
        for field, read in reads.items():
            if entry := self.find(read):
                try:
                    if any(character < " " for character in entry.text):
                        raise BadValue("control_character")
                    parsed[field] = read.parse(entry.text)
                except BadValue as bad:
                    self.problems.append(_problem_with(entry, bad.reason, **bad.values))
        return parsed

    def caps(self) -> Caps:
        chosen = self.parse(CAP_FIELDS)
        if self.parse({"on": CAPS_SWITCH}).get("on", True):
            return DEFAULT_CAPS.model_copy(update=chosen)
        for field, limit in chosen.items():
            if limit is not None and (entry := self.find(CAP_FIELDS[field])):
                self.warnings.append(_problem_with(entry, "cap_lifted"))
        return Caps()

    def model_servers(self, tables: object) -> dict[str, ModelServer]:
        """Reads the `[model_servers.NAME]` tables. A missing key matters only once its server is used."""
        if not isinstance(tables, dict):
            self.problems.append(_problem_with_table("model_servers", "bad_model_server"))
            return {}
        servers = {}
        for written, table in tables.items():
            name, label = narrow(written).lower(), f"model_servers.{written}"
            is_new = SERVER_NAME.fullmatch(name) and name not in servers
            if not (is_new and isinstance(table, dict) and "base_url" in map(str.lower, table)):
                self.problems.append(_problem_with_table(label, "bad_model_server"))
            elif "base_url" in (fields := self._model_server_fields(table, label)):
                key = self.entries.get(fields.get("key_variable", ""))
                servers[name] = ModelServer(**fields, key=narrow(key.text) if key else "")
        # OPENROUTER_API_KEY is no misspelling once a server names it.
        keys = {server.key_variable for server in servers.values()}
        self.warnings = [warning for warning in self.warnings if warning.values.get("name") not in keys]
        return servers

    def _model_server_fields(self, table: dict[str, object], label: str) -> dict[str, Any]:
        fields = {}
        for key, value in table.items():
            try:
                if (field := key.lower()) not in MODEL_SERVER_FIELDS:
                    raise BadValue("bad_server_field", choices=", ".join(MODEL_SERVER_FIELDS))
                if value != "" or field == "base_url":
                    fields[field] = MODEL_SERVER_FIELDS[field](str(value))
            except BadValue as bad:
                self.problems.append(_problem_with_table(f"{label}.{key}", bad.reason, **bad.values))
        return fields

    def check_shards(self, fields: Mapping[str, Any]) -> None:
        entry = self.find(FIELDS["shard_ids"])
        if entry is None or "shard_ids" not in fields:
            return
        ids, count = fields["shard_ids"], fields.get("shard_count")
        if count is None:
            if not self.find(FIELDS["shard_count"]):
                self.problems.append(_problem_with(entry, "shards_need_count"))
        elif max(ids) >= count:
            self.problems.append(_problem_with(entry, "shard_out_of_range", count=count, last=count - 1))
        elif len(ids) < count and not self.find(FIELDS["database_url"]):
            self.problems.append(_problem_with(entry, "shards_need_postgres"))

    def check_search(self, settings: Settings) -> None:
        if not (entry := self.find(FIELDS["search"])):
            return
        for service, field in (("tavily", "tavily_key"), ("searxng", "searxng_url")):
            if service in settings.search and not self.find(FIELDS[field]):
                needed = FIELDS[field].names[0]
                self.problems.append(_problem_with(entry, "search_needs", service=service, needed=needed))
        if "google" in settings.search and not settings.model.startswith("gemini:"):
            self.problems.append(_problem_with(entry, "search_needs_gemini"))


def _problem_with_table(name: str, reason: str, /, **values: str | int | float) -> SetupError:
    return SetupError(f"config.{reason}", name=name, source="moothall.toml", **values)


def _problem_with(entry: SettingEntry, reason: str, /, **values: str | int | float) -> SetupError:
    return SetupError(f"config.{reason}", name=entry.name, source=entry.source, **values)
