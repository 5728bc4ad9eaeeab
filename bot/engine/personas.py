"""The personas that a server's members have made. They are kept as one value in the store's memory."""

import asyncio
import json
import secrets
from collections import defaultdict
from dataclasses import dataclass
from hashlib import sha256
from typing import Literal

from bot.core import personas
from bot.core.cast import Persona
from bot.core.errors import MoothallError
from bot.core.frozen import Frozen
from bot.engine.caller import Models
from bot.engine.store_port import KeyValues

MOST_PERSONAS = 8
LONGEST_NAME = 32
LONGEST_CHARACTER = 1500


@dataclass(frozen=True, slots=True)
class Form:
    """All that a member can say about a persona."""

    name: str
    character: str
    model: str = ""
    temperature: str = ""
    colour: str = ""


class _Entry(Frozen):
    persona: Persona
    salt: str
    author: str
    """A salted hash of the author's ID, since erasing a member does not reach this value."""


class _Record(Frozen):
    version: Literal[1] = 1
    entries: tuple[_Entry, ...] = ()


class ServerPersonas:
    def __init__(self, memory: KeyValues, models: Models) -> None:
        self._memory = memory
        self._models = models
        # A server belongs to one process, so a lock here is enough.
        self._locks: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def cast(self, server: str) -> list[Persona]:
        """The server's personas, in the order in which they were added."""
        return [self._as_offered(entry.persona) for entry in (await self._load(server) if server else ())]

    async def find(self, server: str, name: str) -> Persona | None:
        return next((persona for persona in await self.cast(server) if persona.id == _id_of(name)), None)

    async def require_room(self, server: str, name: str, member: str, manages: bool) -> None:
        """Refuses what `add` would, before anyone fills in a form."""
        _position_for(await self._load(server), name, member, manages)

    async def add(self, server: str, form: Form, member: str, manages: bool) -> tuple[Persona, bool]:
        """Saves a persona; returns it and whether it replaced a namesake, whose place and author it keeps."""
        persona = self._persona_from(form)
        async with self._locks[server]:
            entries = await self._load(server)
            position = _position_for(entries, persona.name, member, manages)
            if replaces := position < len(entries):
                entries[position] = entries[position].model_copy(update={"persona": persona})
            else:
                salt = secrets.token_hex(16)
                entries.append(_Entry(persona=persona, salt=salt, author=_seal(salt, member)))
            await self._save(server, entries)
        return persona, replaces

    async def remove(self, server: str, name: str, member: str, manages: bool) -> Persona:
        async with self._locks[server]:
            entries = await self._load(server)
            if (position := _own_position(entries, name, member, manages)) is None:
                raise MoothallError("persona.unknown", name=name[:LONGEST_NAME])
            removed = entries.pop(position)
            await self._save(server, entries)
        return self._as_offered(removed.persona)

    def _as_offered(self, persona: Persona) -> Persona:
        """The persona, with the default model in place of one that the operator has withdrawn."""
        return (
            persona if persona.model in self._models.offered() else persona.model_copy(update={"model": ""})
        )

    def _persona_from(self, form: Form) -> Persona:
        if form.model not in self._models.offered():
            raise MoothallError("persona.model_not_offered")
        try:
            name = personas.read_name(form.name, LONGEST_NAME)
            return Persona(
                id=_id_of(name),
                name=name,
                character=personas.read_character(form.character, LONGEST_CHARACTER),
                model=form.model,
                temperature=personas.read_temperature(form.temperature),
                colour=personas.read_colour(form.colour, name),
            )
        except personas.BadField as bad:
            raise bad.at("/persona add") from None

    async def _load(self, server: str) -> list[_Entry]:
        stored = await self._memory.recall(f"personas:{server}")
        try:
            return list(_Record.model_validate(json.loads(stored or "{}")).entries)
        except ValueError:
            # Nothing is saved without loading first, so what a newer release wrote stays as it is.
            raise MoothallError("persona.unreadable") from None

    async def _save(self, server: str, entries: list[_Entry]) -> None:
        await self._memory.remember(f"personas:{server}", _Record(entries=tuple(entries)).model_dump_json())


def _id_of(name: str) -> str:
    return personas.persona_id(f"member {' '.join(name.split())}")


def _seal(salt: str, member: str) -> str:
    return sha256(f"{salt}:{member}".encode()).hexdigest()


def _own_position(entries: list[_Entry], name: str, member: str, manages: bool) -> int | None:
    for position, entry in enumerate(entries):
        if entry.persona.id == _id_of(name):
            if not manages and entry.author != _seal(entry.salt, member):
                raise MoothallError("persona.not_yours", name=entry.persona.name)
            return position
    return None


def _position_for(entries: list[_Entry], name: str, member: str, manages: bool) -> int:
    position = _own_position(entries, name, member, manages)
    if position is None and len(entries) >= MOST_PERSONAS:
        raise MoothallError("persona.full", most=MOST_PERSONAS)
    return len(entries) if position is None else position
