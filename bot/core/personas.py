"""A persona's fields as people type them, in a file or in a form."""

import colorsys
import re
import unicodedata
from hashlib import sha256

from bot.core.errors import SetupError

_SAFE_ID = re.compile(r"[a-z0-9][a-z0-9_-]{0,39}")
_TEMPERATURE = re.compile(r"\+?([0-9]+\.?[0-9]*|\.[0-9]+)(e-?[0-9]+)?")
_COLOUR = re.compile(r"#?([0-9a-f]{3}|[0-9a-f]{6})")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
# Spaces without width, marks that turn text around, and the Hangul fillers that pass for letters.
_UNSEEN = re.compile("[\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff\u115f\u1160\u3164\uffa0]")


class BadField(Exception):
    """An invalid field. `reason` is a key in `personas.toml`. Its text is left out: it may be an API key."""

    def __init__(self, reason: str, /, **values: str | int | float) -> None:
        super().__init__(reason)
        self.reason = reason
        self.values = values

    def at(self, where: str) -> SetupError:
        return SetupError(f"personas.{self.reason}", where=where, **self.values)


def name_key(text: str) -> str:
    """Folds a name, so that case, width and the way a system stores accents make no difference."""
    return unicodedata.normalize("NFKC", text).casefold().strip()


def persona_id(name: str) -> str:
    """Makes an ID from a name: short, plain ASCII, and the same on every system."""
    if _SAFE_ID.fullmatch(folded := name_key(name)):
        return folded
    words = "-".join(re.findall("[a-z0-9]+", folded))[:24].strip("-")
    return f"{words or 'p'}-{_digest(folded).hex()[:10]}"


def read_name(text: str, longest: int) -> str:
    name = _UNSEEN.sub("", _CONTROL.sub("", text))
    name = re.sub(r"[^\S\u3000]+", " ", unicodedata.normalize("NFC", name)).strip()
    if not any(unicodedata.category(character)[0] in "LNPS" for character in name):
        raise BadField("empty", field="name")
    return _within(name, longest, "name")


def read_character(text: str, longest: int) -> str:
    if not (character := _CONTROL.sub("", text).strip()):
        raise BadField("empty", field="character")
    return _within(character, longest, "character")


def read_temperature(text: str) -> float | None:
    """Parses a temperature from 0 to 2. None reaches a thousand, so a comma can only be a decimal one."""
    if not (text := re.sub("[,、。]", ".", name_key(text))):
        return None
    if not (_TEMPERATURE.fullmatch(text) and float(text) <= 2):
        raise BadField("bad_temperature", field="temperature")
    return float(text)


def read_colour(text: str, name: str, field: str = "colour") -> str:
    """Parses a hex colour. If blank, derives one from the name that shows on light and dark backgrounds."""
    if not (text := name_key(text)):
        hue = int.from_bytes(_digest(name_key(name))[:2]) / 2**16
        return "#" + bytes(round(255 * part) for part in colorsys.hls_to_rgb(hue, 0.42, 0.6)).hex().upper()
    if not (found := _COLOUR.fullmatch(text)):
        raise BadField("bad_colour", field=field)
    return "#" + "".join(digit * (6 // len(found[1])) for digit in found[1]).upper()


def _within(text: str, longest: int, field: str) -> str:
    if len(text) > longest:
        raise BadField("too_long", field=field, length=len(text), most=longest)
    return text


def _digest(text: str) -> bytes:
    return sha256(text.encode(errors="surrogatepass")).digest()
