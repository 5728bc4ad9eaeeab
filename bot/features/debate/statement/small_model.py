"""A turn's prompts for a small model: its side restated, one thing to answer, a new angle, a prefill.

It cannot copy a source faithfully, so it only chooses a sentence, which code then quotes.
"""

from collections.abc import Sequence
from random import Random

from bot.core.events import Contributed
from bot.core.language import shorten
from bot.core.model import Guide, ModelRequest
from bot.core.prompts import phrase, prompt_file, quoted
from bot.core.sentences import is_complete, split_sentences
from bot.core.steps import Turn
from bot.evidence.library import Excerpt
from bot.evidence.marks import without_marks
from bot.evidence.quotes import is_quotable
from bot.evidence.terms import terms
from bot.features.debate.brief import (
    Brief,
    chair_comments,
    member_name,
    speaker_name,
    statement_to_answer,
)
from bot.features.debate.framing import as_clause
from bot.features.debate.points import alike
from bot.features.debate.state import DebateState

_OLDER_POINT_LENGTH = 300
_NAME_LENGTH = 32
_CHARACTER_LENGTH = 400
_QUOTABLE_WORDS = range(8, 36)
_CANDIDATES = 4
_LEAST_SHARED_TERMS = 2
# Half the pool of angles, so that a second try is about something else.
_RETRY_STRIDE = 5


class Script:
    """Builds a small model's requests for one turn."""

    def __init__(self, state: DebateState, turn: Turn, retry: bool = False) -> None:
        assert state.framed
        self._state, self._turn, self._role = state, turn, turn.speaker.role
        claims = {"for": state.framed.position_for, "against": state.framed.position_against}
        self._values = {
            "name": turn.speaker.name,
            "character": shorten(turn.speaker.character, _CHARACTER_LENGTH),
            "topic": quoted(state.framed.motion),
            "claim": as_clause(claims.get(self._role, ""), state.topic),
        }
        comments = (seq for seq in turn.answers if seq not in state.member_statements)
        self._points = [state.contributions[group[0]] for group in alike(state, comments)]
        self._member_statements = [
            state.contributions[seq] for seq in turn.answers if seq in state.member_statements
        ]
        spoken = sum(1 for statement in state.statements if statement.speaker == turn.speaker.id)
        self._position = spoken + _RETRY_STRIDE * retry

    def quotable(self, excerpts: Sequence[Excerpt]) -> dict[str, Excerpt]:
        """Sentences that it may quote. A turn that proposes, or answers several members, has no room."""
        points = self._points
        if len(points) > 1 or (not points and self._role != "chair" and self._stage() == "propose"):
            return {}
        found = {
            sentence: excerpt
            for excerpt in excerpts
            for index, sentence in enumerate(map(quoted, split_sentences(excerpt.text)))
            if _reads_alone(sentence) and self._is_own_share(excerpt.offset + index)
        }
        if points:
            asked = set(terms(points[0].text)) - set(terms(self._values["topic"]))
            shared = {sentence: len(asked.intersection(terms(sentence))) for sentence in found}
            best = max(shared, key=shared.__getitem__, default="")
            return {best: found[best]} if shared.get(best, 0) >= _LEAST_SHARED_TERMS else {}
        return dict(list(found.items())[:_CANDIDATES])

    def _is_own_share(self, place: int) -> bool:
        """Whether this speaker may quote a sentence. Blind openings cannot confer, so each gets a share."""
        if not self._turn.blind:
            return True
        openers = [speaker.id for speaker in self._state.preset.speakers if speaker.role != "chair"]
        return openers[place % len(openers)] == self._turn.speaker.id

    def choice_request(self, sentences: Sequence[str]) -> ModelRequest:
        role = prompt_file("small")[self._role]
        listed = "\n".join(f"- {sentence}" for sentence in sentences)
        return ModelRequest(
            role["system"].format(**self._values),
            f"{listed}\n\n{role['choose'].format(**self._values)}",
            max_tokens=120,
            temperature=0,
            guide=Guide(choices=tuple(sentences)),
        )

    def brief(self, quotation: tuple[str, Excerpt] | None) -> Brief:
        points = self._points
        cited = (
            [phrase("small", "turn.quotation", text=quotation[0], source=quotation[1].source)]
            if quotation
            else []
        )
        source = phrase("small", "turn.source", text=quotation[0]) if quotation else ""
        parts: list[ModelRequest | str] = [
            self._answer(point, point is points[-1], source) for point in points
        ]
        if self._role == "chair":
            # All three together would run over the length, and the question would be cut.
            opening = [] if points or cited else [self._request("agreed", self._debaters())]
            parts += [*opening, *cited, self._request("invite" if self._turn.invites else "question")]
        elif self._member_statements:
            heard = "\n".join(
                self._heard(member_statement, member_statement is self._member_statements[-1])
                for member_statement in self._member_statements
            )
            parts += [self._request("rebut", heard, 1 if points or cited else 2), *cited]
        elif not points:
            parts += [self._argue(1 if cited else 2), *cited]
        elif len(points) == 1 and self._role != "voice":
            parts += [self._request("further", self._heard(points[0], whole=True)), *cited]
        else:
            parts += cited
        return tuple(parts)

    def reasons_request(self, statement: str) -> ModelRequest:
        return self._request("reasons", phrase("small", "turn.own", text=quoted(without_marks(statement))))

    def _stage(self) -> str:
        if statement_to_answer(self._state, self._turn) is None:
            return "opening"
        stage = self._state.preset.focus_of(self._turn.round).id
        return stage if stage in prompt_file("small")[self._role] else "survey"

    def _argue(self, sentences: int) -> ModelRequest:
        stage, latest = self._stage(), statement_to_answer(self._state, self._turn)
        heard = [self._heard(comment, whole=True) for comment in chair_comments(self._state, self._turn)[-1:]]
        if not heard and latest and prompt_file("small")[self._role][stage].get("hears"):
            name = quoted(speaker_name(self._state, latest))
            heard = [phrase("small", "turn.debater", name=name, text=_gist(latest.text))]
        return self._request(stage, "".join(heard), sentences)

    def _answer(self, point: Contributed, whole: bool, source: str) -> ModelRequest:
        sentences = 2 if self._role == "voice" and len(self._turn.answers) == 1 else 1
        return self._request("answer", source + self._heard(point, whole), sentences, member=_member(point))

    def _heard(self, point: Contributed, whole: bool) -> str:
        text = quoted(point.text if whole else shorten(point.text, _OLDER_POINT_LENGTH))
        return phrase("small", "turn.member", member=_member(point), text=text)

    def _debaters(self) -> str:
        state = self._state
        latest = {statement.speaker: statement for statement in state.statements[-6:]}
        return "\n".join(
            phrase("small", "turn.debater", name=quoted(speaker_name(state, said)), text=_gist(said.text))
            for speaker in state.preset.speakers
            if speaker.role != "chair" and (said := latest.get(speaker.id))
        )

    def _request(self, stage: str, heard: str = "", sentences: int = 1, member: str = "") -> ModelRequest:
        role = prompt_file("small")[self._role]
        values = self._values | {"angle": self._pick(role["angles"]), "member": member}
        orders = (phrase("small", "turn.order", text=quoted(order)) for order in self._state.orders)
        return ModelRequest(
            " ".join((role["system"].format(**values), *orders)),
            f"{heard}\n\n{role[stage]['ask'].format(**values)}".strip(),
            max_tokens=50 * sentences + 20,
            temperature=self._turn.speaker.temperature,
            guide=Guide(
                self._pick(role[stage]["leads"]).format(**values),
                sentences,
                question=role[stage].get("question", False),
            ),
        )

    def _pick(self, pool: list[str]) -> str:
        """The pool's next entry, in an order of the speaker's own, without a repeat until it is used up."""
        order = Random(f"{self._state.id}{self._turn.speaker.id}").sample(pool, len(pool))
        return order[self._position % len(pool)]


def _reads_alone(sentence: str) -> bool:
    is_plain = sentence[:1].isupper() and not set(sentence) & set('"“”[]‹›*_`/')
    return (
        is_plain
        and len(sentence.split()) in _QUOTABLE_WORDS
        and is_complete(sentence)
        and is_quotable(sentence)
    )


def _gist(statement: str) -> str:
    """A statement's first sentence, which holds its point. On a CPU every word of a prompt is waited for."""
    return quoted("".join(split_sentences(without_marks(statement))[:1]))


def _member(point: Contributed) -> str:
    return shorten(quoted(member_name(point)), _NAME_LENGTH)
