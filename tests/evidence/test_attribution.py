import pytest

from bot.evidence.attribution import quotation_claim


@pytest.mark.parametrize(
    ("before", "lead", "rest", "is_the_reading_s"),
    [
        ("I read the handout.", "It says ", ".", True),
        ("", "", " - p. 2", True),
        ("", "My laptop died, it says ", ".", False),
        ("I read the handout.", "Suppose a tool is open and it says ", ".", False),
        ("", "Mill wrote ", " (p. 13).", False),
        ("", "The handout does not say ", " (p. 1).", False),
    ],
)
def test_it_says_and_a_page_give_words_to_the_reading_only_when_nothing_else_claims_them(
    before, lead, rest, is_the_reading_s
):
    claim = quotation_claim(f'{lead}"____"{rest}', len(lead), len(lead) + 6, before, ())
    assert (claim == "source") == is_the_reading_s
