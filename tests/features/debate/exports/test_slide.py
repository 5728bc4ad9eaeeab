"""Claims with their answers, and the slide that shows them."""

from dataclasses import replace
from io import BytesIO

import pytest
from bs4 import BeautifulSoup
from PIL import Image, ImageFont

from bot.adapters.painter import paint
from bot.adapters.painter.drawing import FONT, wrap
from bot.core.sources import GroundedBy
from bot.features.debate.events import FloorClosed, FloorGiven, SideTaken
from bot.features.debate.exports.argument_map import argument_maps
from bot.features.debate.exports.outline import outline_of
from bot.features.debate.exports.picture import slide_of
from tests.features.debate.exports.debates import english, japanese
from tests.features.debate.exports.logs import POINT, REN, Log
from tests.standins.table import open_table


def shape(log, length=14):
    outline = outline_of(argument_maps(log.state)[-1], log.state.language)
    return {
        group: [[item.text[:length].strip() for item in claim.walk()] for claim in claims]
        for group, claims in outline.items()
    }


def drawn(state):
    """The boxes that fitted and the footer, once the picture is known to be a slide with clear edges."""
    slide, fitted = slide_of(state), []
    png = paint(replace(slide, footer=lambda shown: fitted.extend(shown) or slide.footer(shown)))
    image = Image.open(BytesIO(png))
    assert image.size == (1920, 1080)
    for strip in ((0, 1002, 1920, 1014), (0, 1072, 1920, 1080), (1870, 0, 1920, 1080)):
        assert image.crop(strip).convert("L").getextrema() == (255, 255)
    return sorted(fitted, key=lambda box: box.id), slide.footer(fitted)


def test_each_claim_has_what_answered_it_and_asides_are_nowhere():
    assert shape(english()) == {
        "for": [
            ["A street witho", "But the survey", "Did the survey", "Ren, the surve"],
            ["The cost we ne", "As for the sch"],
            ["The council sh", "A six-month tr"],
        ],
        "against": [
            ["Closing it shu", "My gran can't", "Disabled resid"],
            ["A town with on", "On the bridge,"],
            ["We should wide"],
        ],
    }
    assert shape(japanese(), 5) == {
        "for": [
            ["小学生の宿", "うちは共働", "資料が示す"],
            ["教員は宿題", "点検は、教"],
            ["まず一つの", "一学期の成"],
        ],
        "against": [["宿題をなく", "しかし親が"], ["九九や漢字", "九九や漢字"], ["学校は宿題"]],
        "point": [["学童保育で", "Renさん"]],
    }


@pytest.mark.parametrize("debate", [english, japanese])
def test_three_rounds_show_every_side_s_claim_in_whole_sentences_as_the_page_does(debate):
    log = debate()
    boxes, _ = drawn(log.state)
    spoken = " ".join(each.text for each in (*log.state.statements, *log.state.points.values()))
    page = BeautifulSoup(log.export("html"), "lxml")
    claims = [p.text for p in page.select(":is(.for, .against) > ul > li > div > p")]
    assert [box.text for box in boxes if box.parent is None] == claims and len(claims) == 6
    assert all(box.text in spoken and box.text[-1] in ".?。" for box in boxes)


@pytest.mark.parametrize(("language", "sides"), [("en", True), ("ja", True), ("en", False)])
def test_thirty_rounds_fit_and_say_how_much_is_left_out(language, sides):
    log = Log("Cars " * 99, language, sides)
    log.frame("Close it. " * 50, "Yes. " * 50, "No. " * 50)
    words = "Buses crawl past busy shops " if language == "en" else "路線バスは商店街の渋滞で遅れ、"
    for turn in range(60):
        text = "\n".join(f"{words * (2 + turn % 9)}{turn}{part}." for part in "ab")
        log.speak(("pro", "con")[turn % 2], turn // 2 + 1, text)
    boxes, footer = drawn(log.state)
    total = sum(len(claim) for claims in shape(log).values() for claim in claims)
    assert 4 <= len(boxes) <= 16 and str(total - len(boxes)) in footer and str(total) in footer
    answered = {box.parent for column in slide_of(log.state).columns for box in column.boxes}
    assert {box.parent for box in boxes} - {None} == {box.id for box in boxes} & answered


@pytest.mark.parametrize("preset", ["oxford", "roundtable"])
async def test_the_other_presets_make_a_slide(tmp_path, preset):
    async with open_table(tmp_path) as table:
        state = await table.debate(preset=preset, rounds=2)
    headings = [column.heading and column.heading.caption for column in slide_of(state).columns]
    assert headings == (["For", "Against"] if preset == "oxford" else [None, None])
    assert len(drawn(state)[0]) >= 2


def test_a_practice_turn_is_its_side_s_claim_and_stays_when_the_debate_is_stopped():
    log = Log()
    log.frame()
    team = log.add(SideTaken(author=REN, side="against", turn_seconds=60))
    log.add(FloorGiven(speaker="con", round=1, seconds=60, team=[team]))
    log.add(FloorClosed(speaker="con", round=1, parts=[log.write(f"Hello. {POINT}")], rival="pro"))
    log.finish()
    [box], _ = drawn(log.state)
    assert (box.caption, box.text) == ("Against · Ren · Round 1", POINT)


def test_grounded_text_is_not_cut_and_a_member_cannot_tick_their_own_quotation():
    log = Log()
    assert drawn(log.state) == ([], "No claim was made.")
    log.speak("pro", 1, grounded_by=GroundedBy(links=(), queries=()))
    log.write('Traders told the paper "takings fell" [1 ✓].')
    [box], footer = drawn(log.state)
    assert box.text.endswith('fell" [1].') and "Google" in footer


def test_a_mark_stays_with_its_words_and_one_elsewhere_is_mentioned():
    font = ImageFont.truetype(FONT, 10)
    assert wrap("[1 ✓] [2 ✗] [?] ☀", font, 500, 1) == ["[1 ✓] [2 ×] [?]"]
    for width in range(70, 140, 5):
        assert 'fell" [1 ⇄].' in wrap('They say "takings fell" [1 ⇄].', font, width, 9)[-1]
    boxes, footer = drawn(english().state)
    doubted = next(box for box in boxes if box.text.startswith("Closing it"))
    assert "✗" not in doubted.text and "[✗] elsewhere" in doubted.caption
    assert "⇄ Translated" in footer and "✓" not in footer
