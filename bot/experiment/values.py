"""The values in an experiment's file, as people type them. Each reader raises `BadField`."""

from collections.abc import Callable
from functools import partial

from bot.core.cast import MAX_ROUNDS
from bot.core.language import Language
from bot.core.model_names import parse_model_name
from bot.core.personas import BadField, fold
from bot.engine.discussions import MAX_REFERENCES
from bot.experiment.design import MAX_COMMENTS, MAX_NAME, MAX_REPEATS, MAX_TITLE
from bot.formats.controls import MAX_CONTRIBUTION, MAX_TOPIC
from bot.views.exports.text import printable

_YES = ("true", "yes", "on", "1", "はい", "あり")
_NO = ("false", "no", "off", "0", "none", "", "いいえ", "なし")
_LANGUAGES: dict[str, Language] = {"en": "en", "english": "en", "英語": "en"}
_LANGUAGES |= {"ja": "ja", "jp": "ja", "japanese": "ja", "日本語": "ja"}
_LONGEST_ADDRESS = 2000


def _text(value: object, longest: int) -> str:
    if not isinstance(value, str):
        raise BadField("needs_text")
    if not (text := printable(value).strip()):
        raise BadField("empty")
    if len(text) > longest:
        raise BadField("too_long", length=len(text), most=longest)
    return text


def _line(value: object, longest: int) -> str:
    return " ".join(_text(value, longest).split())


def _name(value: object) -> str:
    return _line(str(value) if type(value) is int else value, MAX_NAME)


def _texts(value: object, most: int, longest: int) -> tuple[str, ...]:
    """One, several, or a word for none."""
    if not isinstance(value, list):
        value = [] if fold(str(value)) in _NO else [value]
    if len(value) > most:
        raise BadField("too_many", limit=most)
    return tuple(_text(item, longest) for item in value)


def _whole(value: object, least: int, most: int) -> int:
    digits = fold(str(value)).removesuffix(".0")
    if not digits.removeprefix("-").isdecimal():
        raise BadField("needs_whole")
    if digits.startswith("-") or int(digits[:9]) < least:
        raise BadField("too_small", limit=least)
    if len(digits) > 9 or int(digits) > most:
        raise BadField("too_large", limit=most)
    return int(digits)


def _switch(value: object) -> bool:
    if (word := fold(str(value))) not in _YES + _NO:
        raise BadField("needs_switch")
    return word in _YES


def _language(value: object) -> Language:
    if language := _LANGUAGES.get(fold(str(value))):
        return language
    raise BadField("needs_choice", limit="en / ja")


def _model(value: object) -> str:
    try:
        return str(parse_model_name(_text(value, _LONGEST_ADDRESS)))
    except ValueError:
        raise BadField("bad_model") from None


Readers = dict[str, Callable[[object], object]]
FACTORS: Readers = {
    "topic": partial(_line, longest=MAX_TOPIC),
    "reference": partial(_texts, most=MAX_REFERENCES, longest=_LONGEST_ADDRESS),
    "comments": partial(_texts, most=MAX_COMMENTS, longest=MAX_CONTRIBUTION),
    "comments_after": partial(_whole, least=0, most=MAX_ROUNDS),
    "thinking": _switch,
    "rounds": partial(_whole, least=1, most=MAX_ROUNDS),
    "preset": partial(_line, longest=MAX_NAME),
    "model": _model,
    "search": _switch,
}
OF_THE_WHOLE: Readers = {
    "title": partial(_line, longest=MAX_TITLE),
    "language": _language,
    "repeats": partial(_whole, least=1, most=MAX_REPEATS),
    "judge": _model,
}
OF_A_CONDITION: Readers = {"name": _name}
