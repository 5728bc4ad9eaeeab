"""Parsers from the text of one setting to its value."""

import math
import re
import unicodedata
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar
from urllib.parse import urlsplit

from bot.core.language import LANGUAGES
from bot.core.model import parse_model_name

T = TypeVar("T")

LOG_LEVELS = ("DEBUG", "INFO", "WARNING", "ERROR")
_ON = ("on", "true", "yes", "1")
_OFF = ("off", "false", "no", "0")
# A menu in Discord has 25 entries, and the default model takes one.
_MOST_MEMBER_MODELS = 24


class BadValue(Exception):
    """A setting cannot be parsed. `reason` is a string's key. The text, perhaps a secret, is left out."""

    def __init__(self, reason: str, **values: str | int | float) -> None:
        super().__init__(reason)
        self.reason = reason
        self.values = values


def narrow(text: str) -> str:
    """What a Japanese keyboard typed at full width, as ASCII."""
    return unicodedata.normalize("NFKC", text).strip()


def word(text: str) -> str:
    if not re.fullmatch(r"[!#-&(-~]+", text := narrow(text)):
        raise BadValue("bad_word")
    return text


def bot_token(text: str) -> str:
    # discord.py adds the prefix itself.
    return word(re.sub(r"(?i)^bot\s+", "", narrow(text)))


def variable_name(text: str) -> str:
    # Capitals only, so that a key pasted here is refused and not repeated in a later message.
    if not re.fullmatch(r"[A-Z_][A-Z0-9_]*", text := narrow(text)):
        raise BadValue("bad_key_variable")
    return text


def switch(text: str) -> bool:
    if (text := narrow(text).lower()) not in _ON + _OFF:
        raise BadValue("bad_choice", choices="on, off")
    return text in _ON


def one_of(*choices: str) -> Callable[[str], str]:
    def parse(text: str) -> str:
        for choice in choices:
            if choice.lower() == narrow(text).lower():
                return choice
        raise BadValue("bad_choice", choices=", ".join(choices))

    return parse


def language(text: str) -> str:
    return one_of(*LANGUAGES)(re.split("[-_]", narrow(text))[0])


def _decimal(text: str) -> float:
    """Parse a number, or give NaN, which is in no range. Commas are refused: `1,000` and `0,5` clash."""
    is_number = re.fullmatch(r"\+?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?", text := narrow(text))
    return float(text) if is_number and math.isfinite(float(text)) else math.nan


def number(least: float, most: float) -> Callable[[str], float]:
    def parse(text: str) -> float:
        if not least <= (value := _decimal(text)) <= most:
            raise BadValue("bad_number", least=least, most=most)
        return value

    return parse


def whole(least: int, most: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not (least <= (value := _decimal(text)) <= most and value.is_integer()):
            raise BadValue("bad_whole", least=least, most=most)
        return int(value)

    return parse


def cap(parse_limit: Callable[[str], T], reason: str) -> Callable[[str], T | None]:
    def parse(text: str) -> T | None:
        try:
            return None if narrow(text).lower() in ("off", "false") else parse_limit(text)
        except BadValue:
            raise BadValue(reason) from None

    return parse


def _items(text: str, separators: str) -> list[str]:
    items = (item.strip() for item in re.split(separators, narrow(text)))
    if found := [item for item in items if item]:
        return found
    # Separators alone must not pass for an empty list, which would allow every server.
    return [text]


def several(parse_item: Callable[[str], T]) -> Callable[[str], tuple[T, ...]]:
    return lambda text: tuple(dict.fromkeys(map(parse_item, _items(text, r"[,;、\s]"))))


def search_services(text: str) -> tuple[str, ...]:
    chosen = several(one_of("none", "open", "tavily", "searxng", "google"))(text)
    if "none" in chosen and len(chosen) > 1:
        raise BadValue("search_none_and_more")
    return () if "none" in chosen else chosen


def email(text: str) -> str:
    if not re.fullmatch(r"[\w.+'-]+@[\w-]+(\.[\w-]+)+", text := narrow(text), re.ASCII):
        raise BadValue("bad_email")
    return text


def server_id(text: str) -> str:
    if not re.fullmatch(r"[1-9][0-9]{0,19}", text):
        raise BadValue("bad_server")
    return text


def host(text: str) -> str:
    if not re.fullmatch(r"[\w.:\[\]-]+", text := narrow(text)):
        raise BadValue("bad_host")
    return text.lower()


def address(*schemes: str) -> Callable[[str], str]:
    def parse(text: str) -> str:
        try:
            parts = urlsplit(text := narrow(text))
            if parts.scheme in schemes and parts.hostname and parts.port != 0 and " " not in text:
                return text
        except ValueError:
            pass
        raise BadValue("bad_address", schemes=", ".join(f"{scheme}://" for scheme in schemes))

    return parse


def database_url(text: str) -> str:
    if not re.match(r"(postgres|postgresql|postgresql\+asyncpg)://", text):
        raise BadValue("bad_database")
    return text


def folder(text: str) -> Path:
    try:
        return Path(text).expanduser()
    except RuntimeError:
        raise BadValue("bad_folder") from None


def model_name(text: str) -> str:
    try:
        name = parse_model_name(text)
    except ValueError:
        raise BadValue("bad_model") from None
    # Unlike a persona's, this name could as well be meant for Gemini.
    if not name.provider:
        raise BadValue("bad_model")
    return str(name)


def model_names(text: str) -> tuple[str, ...]:
    names = tuple(dict.fromkeys(model_name(item) for item in re.split("[,，、]", text) if item.strip()))
    if len(names) > _MOST_MEMBER_MODELS:
        raise BadValue("too_many_models", most=_MOST_MEMBER_MODELS)
    return names


def prices(text: str) -> dict[str, tuple[float, ...]]:
    table = {}
    for position, item in enumerate(_items(text, "[,;、]"), 1):
        name, _, rates = item.rpartition("=")
        dollars = [_decimal(part.strip().removeprefix("$")) for part in rates.split("/")]
        if not name.strip() or "=" in name or len(dollars) not in (2, 3) or any(map(math.isnan, dollars)):
            raise BadValue("bad_prices", position=position)
        table[name.strip()] = tuple(dollars)
    return table
