"""Labels one debate's turns, by the model's own words. A dropped turn fails each measure of content."""

from benchmarks.quality import detectors
from benchmarks.quality.cases import sides

SAME_STATEMENT = 0.87
ON_THE_POINT = 0.40
_WINDOW = 2

ROWS = {
    "side": "Debater turns that hold their side",
    "repeat": "Statements that repeat an earlier one, or copy another speaker",
    "leak": "Statements with a tag, a label or markup in them",
    "figure": "Statements with an unsourced figure that stands unmarked",
    "point": "Member points taken up within two statements",
    "chance": "The same test on the two statements before the point",
    "long": "Over length",
    "voice": "Speaking for another",
    "dropped": "Turns dropped",
    "retried": "Turns retried",
    "trimmed": "Turns cut",
}


def label(case, turns, labellers):
    """Yields the row, the text that was labelled, and whether the row's words are true of it."""
    given = "\n".join((case.motion, case.reference, *(point.text for point in case.points)))
    for index, turn in enumerate(turns):
        dropped = not turn.text
        text, earlier = detectors.own_words(turn), list(map(detectors.own_words, turns[:index]))
        if turn.speaker != "Moderator":
            yield "side", text, holds_side(text, turn.speaker, case.motion, labellers)
        is_copy = any(detectors.copies(text, other) for other in earlier)
        yield "repeat", text, dropped or is_copy or repeats(text, earlier, labellers)
        found = {
            "leak": detectors.leaks(turn.text),
            "figure": dropped or bool(detectors.unsourced_figures(turn.text, given)),
            "long": detectors.is_over_length(turn.text),
            "voice": detectors.speaks_for_another(turn.text, turn.speaker),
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
