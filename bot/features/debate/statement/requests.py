"""A turn's prompt. What all speakers share comes first, so that a server can cache it."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate
from random import Random

from bot.core.events import Contributed, Statement
from bot.core.language import estimate_tokens, shorten
from bot.core.model import Guide, ModelInfo, ModelRequest
from bot.core.prompts import phrase, prompt_file, quoted
from bot.core.replies import object_schema
from bot.core.steps import Turn
from bot.evidence.library import Excerpt, Library
from bot.evidence.marks import without_marks
from bot.features.debate.brief import (
    Brief,
    chair_comments,
    comments_answered,
    groups_of,
    length_limit,
    member_name,
    overheard,
    points_of,
    rebuts_members,
    speaker_name,
    statement_to_answer,
    statements_replied_to,
    visible_statements,
)
from bot.features.debate.events import SIDES
from bot.features.debate.members import MemberStatement
from bot.features.debate.points import POINTS_PER_STATEMENT
from bot.features.debate.readings import Reading, attribute, passage_blocks, sections, system_prompt
from bot.features.debate.state import DebateState
from bot.features.debate.statement.argument import main_argument, sentences_of
from bot.features.debate.statement.checks import LENGTH_MARGIN, Flaw

OWN_MEMORY = 3
REASONED_STATEMENT = object_schema({"reasons": {"type": "string"}, "statement": {"type": "string"}})
_TEMPLATE_TOKENS = 80
_OLDER_POINT_LENGTH = 600
_ANSWERED_POINT_LENGTH = 300
_SHOWN_REPLY_LENGTH = 1500
_LEAN_SENTENCES = 3
_SECOND_PERSON = re.compile(r"\byour?\b|あなた", re.IGNORECASE)
_GIST_LENGTH = {"en": 240, "ja": 100}


class TurnPrompt:
    """Builds a turn's requests. A lean model gets fewer words, and only the statements it must answer."""

    def __init__(
        self,
        state: DebateState,
        turn: Turn,
        model: ModelInfo,
        library: Library,
        reading: Reading,
        memory: str = "",
    ) -> None:
        self._state, self._turn, self._library, self._reading = state, turn, library, reading
        # Its lines are the latest first, and a small window has room for few.
        self._memory = "\n".join(_first_that_fit(memory.splitlines(), model.context_tokens // 8))
        self._is_lean, self._window = model.lean, model.context_tokens

    def brief(self, excerpts: Sequence[Excerpt], retry: str) -> Brief:
        """The turn's requests. A lean model does one thing at a time, so rebuttals and chairing take two."""
        state, turn, say = self._state, self._turn, self._say
        if not (self._is_lean and turn.round) or turn.reveals or state.orders:
            return (self.request(excerpts, retry),)
        if turn.speaker.role == "chair":
            first = self._request(excerpts, self._task(excerpts)[:1], retry, 2 if turn.answers else 1)
            question = [self._side(), say("then_invite" if turn.invites else "then_chair")]
            return first, self._request(excerpts, question, "", 1)
        latest = statement_to_answer(state, turn)
        if turn.answers or turn.speaker.role not in SIDES or not latest:
            return (self.request(excerpts, retry),)
        # Shown its opponent's words first, it often takes up its opponent's side.
        claim = [self._side(), say("claim", angle=self._angle(bool(retry))), *self._citing(excerpts)]
        focus = state.preset.focus_of(turn.round)
        # Told to find a weak assumption, it attacks any that it sees, its own side's included.
        instruction = [focus.instruction] * (focus.id != "rebut")

        def defence(own: str) -> ModelRequest:
            task = say("defend", own=quoted(own), objection=self._gist(latest))
            return self._request((), [task, *instruction], retry, 2, hears=False)

        return self._request(excerpts, claim, "", 1, hears=False), defence

    def _angle(self, is_retry: bool) -> str:
        """What the speaker's next reason is to be about, so that it does not give the first one again."""
        state = self._state
        assert state.framed
        angles = prompt_file(state.language)["lean"]["academic_angles" if state.framed.academic else "angles"]
        order: list[str] = Random(state.id).sample(angles, len(angles))
        place = 2 * self._turn.round + (self._turn.speaker.role == "for") + is_retry * len(angles) // 2
        return order[place % len(angles)]

    def request(
        self, excerpts: Sequence[Excerpt] = (), retry: str = "", grounded: bool = False
    ) -> ModelRequest:
        task = [*self._task(excerpts), *[self._say("use_search")] * grounded]
        sentences = max(_LEAN_SENTENCES, len(groups_of(self._state, self._turn)))
        return replace(self._request(excerpts, task, retry, sentences), grounded=grounded)

    def _request(
        self, excerpts: Sequence[Excerpt], task: Sequence[str], retry: str, sentences: int, hears: bool = True
    ) -> ModelRequest:
        """Builds a request. Whatever the window, the motion, the side and the newest point stay whole."""
        state, turn, say = self._state, self._turn, self._say
        points = chair_comments(state, turn) + points_of(state, turn)
        point_lines = [self._point(p, None if p is points[-1] else _OLDER_POINT_LENGTH) for p in points]
        # A lean model would answer whatever it is shown.
        chat = () if self._is_lean else overheard(state, turn).values()
        has_sources = bool(self._reading.text or excerpts)
        opening = sections(self._reading.text, self._memory, self._setting(has_sources))
        closing = sections(
            self._listed("overheard", [self._point(p, _ANSWERED_POINT_LENGTH) for p in chat]),
            self._listed("points", point_lines),
            "\n".join(task),
            retry,
        )
        # A word is about a token and a half, and a Japanese character about one.
        max_tokens = length_limit(state, turn) * LENGTH_MARGIN * (2 if turn.reveals else 1) * 3 // 2 + 60
        max_tokens = min(max_tokens, self._window // 3)
        system = system_prompt(state)
        part = say(
            "part_voice" if turn.speaker.role == "voice" else "part",
            name=turn.speaker.name,
            character=turn.speaker.character.strip(),
        )
        room = (
            self._window - max_tokens - _TEMPLATE_TOKENS - estimate_tokens(system + opening + part + closing)
        )
        shown, history = self._fit(excerpts, room)
        passages = self._listed("passages", passage_blocks(self._library, shown, state.language))
        heard = self._listed("history", history) if hears else ""
        # The debate so far is shared too, but a lean model must have what it answers just before its task.
        middle = (part, passages, heard) if self._is_lean else (heard, passages, part)
        is_guided = self._is_lean and not turn.reveals
        guide = Guide(sentences=sentences, free=True, task_start=len(sections(opening, part)))
        return ModelRequest(
            system,
            sections(opening, *middle, closing),
            max_tokens,
            turn.speaker.temperature,
            schema=REASONED_STATEMENT if turn.reveals else None,
            guide=guide if is_guided else None,
        )

    def retry(self, reply: str, flaws: Sequence[Flaw]) -> str:
        """The text for a second try: what the model wrote, and exactly what is wrong with it."""
        language = self._state.language
        shown = [phrase(language, "retry.reply", reply=quoted(shorten(reply, _SHOWN_REPLY_LENGTH)))]
        faults = (phrase(language, f"retry.{flaw.kind}", words=quoted(flaw.words)) for flaw in flaws)
        return "\n".join((*shown * bool(reply.strip()), *faults, phrase(language, "retry.again")))

    def _say(self, key: str, **values: object) -> str:
        is_reworded = self._is_lean and key in prompt_file(self._state.language)["lean"]
        return phrase(self._state.language, f"{'lean' if is_reworded else 'speak'}.{key}", **values)

    def _listed(self, key: str, lines: Sequence[str]) -> str:
        return "\n".join((self._say(key), *lines)).strip() if lines else ""

    def _setting(self, has_sources: bool) -> str:
        state, preset, say = self._state, self._state.preset, self._say
        assert state.framed
        rules = [*preset.rules, say("evidence" if has_sources else "no_sources")]
        rules += [say("academic")] * state.framed.academic
        rules += [say(f"level_{state.opened.level}")] if state.opened.level != "general" else []
        return say(
            "setting",
            speakers=", ".join(speaker.name for speaker in preset.speakers if speaker in state.agents),
            motion=quoted(state.framed.motion),
            rules="\n".join(f"- {rule}" for rule in rules),
            # Models overshoot.
            target=preset.max_length * 2 // 3,
            limit=preset.max_length,
        )

    def _side(self) -> str:
        return self._say(f"side_{self._turn.speaker.role}", **self._positions())

    def _positions(self) -> dict[str, str]:
        framed = self._state.framed
        assert framed
        both = [quoted(framed.position_for), quoted(framed.position_against)]
        position, opposite = reversed(both) if self._turn.speaker.role == "against" else both
        return {"motion": quoted(framed.motion), "position": position, "opposite": opposite}

    @property
    def _has_own_order(self) -> bool:
        name = self._turn.speaker.name.casefold()
        return any(name in order.casefold() for order in self._state.orders)

    def _task(self, excerpts: Sequence[Excerpt]) -> list[str]:
        state, turn, say = self._state, self._turn, self._say
        names = ", ".join(dict.fromkeys(quoted(member_name(point)) for point in points_of(state, turn)))
        lines = (
            [say("answer" if turn.round else "answer_only", names=names)] if names or not turn.round else []
        )
        if len(turn.answers) > POINTS_PER_STATEMENT:
            lines = [say("answer_many", limit=length_limit(state, turn))]
        lines += [say("chair_comment")] * bool(not names and chair_comments(state, turn))
        lines += [say("rebut")] if rebuts_members(state, turn) else self._replied_to()
        # An order that names this speaker replaces its routine. One for everybody only outranks it.
        has_routine = bool(turn.round) and not self._has_own_order
        lines += self._routine(answers=bool(names)) if has_routine else ()
        # A lean model follows whichever position it has read last.
        is_last = self._is_lean and (turn.answers or statement_to_answer(state, turn))
        lines.insert(len(lines) if is_last else 0, self._side())
        lines.append(say("length"))
        lines += self._citing(excerpts) if has_routine else ()
        lines += [say("reasons")] * turn.reveals
        if state.orders:
            lines += (say("orders"), *(f"- {quoted(order)}" for order in state.orders))
        return list(filter(None, lines))

    def _citing(self, excerpts: Sequence[Excerpt]) -> list[str]:
        # Models copy the example, number and all.
        numbers = [*self._library.readings, *(excerpt.source for excerpt in excerpts)]
        key = "bring_in" if self._turn.speaker.role == "chair" else "cite"
        return [self._say(key, number=number) for number in numbers[:1]]

    def _routine(self, answers: bool) -> list[str]:
        state, turn, say = self._state, self._turn, self._say
        focus, evaluation = state.preset.focus_of(turn.round), state.last_evaluation
        lines = []
        if not (self._is_lean and (answers or turn.speaker.role == "chair")):
            lines.append(say("round", round=turn.round, title=focus.title, instruction=focus.instruction))
        if evaluation and evaluation.problem and evaluation.verdict == "needs_improvement":
            lines.append(say("problem", problem=quoted(evaluation.problem)))
        if turn.speaker.role == "chair":
            return [*lines, say("invite" if turn.invites else "chair")]
        if (latest := statement_to_answer(state, turn)) is None:
            return [say("opening"), *lines]
        if not answers:
            lines.append(say(f"respond_{turn.speaker.role}", name=quoted(speaker_name(state, latest))))
            # The chair ends a round on a question, which is for the debaters unless it invites the members.
            lines += (
                say("open_question", name=speaker.name)
                for statement in state.statements
                if statement.round and statement.round == turn.round - 1 and not statement.invites
                if (speaker := state.preset.persona(statement.speaker)).role == "chair"
            )
        return lines

    def _replied_to(self) -> list[str]:
        """Prompt lines on what a member replied to, so that a bare "Why?" can be understood."""
        state, turn, say = self._state, self._turn, self._say
        judge, evaluation = state.preset.judge, state.last_evaluation
        addressees = {point.addressee for point in points_of(state, turn)}
        lines = [say("reply_to", statement=self._statement(s)) for s in statements_replied_to(state, turn)]
        if not lines and turn.speaker.id in addressees:
            lines.append(say("addressed"))
        if judge and judge.id in addressees:
            scores = ", ".join(f"{name} {n}/5" for name, n in evaluation.scores.items()) if evaluation else ""
            card = quoted(f"{scores}. {evaluation.problem}") if evaluation and scores else say("no_scores")
            lines.append(say("for_judge", name=judge.name, card=card))
        return lines

    def _fit(self, excerpts: Sequence[Excerpt], room: int) -> tuple[list[Excerpt], list[str]]:
        """Fills the room by need: the latest two statements, the speaker's own, passages, the rest."""
        statements = visible_statements(self._state, self._turn)
        first, then = self._needed_by_lean(statements) if self._is_lean else self._remembered(statements)
        history: dict[int, str] = {}

        def fits(line: str) -> bool:
            nonlocal room
            cost = estimate_tokens(line)
            if cost > room:
                return False
            room -= cost
            return True

        def remember(indexes: Sequence[int]) -> None:
            for index in indexes:
                if index not in history and fits(line := self._exchange(statements[index])):
                    history[index] = line

        remember(first)
        shown = [e for e in excerpts if fits(passage_blocks(self._library, [e], self._state.language)[0])]
        remember(then)
        return shown, [history[index] for index in sorted(history)]

    def _remembered(self, statements: Sequence[Statement]) -> tuple[Sequence[int], Sequence[int]]:
        newest_first = range(len(statements) - 1, -1, -1)
        recent = newest_first[: self._state.opened.history_depth]
        own = [index for index in newest_first if statements[index].speaker == self._turn.speaker.id]
        return [*recent[:2], *own[:OWN_MEMORY]], recent

    def _needed_by_lean(self, statements: Sequence[Statement]) -> tuple[Sequence[int], Sequence[int]]:
        """The few statements that a lean model sees. Shown more, it copies, and each word costs CPU time."""
        state, speaker = self._state, self._turn.speaker
        latest = {statement.speaker: index for index, statement in enumerate(statements)}
        if points := points_of(state, self._turn):
            is_asked = any(point.addressee == speaker.id and not point.reply_to for point in points)
            return [latest[speaker.id]] if is_asked and speaker.id in latest else [], ()
        others = (
            i for who, i in latest.items() if who != speaker.id and state.preset.persona(who).role != "chair"
        )
        return sorted(others, reverse=True)[: 1 if speaker.role in ("for", "against") else 2], ()

    def _exchange(self, statement: Statement) -> str:
        """A statement as prompt text, after the members' points that it answered."""
        points = () if self._is_lean else comments_answered(self._state, statement)[:POINTS_PER_STATEMENT]
        return "\n".join(
            (*(self._point(p, _ANSWERED_POINT_LENGTH) for p in points), self._statement(statement))
        )

    def _statement(self, statement: Statement) -> str:
        if not self._is_lean:
            return statement_line(self._state, statement)
        # It takes names such as Cautious for adjectives, and then mixes up who said what.
        role, own_role = self._state.preset.persona(statement.speaker).role, self._turn.speaker.role
        name = quoted(speaker_name(self._state, statement))
        if role in SIDES and role != own_role:
            name = self._say("opponent" if own_role in SIDES else f"role_{role}")
        return self._say("said", name=name, text=self._gist(statement))

    def _gist(self, statement: Statement) -> str:
        state = self._state
        assert state.framed
        # What it says to "you" restates the other side, and a lean model takes that for the speaker's view.
        own = " ".join(each for each in sentences_of(statement.text) if not _SECOND_PERSON.search(each))
        arguments = (
            main_argument(text, state.framed.motion, state.language, _GIST_LENGTH[state.language])
            for text in (own, statement.text)
        )
        gist = next(filter(None, arguments), "")
        return quoted(without_marks(gist or statement.text))

    def _point(self, point: Contributed, length: int | None) -> str:
        text = quoted(shorten(point.text, length) if length else point.text)
        if self._is_lean:
            return self._say("said", name=quoted(member_name(point)), text=text)
        role = ' role="chair"' if point.from_chair else ""
        return f'<member by="{attribute(member_name(point))}"{role}>{text}</member>'


def statement_line(state: DebateState, statement: Statement) -> str:
    name = speaker_name(state, statement)
    if isinstance(statement, MemberStatement):
        side = state.preset.persona(statement.speaker).role
        return f'<member by="{attribute(name)}" side="{side}">{quoted(statement.text)}</member>'
    unchecked = ' checked="no"' if statement.grounded_by else ""
    return f'<statement by="{attribute(name)}"{unchecked}>{quoted(statement.text)}</statement>'


def _first_that_fit(lines: Sequence[str], tokens: int) -> Sequence[str]:
    """The heading and as many of the lines after it as fit; nothing if none does."""
    count = sum(total <= tokens for total in accumulate(map(estimate_tokens, lines)))
    return lines[:count] if count > 1 else ()
