"""Sampling settings and GBNF grammars, as llama.cpp's server takes them."""

import json
import re
from typing import Any

from bot.core.model import Guide, ModelRequest

_SAMPLING = {"temperature": 0.7, "min_p": 0.1, "repeat_penalty": 1.1, "dry_multiplier": 0.8}
# Penalties would count against the keys and choices that the prompt has just spelled out.
_NO_PENALTIES = {"repeat_penalty": 1.0, "dry_multiplier": 0.0}
# Denied a digit, a model reaches for stray punctuation, so each mark must follow a letter.
_SENTENCE_RULES = """
sentence ::= [A-Z] rest
letter ::= [a-zA-ZÀ-ÖØ-öø-ÿ]
joint ::= ['’-] | ['’,]? " " | " - "
"""
# Only long runs from the last few hundred tokens: the opponent's words, and not the reading's.
_AGAINST_COPYING = {"repeat_penalty": 1.0, "dry_allowed_length": 3, "dry_penalty_last_n": 350}
# A quotation is one piece, and a full stop after a capital or before a digit need not end the sentence.
_FREE_RULES = r"""
plain ::= [^\n.?!。？！:：*#<\x5B"“”「」]
words ::= (plain | quotation | [0-9] "." [0-9] | [A-Z] [a-z]? "." | "e.g." | "i.e.")+
quotation ::= ["“「] [^\n"“”「」]+ ["”」]
sentence ::= words ([.?!。？！] | ["“] [^\n"“”]+ [.?!] ["”])
"""
_NUMBER = re.compile(r"[0-9]+(?:[.,][0-9]+)*%?")


def messages(request: ModelRequest) -> list[dict[str, str]]:
    turns = [("system", request.system), ("user", request.user)]
    if start := request.guide and request.guide.task_start:
        # At the end of a long message, a task is overlooked, or read out with the rules before it.
        turns[1:] = (
            ("user", request.user[:start]),
            ("assistant", "I have read this, and am ready."),
            ("user", request.user[start:].strip()),
        )
    # llama.cpp reads control tokens in message text, so a quoted <|im_end|> would end the turn.
    return [{"role": role, "content": text.replace("<|", "< |")} for role, text in turns]


def settings(request: ModelRequest) -> dict[str, Any]:
    chosen: dict[str, Any] = {**_SAMPLING, "max_tokens": request.max_tokens}
    if request.temperature is not None:
        chosen["temperature"] = request.temperature
    guide = request.guide or Guide()
    if guide.choices:
        # A token is at least a byte, so this much room never cuts a choice short.
        room = max(len(choice.encode()) for choice in guide.choices) + 2
        return chosen | _NO_PENALTIES | {"temperature": 0, "max_tokens": room, "grammar": _choice(guide)}
    if request.schema is not None:
        return chosen | _NO_PENALTIES | {"json_schema": dict(request.schema)}
    if guide.free:
        grammar = f"root ::= plain sentence{{1,{guide.sentences}}}{_FREE_RULES}"
        return chosen | _AGAINST_COPYING | {"grammar": grammar}
    if guide.sentences:
        chosen["grammar"] = _sentences(guide, _NUMBER.findall(request.system))
    return chosen


def prefill_of(request: ModelRequest) -> str:
    """The prefill without its trailing space, which belongs to the next word's token."""
    return request.guide.prefill.rstrip(" ") if request.guide else ""


def _choice(guide: Guide) -> str:
    literals = " | ".join(json.dumps(choice, ensure_ascii=False) for choice in guide.choices)
    space = '" " ' if guide.prefill.strip() else ""
    return f"root ::= {space}({literals})"


def _sentences(guide: Guide, numbers: list[str]) -> str:
    """A grammar for plain sentences. It allows `numbers`, or a model makes up words for them."""
    prefill = guide.prefill.rstrip(" ")
    if not prefill or prefill.endswith("\n"):
        first = "sentence"
    elif prefill.endswith((".", "?", "!")):
        first = '" " sentence'
    elif prefill[-1].isalnum() and prefill == guide.prefill:
        first = "joint rest"
    else:
        first = '" " rest'
    further = f' (" " sentence){{0,{guide.sentences - 1}}}' if guide.sentences > 1 else ""
    stop = '"?"' if guide.question else "[.?!]"
    or_number = "".join(f' | "{number}"' for number in dict.fromkeys(numbers))
    # Two letters before the full stop, so that "U.S." and "e.g." are not taken for the end of a sentence.
    rest = f"((letter{or_number}) joint?)* (letter{{2}}{or_number}) {stop}"
    return f"root ::= {first}{further}{_SENTENCE_RULES}rest ::= {rest}\n"
