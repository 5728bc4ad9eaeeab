"""Chooses the sentences of a statement that carry its argument. The words are always the speaker's own."""

import re

from bot.core.echoes import GAP
from bot.core.language import Language
from bot.core.sentences import is_complete
from bot.evidence.marks import without_marks
from bot.evidence.spans import has_open_quotation, quotation_spans, unit_spans
from bot.features.debate.statement.repetition import substance

# Content words that the motion lacks. Japanese counts pairs of characters.
_ENOUGH = {"en": 4, "ja": 6}
_LEADING_MARKS = re.compile(r"(?:\[[✗?]\] ?)*")
_ADDRESS = re.compile(r"^(?!\w+ly,)(?:[A-Z]\w+, |\S{1,12}?さん、|\[…\](?:さん)?[,、] ?)")
_QUESTION = re.compile(r"(?:[?？]|か。)\W*$")
_ASIDE = re.compile(
    r"^(?:hello|hi|good (?:morning|afternoon|evening)|welcome|thanks(?! to)|thank you|sorry|by the way"
    r"|let me|I(?:'ll| will) (?:come|get|leave|return))\b"
    r"|\bI (?:can't|cannot|couldn't|could not|haven't|have not) (?:open|access|read|check|find|hear)"
    r"|こんにちは|こんばんは|ありがとうござ|すみません|よろしくお願い|(?:リンク|URL|ファイル|PDF).{0,12}開[けきか]"
    r"|\blink\b.{0,20}\b(?:open|work|broken)|://|[:：…]$|^[(（].*[)）]\W*$",
    re.IGNORECASE,
)
# Unless it turns, such a sentence gives somebody else's view, and would put it in the speaker's mouth.
_CONCESSION = re.compile(
    r"^(?:admittedly|granted|of course|it(?: is|'s) true|I (?:agree|accept|concede|grant|understand))"
    r"|^(?!It |Th)(?:my )?\w+(?: (?:say|claim|argue|worry|worrie)s?|(?: are|'re| is) right)\b(?! \"\")"
    r"|^(?:確かに|たしかに|もちろん)|(?:おっしゃ|ご指摘|[はを]認めます|その通りです|と(?:言い|主張し)ます)",
    re.IGNORECASE,
)
_TURN = re.compile(r"\b(?:but|yet|however)\b|が、|しかし|けれど", re.IGNORECASE)
_REASON = re.compile(
    r"\b(?:because|so|therefore|means|should|must)\b|から(?:です|だ|、)|ので、|ため、|べき", re.I
)
_LEANS_BACK = re.compile(
    r"(?:That|This|These|Those|It|They|He|She|Such|And|Then)\b|[そこ](?:れ|の|こ|う)|また、"
)


def main_argument(text: str, motion: str, language: Language, limit: int) -> str:
    """The best sentence, and those after it that fit `limit`. One sentence may exceed it; none gives ""."""
    sentences, subject = sentences_of(text), substance(motion)
    arguing = [index for index, sentence in enumerate(sentences) if argues(sentence, motion, language)]
    if not arguing:
        return ""

    def merit(index: int) -> tuple[int, ...]:
        sentence = sentences[index]
        own = _own_words(sentence)
        weight = bool(substance(own) & subject) + bool(_REASON.search(own))
        is_own = 2 * len(own) > len(sentence)
        is_sound = "✗]" not in sentence and is_complete(without_marks(sentence))
        return is_sound, stands_alone(sentence), is_own, len(sentence) <= limit, weight

    first = max(arguing, key=merit)
    space = "" if language == "ja" else " "
    end = first + 1
    while end in arguing and len(space.join(sentences[first : end + 1])) <= limit:
        end += 1
    return space.join(sentences[first:end])


def sentences_of(text: str) -> list[str]:
    """The text's sentences, each on one line, with its quotations whole and any mark after its full stop."""
    sentences: list[str] = []
    for start, end in unit_spans(text):
        sentence = " ".join(text[start:end].split())
        if sentences and (marks := _LEADING_MARKS.match(sentence)) and marks[0]:
            sentences[-1] += f" {marks[0].strip()}"
            sentence = sentence[marks.end() :]
        sentences += [sentence] if sentence else []
    return sentences


def argues(sentence: str, motion: str, language: Language) -> bool:
    """Whether a sentence argues, unlike a question, aside, concession, restated motion or part-erased one."""
    own = _own_words(sentence)
    return (
        len(substance(_ADDRESS.sub("", without_marks(sentence))) - substance(motion)) >= _ENOUGH[language]
        and not (_QUESTION.search(own) or is_aside(sentence) or GAP in own or has_open_quotation(sentence))
        and (not _CONCESSION.search(own) or bool(_TURN.search(own)))
    )


def is_aside(sentence: str) -> bool:
    # "Hello, everyone" looks like an address too.
    return bool(_ASIDE.match(sentence) or _ASIDE.search(_own_words(sentence)))


def stands_alone(sentence: str) -> bool:
    return not _LEANS_BACK.match(sentence)


def _own_words(sentence: str) -> str:
    """The sentence without marks, quoted words or the name of whoever is addressed."""
    sentence = without_marks(sentence)
    for start, end in reversed(quotation_spans(sentence)):
        sentence = f'{sentence[:start]}""{sentence[end:]}'
    return _ADDRESS.sub("", sentence.replace("’", "'"))
