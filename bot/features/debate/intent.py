"""Tells what a member's message is, by its wording alone: a point, a question, chat or small talk.

In doubt a message is chat, which is not lost: the next speaker sees it, and may take it up.
"""

import re
import tomllib
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from difflib import SequenceMatcher
from functools import cache
from pathlib import Path

from bot.core.cast import Persona
from bot.core.events import Intent
from bot.core.language import language_of
from bot.evidence.terms import terms

_JAPANESE_CHARACTERS_PER_WORD = 1.9
# In words. Small talk is mostly shorter than the first, and hardly ever reaches the last.
_LENGTHS = (10, 14, 22, 30)
_POINT_SCORE = 2
_LONGEST_REACTION, _LONGEST_REMARK = 12, 5.5
_SHORTEST_NAME_PART = 3
_NAME_LIKENESS = 0.85
_EXAMINED = 1000
_NO_WORDS = re.compile(r"https?://\S+|:\w+:")
_NEAR_THE_START = 6
_CALL = re.compile(r"[*\s]*(?:さん|くん)?[ー〜]*[,、:]")
_NOT_AN_ADJECTIVE = (
    "".join(rf"(?<!\b{w} )" for w in ("be", "being", "more", "too", "very", "a")) + "(?<![a-z])"
)
_GENERAL_ENDING = re.compile("と思[ういっ]|べき|困る|(?:ます。|る。|ない。?|[だるい]から。?)$")
_LETTER = re.compile(r"[^\W\d_]")


@cache
def _tables() -> dict[str, dict[str, list[str]]]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


@cache
def _patterns() -> dict[str, re.Pattern[str]]:
    return {
        name: re.compile(rf"\b(?:{'|'.join(table['en'])})(?!\w)|{'|'.join(table['ja'])}", re.ASCII)
        for name, table in _tables().items()
        if "en" in table
    }


def _has(kind: str, text: str) -> bool:
    return bool(_patterns()[kind].search(text))


def normalised(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def _words_of(text: str) -> str:
    """The text in lower case, without links, custom emoji or apostrophes, which many leave out."""
    bare = _NO_WORDS.sub(" ", normalised(text[:_EXAMINED]))
    return " ".join(re.sub("['’]", "", bare).split())


def _length(words: str) -> float:
    if language_of(words) == "ja":
        return len(words) / _JAPANESE_CHARACTERS_PER_WORD
    return len(words.split())


def is_question(text: str) -> bool:
    words = _words_of(text)
    return "?" in words or _has("question", words)


def is_noise(text: str) -> bool:
    """Whether it holds nothing but greetings, laughter, emoji and the like."""
    words = _words_of(text)
    is_number = words.isdecimal()
    return not (is_number or "?" in words or _LETTER.search(_patterns()["noise"].sub("", words)))


def intent_to_agent(text: str) -> Intent:
    """Nearly every question or challenge has a word that shows it, or is longer than a reaction."""
    words = _words_of(text)
    if is_noise(text):
        return "aside"
    may_ask = (_wants_answer(words) or _has("asking_word", words)) and not _is_joke(words)
    if is_question(words) or may_ask or _length(words) > _LONGEST_REACTION:
        return "point"
    if _is_reaction(words):
        return "aside"
    return "point" if _length(words) > _LONGEST_REMARK else "chat"


def intent_in_room(text: str, subject: Collection[str]) -> Intent:
    """Weighs the signs of a point against those of small talk. `subject` has the debate's own terms."""
    words = _words_of(text)
    if is_noise(text):
        return "aside"
    substance, reasons = _substance(words, subject), _has("reasoning", words)
    length = sum(_length(words) >= each for each in _LENGTHS)
    is_small_talk = _is_small_talk(words, subject)
    # A general statement may well mention lunch, or being tired.
    is_general = bool(substance + reasons) and not (_is_personal(words) or is_question(words))
    score = (
        substance
        + length
        + reasons
        + is_question(words)
        - _has("personal", words)
        - 2 * _has("anecdote", words)
        - is_small_talk * (1 if is_general else 3)
        - _is_joke(words)
    )
    if score >= _POINT_SCORE and (substance or length > 1):
        return "point"
    return "aside" if is_small_talk and length < 2 and not is_general else "chat"


def intent_in_turn(text: str, subject: Collection[str]) -> Intent:
    """A point is the member's speech, and ends their turn. Chat becomes it if nothing better follows."""
    words, found = _words_of(text), intent_in_room(text, subject)
    if _has("proceedings", words) and _length(words) < _LENGTHS[2] and not _has("argument", words):
        return "chat" if found == "point" else "aside"
    if found != "chat":
        return found
    signs = _substance(words, subject) + (_length(words) >= _LENGTHS[0])
    if is_question(words) or _is_joke(words) or not (signs or _length(words) > _LONGEST_REMARK):
        return "aside"
    return "point" if signs and not (_is_personal(words) or _is_small_talk(words, subject)) else "chat"


def asks_about(text: str, readings: Collection[str]) -> bool:
    """Whether it is a question that is not about the group, and shares its words with the readings."""
    words = _words_of(text)
    if not is_question(words) or _has("the_group", words):
        return False
    # A stem's last letter may not be the word's.
    own = {term[:-1] if len(term) > 4 else term for term in terms(words)}
    found = sum(any(term in each or term.title() in each for each in readings) for term in own)
    return 3 * found >= len(own) > 0


def _substance(words: str, subject: Collection[str]) -> int:
    shared = sum(term in subject for term in set(terms(words)))
    shared_words = (shared + 1) // 2 if language_of(words) == "ja" else shared
    return min(shared_words, 2) + 2 * _has("argument", words) + _has("stakes", words)


def _is_small_talk(words: str, subject: Collection[str]) -> bool:
    """In a debate about exams, "exam" is no sign of small talk."""
    return any(
        not (own := terms(found[0])) or any(term not in subject for term in own)
        for found in _patterns()["small_talk"].finditer(words)
    )


def _is_personal(words: str) -> bool:
    if language_of(words) == "ja":
        # It leaves out "I" and "we", so a sentence is personal unless it ends as a general one does.
        return _is_joke(words) or not _GENERAL_ENDING.search(words)
    return _is_joke(words) or _has("the_group", words)


def agent_addressed(text: str, cast: Sequence[Persona], is_for_agents: bool) -> str:
    """The ID of the persona that the text speaks to, as in "Curie, who pays?"; empty if there is none.

    Members also talk about the agents, so a remark on one is not put to it.
    """
    words, names = _words_of(text), _names(cast)
    places = [(found, persona) for name, persona in names if (found := _place_of(name, words))]
    if not places:
        return _agent_described(words, cast)
    (start, end), persona = min(places, key=lambda place: place[0][0])
    before, after = words[:start], words[end:]
    opens = not re.search(r'[\w"“「>]', before)
    is_called = before.endswith("@") or (opens and (is_for_agents or _CALL.match(after)))
    # A name that calls on someone begins a clause, which may be a question.
    rest = words if before.endswith("the ") else f"{before}, {after.strip()}"
    if (
        is_called
        or _wants_answer(rest, objects=opens)
        or (_has("asking_word", after) and not _is_joke(words))
    ):
        return persona.id
    is_about = _has("about", f"{before}AGENT{after}") and not re.search(r"\byou\b", before)
    is_near_start = len(before) < _NEAR_THE_START or before.endswith(", ")
    return persona.id if is_near_start and not (is_about or _is_reaction(words)) else ""


def opens_with_a_name(text: str, names: Iterable[str]) -> bool:
    words = _words_of(text)
    parts = {part for name in names for part in (_words_of(name), *_words_of(name).split()[:1])}
    # A member may be called "The Mighty Ren", or "Will".
    return any(
        (opening := _opening_name(words, part)) and (terms(part) or words[opening.end() :].startswith(","))
        for part in parts
        if len(part) > 1
    )


def _wants_answer(words: str, objects: bool = True) -> bool:
    return is_question(words) or _has("request", words) or (objects and _has("objection", words))


def _agent_described(words: str, cast: Sequence[Persona]) -> str:
    """The agent that is asked something as "the one arguing against", or as one of "the bots"."""
    found = _patterns()["agents"].search(words)
    if not (
        found and _wants_answer(f"{words[: found.start()]}, {words[found.end() :].strip()}", objects=False)
    ):
        return ""
    role = next(
        (side for side in ("against", "for") if _has(f"side_{side}", words[: found.end() + 12])), "chair"
    )
    # Where members hold the sides, a question to one is for them.
    anyone = cast[0].id if role == "chair" else ""
    return next((persona.id for persona in cast if persona.role == role), anyone)


def _is_joke(words: str) -> bool:
    return _has("laughter", words) or _has_emoji(words)


def _is_reaction(words: str) -> bool:
    return _has("reaction", words) or _has("small_talk", words) or _has_emoji(words)


def _place_of(name: str, words: str) -> tuple[int, int] | None:
    """Where the name first stands as a word, be it slightly misspelt."""
    same_word = "ァ-ヺ" if re.search("[ァ-ヺー]$", name) else "a-zà-ž0-9"
    if found := re.search(rf"{_NOT_AN_ADJECTIVE}{re.escape(name)}(?![{same_word}])", words):
        return found.span()
    first = re.match(r"@?([a-z]{7,})", words)
    is_misspelt = (
        first and first[1] != f"{name}s" and SequenceMatcher(None, first[1], name).ratio() >= _NAME_LIKENESS
    )
    return first.span(1) if first and is_misspelt and len(first[1]) <= len(name) + 1 else None


def _has_emoji(words: str) -> bool:
    return any(unicodedata.category(character) == "So" for character in words)


def _opening_name(words: str, name: str) -> re.Match[str] | None:
    same_word = "ァ-ヺー" if re.search("[ァ-ヺー]$", name) else "a-zà-ž0-9"
    # It may be pasted with its emoji, or in bold.
    return re.match(rf"[^\w\"“「>]{{0,6}}{re.escape(name)}(?![{same_word}])", words)


def _names(cast: Sequence[Persona]) -> list[tuple[str, Persona]]:
    """Whole names, the longest first, and then each word of a name that no other persona has."""
    whole = sorted(((_words_of(p.name), p) for p in cast), key=lambda named: -len(named[0]))
    parts = [(part, p) for name, p in whole for part in re.split("[ ・=]", name) if part != name]
    parts += [(short, p) for name, p in whole for short in _tables()["nicknames"].get(name, ())]
    own = [
        (part, persona)
        for part, persona in parts
        if len(part) >= _SHORTEST_NAME_PART - (not part.isascii()) and (terms(part) or not part.isascii())
        if sum(other == part for other, _ in parts) == 1
    ]
    return [(name, persona) for name, persona in (*whole, *own) if name]
