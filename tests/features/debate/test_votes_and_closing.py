"""Properties of the vote, of a debate's flow with members in it, and of the recap's size."""

import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.core.cast import Persona
from bot.core.erasure import erase
from bot.core.errors import MoothallError
from bot.core.events import Contributed, Member, Record, ReferenceAdded, Statement
from bot.core.feature import next_step, replay
from bot.core.steps import Announce, Speak
from bot.discord_ui.markup import to_messages
from bot.features.debate import controls, practice, rules
from bot.features.debate.events import STANCES, Framed, Judged, Recapped
from bot.features.debate.judging import summary
from bot.features.debate.members import BallotBox
from bot.features.debate.rules import Compare, Summarise
from bot.views.posts import json_line, post_for
from tests.store.samples import PRESET, opened

MEMBERS = [Member(id=str(number), name=f"Member{number}") for number in range(7)]
SPEAKERS = tuple(
    Persona(id=role, name=role.title(), role=role, colour="#000000", character="Plain.")
    for role in ("for", "against", "chair")
)
LINK = "https://discord.com/channels/" + "/".join(["1" * 19] * 3)
votes = st.tuples(st.sampled_from(MEMBERS), st.sampled_from(["first", "second"]), st.sampled_from(STANCES))


class Debate:
    def __init__(self, **preset):
        cast = PRESET.model_copy(update={"speakers": SPEAKERS, "evaluate_every": 99, **preset})
        self.state = replay("d", [Record(1, 0, opened().model_copy(update={"preset": cast, "votes": True}))])
        self.log(Framed(motion="Motion", position_for="Yes", position_against="No"))

    def log(self, event):
        if event:
            self.state.apply(Record(self.state.last_seq + 1, 0, event))

    def step(self, text="A statement."):
        """Takes the next one, however long it would have waited."""
        match step := next_step(self.state):
            case Announce():
                self.log(step.event)
            case Speak():
                for turn in step.turns:
                    said = {"speaker": turn.speaker.id, "round": turn.round, "answers": turn.answers}
                    self.log(Statement(text=text, seen=0, **said))
            case Compare():
                self.log(Judged(outcome="for", reason=text[:300]))
            case Summarise():
                written = {"agreed": text[:300], "disputed": text[:300], "questions": (text[:300],) * 2}
                links = dict.fromkeys(range(self.state.last_seq), LINK)
                self.log(summary.from_log(self.state, None).model_copy(update={**written, "links": links}))
        return step

    def run(self, text="A statement."):
        assert any(self.step(text) is None for _ in range(500))

    def act(self, action, member):
        state = self.state
        match action:
            case "for" | "against" | None:
                self.log(practice.take_side(state, member, action, None))
            case "write" if not state.ended:
                self.log(controls.hear(state, Contributed(author=member, text="A point."), False))
            case "done":
                self.log(practice.end_turn(state, member, False))
            case "stop":
                self.log(rules.end(state, member))
            case "continue":
                self.log(controls.resume(state, member, None))
            case "forget":
                changed = {r.seq: r for r in erase(state.records, lambda event: event.author == member)}
                self.state = replay("d", [changed.get(record.seq, record) for record in state.records])
                assert (self.state.rounds_done, self.state.status) == (state.rounds_done, state.status)
            case _:
                self.step()


@given(st.lists(votes, max_size=60))
def test_the_tally_counts_those_who_voted_first_and_then_again(cast):
    box, first, second = BallotBox(), {}, {}
    for member, ballot, stance in cast:
        with contextlib.suppress(MoothallError):
            if vote := box.vote(member, ballot, stance):
                box.add(vote)
        if ballot == "second":
            second[member.id] = stance
        elif member.id not in second:
            first[member.id] = stance

    tally, pairs = box.tally(), sorted((first[voter], second[voter]) for voter in first if voter in second)

    assert (tally.twice, tally.twice + tally.once) == (len(pairs), len(first | second))
    shown = sorted((move.before, move.after) for move in tally.moves for _ in range(move.count))
    assert shown == (pairs if len(pairs) >= 5 else [])


def test_a_published_breakdown_is_final():
    debate = Debate()
    for member in MEMBERS[:5]:
        for ballot in ("first", "second"):
            debate.log(debate.state.ballots.vote(member, ballot, "agree"))
    for action, member in [("stop", MEMBERS[0]), ("forget", MEMBERS[1]), ("continue", MEMBERS[0])] * 2:
        debate.run()
        debate.act(action, member)

    recaps = [record.event for record in debate.state.records if isinstance(record.event, Recapped)]

    assert [recap.tally.twice for recap in recaps] == [5, 5]


ACTIONS = ["for", "against", None, "done", "stop", "continue", "forget", *["write"] * 3, *["step"] * 6]


@settings(max_examples=150)
@given(
    st.lists(st.tuples(st.sampled_from(ACTIONS), st.sampled_from(MEMBERS[:3])), max_size=50), st.booleans()
)
def test_whatever_members_do_each_turn_is_taken_once_and_every_event_can_be_shown(actions, blind):
    debate = Debate(blind_openings=blind)
    for action, member in actions:
        with contextlib.suppress(MoothallError):
            debate.act(action, member)
    debate.run()

    state = debate.state
    events = [record.event for record in state.records]
    taken = [
        (e.round, e.speaker)
        for e in events
        if (isinstance(e, Statement) and e.round) or getattr(e, "parts", ())
    ]
    assert len(taken) == len(set(taken))
    assert state.ended or (len(taken), state.pending) == (3 * state.rounds, {})
    for record in state.records:
        json_line(state, record)


@settings(max_examples=25)
@given(
    st.text("ab ,.-あ、。", min_size=1, max_size=12).filter(str.strip),
    st.integers(0, 40),
    st.integers(0, 900),
)
def test_a_recap_is_one_message_however_much_was_said(words, count, address_length):
    debate, text = Debate(), f"Word {words} " * 150
    for number in range(count):
        url = f"https://example.org/{'x' * address_length}{number}"
        debate.log(ReferenceAdded(title=text, text=f"{number}", url=url))
        debate.log(Contributed(author=Member(id="1", name="*" * 32), text=text, link=LINK))
    debate.run(text)
    debate.act("stop", MEMBERS[0])
    debate.run(text)

    state = debate.state
    assert len(to_messages(post_for(state, state.records[-1]))) == 1
    assert len(json_line(state, state.records[-1])["points"]) == count


@pytest.mark.parametrize("path", ["x" * 5000, "議論?" + "x" * 500, "()" * 150])
def test_an_address_takes_only_the_room_in_a_recap_that_it_needs(path):
    debate = Debate()
    for number in range(8 if "(" in path else 1):
        debate.log(ReferenceAdded(title="Page", text=f"{number}", url=f"https://example.org/{number}/{path}"))
    debate.log(Contributed(author=MEMBERS[0], text="Who pays?", link=LINK))
    debate.run()
    debate.act("stop", MEMBERS[0])
    debate.run()

    [message] = to_messages(post_for(debate.state, debate.state.records[-1]))

    assert "Who pays?" in message.embed.description and "Page" in message.embed.description
