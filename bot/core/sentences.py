"""Sentence boundaries in English and Japanese. A line break always ends a sentence."""

import re
from collections.abc import Iterator

_CLOSERS = "\"'”’»)]」』）】〉》*_"
_LINE = re.compile(r"[^\n\r\f\v\x85\u2028\u2029]+")
# A source number after the full stop, as in `"Quoted." [2]`, belongs to the sentence before it.
_ENDING = re.compile(
    rf"(?P<stop>[.!?…。．｡！？]+)(?P<closers>[{re.escape(_CLOSERS)}]*)"
    r"(?P<citations>(?: ?\[\d[^\[\]]{0,15}\]){0,8})"
)
_BRACKETED = re.compile(r"「[^「」]{0,200}」|『[^『』]{0,200}』|（[^（）]{0,200}）")
_NEXT_WORD = re.compile(r"\s*[\"'“‘(\[*_]{0,4}(\w{0,20})(\.?)")
_LAST_WORD = re.compile(r"(?<![\w.'’])[A-Za-z][A-Za-z.]*\Z")
_DOTTED = re.compile(r"[A-Z]|(?:[A-Za-z]{1,2}\.)+[A-Za-z]")
_LIST_NUMBER = re.compile(r"[ \t#*(]{0,8}(?:\d{1,3}(?:\.\d{1,2}){0,3}|[a-z])")
# Particles that carry a Japanese sentence on: after a question or an exclamation, and after a bracket.
_QUOTES_IT = re.compile(r"[、,を]|と(?!ころ|はいえ|ても|くに)|って|など")
_CARRIES_ON = re.compile(rf"{_QUOTES_IT.pattern}|[がにのへ]|は(?!い|じめ)|で(?![はも])")
_QUESTION = re.compile(r"(?:[?？]|か。)[)）]?(?: ?\[[^\[\]]{1,6}\])*\s*\Z")
_LONGEST_ABBREVIATION = 12


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_NEVER_LAST = _words(
    "Mr Mrs Ms Mx Dr Prof Sen Rep Gov Gen Lt Col Sgt Capt Rev Hon Pres Mt e.g E.g i.e I.e cf Cf vs v viz"
)
_BEFORE_NUMBER = _words(
    "no nos fig figs eq p pp vol ch sec art ca c est jan feb mar apr jun jul aug sep sept oct nov dec"
)
_MAY_BE_LAST = _words("etc al inc ltd co corp jr sr st ave dept univ approx ed eds govt incl resp ft lb oz")
# After "U.S." or "Inc." a capital proves nothing, but one of these words does.
_OPENERS = _words(
    "A An The This That These Those It Its He She They We I You His Her Their Our My But And So Yet However "
    "In On At If When While As For There Then What Why How Who Some Many Most Still Now Also Instead Both"
)


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """Start and end of each sentence, in order. Only white space lies outside the spans."""
    spans = []
    for line in _LINE.finditer(text):
        start = line.start()
        for offset in (*_ends(line[0]), len(line[0])):
            end = line.start() + offset
            piece = text[start:end]
            if stripped := piece.lstrip():
                spans.append((end - len(stripped), start + len(piece.rstrip())))
            start = end
    return spans


def split_sentences(text: str) -> list[str]:
    return [text[start:end] for start, end in sentence_spans(text)]


def is_complete(sentence: str) -> bool:
    """Whether the text stops at a sentence end, and not in mid-sentence or after "Dr."."""
    tail = sentence.rstrip()[-200:]
    ending = next((match for match in _ENDING.finditer(tail) if match.end() == len(tail)), None)
    if ending is None:
        return False
    return ending["stop"] != "." or _word_before(tail, ending.start()) not in _NEVER_LAST


def is_question(sentence: str) -> bool:
    return bool(_QUESTION.search(sentence))


def _ends(line: str) -> Iterator[int]:
    brackets = _BRACKETED.finditer(line)
    bracket = next(brackets, None)
    start = 0
    for ending in _ENDING.finditer(line):
        while bracket and bracket.end() <= ending.start():
            bracket = next(brackets, None)
        if bracket and bracket.start() < ending.start() and ending.end() < bracket.end():
            continue
        if _ends_sentence(line, start, ending):
            # In "Done. [2] shows more" the number opens the next sentence.
            opens_next = ending["citations"].startswith(" ") and _word_after(line, ending.end())[0].islower()
            start = ending.end("closers") if opens_next else ending.end()
            yield start


def _ends_sentence(line: str, start: int, ending: re.Match[str]) -> bool:
    stop, closed = ending["stop"], bool(ending["closers"])
    before, after = line[ending.start() - 1 : ending.start()], line[ending.end() : ending.end() + 1]
    if stop in (".", "．") and _LIST_NUMBER.fullmatch(line, start, ending.start()):
        return start > 0 and stop == "." and after.isspace()
    if stop == "．" and before.isalnum() and not _is_cjk(before) and after.isalnum() and not _is_cjk(after):
        return False
    if any(mark in stop for mark in "。．｡！？") or (_is_cjk(before) and stop[-1] in "!?"):
        is_full_stop = stop[-1] in "。．｡" and not closed
        return is_full_stop or not (_CARRIES_ON if closed else _QUOTES_IT).match(line, ending.end())
    if not after.isspace():
        return False
    word, has_dot = _word_after(line, ending.end())
    if stop == "." and not closed:
        return _full_stop_ends(_word_before(line, ending.start()), word, has_dot)
    return not word.islower() or (stop == "?" and not closed)


def _full_stop_ends(before: str, after: str, after_has_dot: bool) -> bool:
    if before in _NEVER_LAST:
        return False
    if before.lower() in _BEFORE_NUMBER and (after[:1].isdigit() or after.islower()):
        return False
    if before == "etc":
        return after[:1].isupper()
    if before.lower() in _MAY_BE_LAST or _DOTTED.fullmatch(before):
        return after in _OPENERS and not (after_has_dot and len(after) == 1)
    return True


def _word_before(line: str, position: int) -> str:
    match = _LAST_WORD.search(line, max(0, position - _LONGEST_ABBREVIATION), position)
    return match[0] if match else ""


def _word_after(line: str, position: int) -> tuple[str, bool]:
    match = _NEXT_WORD.match(line, position)
    return (match[1], bool(match[2])) if match else ("", False)


def _is_cjk(character: str) -> bool:
    return "\u3000" <= character <= "\u9fff"
