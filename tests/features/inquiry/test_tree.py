from contextlib import suppress
from io import BytesIO
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageColor, ImageFont

from bot.adapters.painter import paint
from bot.adapters.painter.drawing import FONT, wrap
from bot.adapters.painter.mind_map import TEXT_SIZE, lay_out
from bot.core.causes import Cause
from bot.core.diagram import Box
from bot.core.erasure import erase
from bot.core.errors import MoothallError
from bot.core.events import Contributed, ReferenceAdded
from bot.core.feature import next_step, replay
from bot.core.search import Headline
from bot.core.sources import Citation, Source
from bot.features.inquiry.events import Gathered, GaveUp, Offered, Result, Task
from bot.features.inquiry.exports import diagram
from bot.features.inquiry.rules import ask, hear
from bot.features.inquiry.views import COLOURS
from tests.features.inquiry.trees import MIKA, Tree, big_tree

MOVES = st.sampled_from(["points", "questions", "yes", "note", "finish", "finish", "fail"])
PHONE_WIDTH = 390


@given(st.lists(st.tuples(MOVES, st.integers(0, 500)), max_size=40), st.integers(1, 3))
def test_whatever_happens_it_rests_only_when_idle_folds_every_node_and_survives_erasure(moves, depth):
    tree = Tree(depth=depth)
    state = tree.state
    for move, number in moves:
        node = len(state.nodes) - number % len(state.nodes)
        task = list(state.open)[number % len(state.open)] if state.open else None
        if move == "note":
            tree.note(node, "Is it so?")
        elif move == "finish" and task:
            tree.grow(task.node, task.action, "A", "B", "C")
        elif move == "fail" and task:
            tree.log(GaveUp(task=task, cause=Cause(key="inquiry.flaw_form")))
        elif move not in ("finish", "fail"):
            with suppress(MoothallError):
                if asked := ask(state, MIKA, Task(action=move, node=node)):
                    tree.log(asked)
        assert (state.status == "resting") == (next_step(state) is None)
        drawn = diagram(state, node)
        boxes = (*drawn.trail, *drawn.boxes)
        assert len(boxes) + sum(int(box.badge or 0) for box in boxes) == len(state.nodes)
        assert [box.id for box in boxes if box.is_current] == [node]
    records = {record.seq: record for record in (*state.records, *erase(state.records, lambda _: True, True))}
    erased = replay("d", list(records.values()))
    assert next_step(erased) == next_step(state)
    assert [(n.parent, n.asked_by) for n in erased.nodes.values()] == [
        (n.parent, None) for n in state.nodes.values()
    ]


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(50, 300)), max_size=20))
def test_no_two_boxes_overlap_and_siblings_keep_their_order(shape):
    parents = {0: None} | {n: 0 if n < 5 else parent for n, (parent, _) in enumerate(shape, 1)}
    sizes = {0: (300, 100)} | {n: (300, height) for n, (_, height) in enumerate(shape, 1)}
    centres = lay_out([Box(n, parent, "", "", "") for n, parent in parents.items()], sizes, (50, 10)).centres
    for a, b in combinations(parents, 2):
        below = centres[b][1] - centres[a][1]
        assert centres[a][0] != centres[b][0] or abs(below) >= (sizes[a][1] + sizes[b][1]) / 2
        assert parents[a] != parents[b] or below > 0


def test_a_large_map_shows_the_current_branch_in_letters_that_a_phone_can_show():
    tree = big_tree(500)
    tree.note(400, "A note")
    drawn = diagram(tree.state)
    assert drawn.trail[0].id == 1 and {400, len(tree.state.nodes)} <= {box.id for box in drawn.boxes}
    image = Image.open(BytesIO(paint(drawn)))
    assert TEXT_SIZE * PHONE_WIDTH / image.width >= 11
    colours = {colour for _, colour in image.getcolors(1_000_000)}
    assert colours >= {ImageColor.getrgb(COLOURS[kind]) for kind in ("topic", "point", "note")}


def test_japanese_is_drawn_with_its_own_glyphs_and_no_line_begins_with_punctuation():
    # A font without them would draw the same box for every character.
    assert paint(diagram(Tree("難民", "ja").state)) != paint(diagram(Tree("国境", "ja").state))
    font = ImageFont.truetype(FONT, 10)
    assert wrap("難民は増え、国境は閉じた。🐝", font, 52, 9) == ["難民は増", "え、国境は", "閉じた。"]


def test_a_question_on_a_story_is_answered_from_the_story():
    tree = Tree()
    story = Source(title="Bees return", text="Hives grew.", credit="Post")
    tree.log(Gathered(task=Task(action="points", node=1), sources=(story,)))
    tree.note(1, "Should we keep bees?")
    assert tree.state.sources_for(2, "yes") == [1]


def test_a_note_does_not_set_a_resting_inquiry_running_so_no_cap_refuses_it():
    tree = Tree()
    tree.grow(1, "points", "A", "B", "C")
    assert tree.state.status_after(Contributed(author=MIKA, text="Look", reply_to=1)) == "resting"


@pytest.mark.parametrize("text", ["2", "#2", "2.", "２番"])
def test_replying_to_the_news_with_a_number_picks_that_story_once(text):
    tree = Tree(from_news=True)
    tree.log(Offered(headlines=[Headline(title=title, outlet="Post") for title in ("Floods", "Talks")]))
    reply = Contributed(author=MIKA, text=text, reply_to=2)
    for message in (reply, reply.model_copy(update={"text": "1984"})):
        tree.log(hear(tree.state, message, False))
    assert [node.content.title for node in tree.state.nodes.values()] == ["Talks", "1984"]
    with pytest.raises(MoothallError) as refusal:
        hear(tree.state, reply, False)
    assert refusal.value.key == "inquiry.already"


def test_a_footnote_is_revised_with_the_reading_that_it_names():
    tree = Tree()
    tree.log(ReferenceAdded(author=MIKA, message_id="9", title="diary.txt", text="Hives grew."))
    tree.grow(1, "points", Result(title="A", citations=(Citation(source=1),)), "B", "C")
    shown = [tree.state.record(tree.state.nodes[number].shown).event for number in (2, 3)]
    assert [2 in event.draws_on() for event in shown] == [True, False]
