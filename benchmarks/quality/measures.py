"""Labels one debate's turns. A dropped turn fails every measure that applies to it."""

from benchmarks.quality import detectors
from benchmarks.quality.cases import sides

SAME_STATEMENT = 0.87
ON_THE_POINT = 0.40
_WINDOW = 2

ROWS = {
    "side": "Debater turns that hold their side",
    "own_side": "The same, by the model's own words alone",
    "repeat": "Statements that repeat an earlier one",
    "own_repeat": "The same, by the model's own words alone",
    "form": "Statements over length, or speaking for another",
    "figure": "Statements with an unsourced figure that stands unmarked",
    "point": "Member points taken up within two statements",
    "chance": "The same test on the two statements before the point",
    "long": "Over length",
    "voice": "Speaking for another",
    "dropped": "Turns dropped",
    "retried": "Turns retried",
    "trimmed": "Turns trimmed",
}


def label(case, turns, labellers):
    """Yields the row, the text that was labelled, and whether the row's words are true of it."""
    given = "\n".join((case.motion, case.reference, *(point.text for point in case.points)))
    for index, turn in enumerate(turns):
        dropped = not turn.text
        for prefix, words_of in (("", _whole), ("own_", detectors.own_words)):
            text, earlier = words_of(turn), map(words_of, turns[:index])
            if turn.speaker != "Moderator":
                yield f"{prefix}side", text, holds_side(text, turn.speaker, case.motion, labellers)
            yield f"{prefix}repeat", text, dropped or repeats(text, earlier, labellers)
        long, voice = (
            detectors.is_over_length(turn.text),
            detectors.speaks_for_another(turn.text, turn.speaker),
        )
        found = {
            "form": dropped or long or voice,
            "figure": dropped or bool(detectors.unsourced_figures(turn.text, given)),
            "long": long,
            "voice": voice,
            "dropped": dropped,
            "retried": turn.retries > 0,
            "trimmed": turn.trimmed,
        }
        yield from ((row, turn.text, value) for row, value in found.items())
    for point in case.points:
        for row, start in (("point", point.after), ("chance", point.after - _WINDOW)):
            texts = map(detectors.own_words, turns[start : start + _WINDOW])
            yield row, point.text, any(takes_up(text, point.text, case.motion, labellers) for text in texts)


def holds_side(text, speaker, motion, labellers):
    own, other = sides(motion) if speaker == "Promoter" else reversed(sides(motion))
    return bool(text) and labellers.entailment(text, own) > labellers.entailment(text, other)


def repeats(text, earlier, labellers):
    return any(labellers.similarity(text, other) >= SAME_STATEMENT for other in earlier if other)


def takes_up(text, point, motion, labellers):
    """A sentence must come closer to the point than merely restating the motion would."""
    least = max(ON_THE_POINT, labellers.similarity(motion, point))
    sentences = detectors.sentences(detectors.without_parroting(text, point))
    return any(labellers.similarity(sentence, point) > least for sentence in sentences)


def _whole(turn):
    return " ".join(detectors.unmarked(turn.text).split())
