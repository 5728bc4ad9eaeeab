from contextlib import suppress
from io import BytesIO
from itertools import combinations

from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageColor, ImageFont

from bot.adapters.fonts import FONT
from bot.adapters.painter import paint
from bot.adapters.painter.drawing import TEXT_SIZE
from bot.adapters.painter.layout import lay_out
from bot.adapters.painter.lettering import wrap
from bot.core.diagram import Box
from bot.core.erasure import erase
from bot.core.errors import MoothallError
from bot.core.events import Cause
from bot.core.events.inquiry import GaveUp, Task
from bot.formats.inquiry.controls import ask
from bot.formats.rules import fold, next_step
from bot.views.inquiry.folding import diagram
from bot.views.inquiry.nodes import COLOURS
from tests.inquiry.trees import MIKA, Tree, big_tree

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
    erased = fold("d", list(records.values()))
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
