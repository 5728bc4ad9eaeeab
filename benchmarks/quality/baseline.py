"""The plain-prompt arm: a role, "cite concrete data", a length request and no checks."""

from benchmarks.quality.cases import MAX_WORDS, ROUNDS, SPEAKERS, sides
from benchmarks.quality.transcripts import Turn
from bot.core.errors import Fault, ModelError
from bot.core.model import ModelRequest

# About 115 words, so that a reply has room to run over the length.
_MAX_TOKENS = 140


async def debate(caller, account, case):
    claim, denial = sides(case.motion)
    roles = {
        "Promoter": f"You argue for the motion: {claim}",
        "Cautious": f"You argue against the motion: {denial}",
        "Moderator": "You are neutral. Sum up the disagreement and ask the debaters a question.",
    }
    system = f"This is a debate between Promoter and Cautious, chaired by Moderator. Motion: {case.motion}."
    if case.reference:
        system += f"\n\nReference: {case.reference}"
    turns, lines = [], []
    for index, speaker in enumerate(SPEAKERS * ROUNDS):
        points = [point for point in case.points if point.after == index]
        lines += (f"{point.member} (audience): {point.text}" for point in points)
        # The role comes last, so that the model need not read the debate again for each speaker.
        ask = (
            f"You are {speaker}. {roles[speaker]}",
            *(f"Respond to {point.member}'s comment." for point in points),
            f"Cite concrete data. Write two or three sentences, under {MAX_WORDS} words.",
        )
        request = ModelRequest(system, "\n\n".join((*lines, " ".join(ask))), _MAX_TOKENS)
        turn = Turn(speaker, index // len(SPEAKERS) + 1)
        try:
            turn.text = (await caller.call(account, "statement", request)).text
            lines.append(f"{speaker}: {turn.text}")
        except ModelError as error:
            if error.fault is not Fault.EMPTY:
                raise
        turns.append(turn)
    return turns
