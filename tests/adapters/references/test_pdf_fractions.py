import pytest

from tests.adapters.references.files import read
from tests.adapters.references.pdfs import draw, make_pdf


def text(page):
    return read(make_pdf([page])).text


@pytest.mark.parametrize(
    ("above", "inset", "width", "written"), [("1", 0, 4, "1/2"), ("n+1", 4, 12, "(n+1)/2")]
)
def test_a_stacked_fraction_is_one_line(above, inset, width, written):
    fraction = draw(above, 89, 754, 7) + f"89 752.3 {width} 0.4 re f " + draw("2", 89 + inset, 746.5, 7)
    page = draw("It took 3") + fraction + draw("hours in all.", 93 + width)
    assert text(page) == f"It took 3 {written} hours in all."


def test_a_sum_s_rule_is_no_fraction_s_bar():
    page = draw("Fines") + draw("12", 80) + "80 748 11 0.4 re f " + draw("30", 80, 738)
    assert text(page) == "Fines 12\n30"
