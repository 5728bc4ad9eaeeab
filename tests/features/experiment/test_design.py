from collections import Counter
from dataclasses import replace

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from bot.core.errors import SetupError
from bot.features.experiment.design import Condition, Design, language_of_file, read_design
from bot.views.strings import explain

CLEAN = """\
topic = "図書室を夜も開けるべきか"
rounds = 2
thinking = true

[[condition]]
name = "A"

[[condition]]
name = "B"
thinking = false
reference = "notes/a.md"
comments = ["なぜ"]
"""


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        (path := tmp_path / "plan.toml").write_bytes(text.encode(encoding))
        return read_design(path)

    return read


def test_a_condition_inherits_what_it_does_not_set(read):
    design, first = read(CLEAN), Condition("A", "図書室を夜も開けるべきか", rounds=2, thinking=True)
    second = replace(first, name="B", thinking=False, reference=("notes/a.md",), comments=("なぜ",))
    assert design.conditions == (first, second)
    assert (design.title, design.language, design.repeats) == ("plan", "ja", 5)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp932"])
def test_it_reads_as_windows_saves_it(read, encoding):
    assert read(CLEAN.replace("\n", "\r\n"), encoding) == read(CLEAN)


@pytest.mark.parametrize(
    ("clean", "typed"),
    [
        ("rounds = 2", "Round ＝ ２"),
        ("rounds = 2", 'rounds = "2"'),
        ("true", "Yes  # all of it"),
        ("false", "なし"),
        ('"A"', "“A”"),
        ("[[condition]]", "[[Conditions]]"),
        ('reference = "notes/a.md"', 'references = ["notes\\a.md"]'),
        ('comments = ["なぜ"]', 'comment = "なぜ"'),
        ('name = "A"', 'name = "A"\nreference = none\ncomments = false'),
        (CLEAN, f"```toml\n{CLEAN}```\n"),
    ],
)
def test_it_reads_as_people_type_it(read, clean, typed):
    assert read(CLEAN.replace(clean, typed)) == read(CLEAN)


@pytest.mark.parametrize(
    ("clean", "typed", "message"),
    [
        ("rounds = 2", "rounds = 31", ":2: rounds must be 30 or less"),
        ("rounds = 2", "rounds = 2.5", ":2: rounds must be a whole number"),
        ("rounds = 2", "rounds = true", ":2: rounds must be a whole number"),
        ("rounds = 2", "rounds = [1, 3]", ":2: rounds takes one value"),
        ("rounds = 2", "repeats = 0", ":2: repeats must be 1 or more"),
        ("rounds = 2", "repeats = 101", ":2: repeats must be 100 or less"),
        ("rounds = 2", "rounds = 2\nround = 3", ":3: round is given in two spellings"),
        ("rounds = 2", 'model = "https://example.org"', ":2: the model must be a name"),
        ("thinking = false", "thinkng = false", ":10: thinkng is not a field here. The fields are: name,"),
        ("thinking = false", "repeats = 9", ":10: repeats holds for the whole experiment"),
        ("thinking = false", 'thinking = "maybe"', ":10: thinking must be true or false"),
        ('name = "B"', 'name = "a"', ":9: name is already in use"),
        ('name = "B"', "", ":8: name is missing"),
        ('name = "B"', 'name = "B', ":9: this line is not valid TOML"),
        ('topic = "', 'title = "', ":5: topic is missing"),
        ('["なぜ"]', str(["why"] * 11), ":12: comments has too many entries. Give 10"),
        (CLEAN, "", ":1: an experiment needs conditions"),
        (CLEAN, '[[condition]]\nname = "A"\n' * 25, ":1: condition has too many entries. Give 24"),
        pytest.param(CLEAN, "#" * 300_000, " is larger than 256 KB. Put long texts", id="huge"),
    ],
)
def test_a_mistake_is_named_with_its_line(read, clean, typed, message):
    with pytest.raises(SetupError) as raised:
        read(CLEAN.replace(clean, typed))
    assert f"plan.toml{message}" in explain("en", raised.value)


def test_a_japanese_file_s_mistakes_are_told_in_japanese(tmp_path):
    (path := tmp_path / "plan.toml").write_text(CLEAN + "壊れた行", encoding="utf-8")
    assert language_of_file(path) == "ja"


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.integers(0, len(CLEAN)), st.integers(0, 12), st.text('[]{}="\\#\n.,-0a²あ', max_size=4))
def test_any_slip_gives_a_design_or_a_message(read, at, cut, typed):
    try:
        assert read(CLEAN[:at] + typed + CLEAN[at + cut :]).conditions
    except SetupError as error:
        assert "plan.toml" in explain("en", error) and "plan.toml" in explain("ja", error)


@given(st.integers(1, 6), st.integers(1, 8))
def test_the_order_is_balanced_wherever_it_stops_and_more_repeats_only_extend_it(conditions, repeats):
    design = Design("", "en", tuple(Condition(str(n), "") for n in range(conditions)), None, repeats)
    order, counts = design.order(), Counter({condition.name: 0 for condition in design.conditions})
    for name, repeat in order:
        counts[name] += 1
        assert repeat == counts[name] <= min(counts.values()) + 1
    assert set(counts.values()) == {repeats}
    assert replace(design, repeats=repeats + 1).order()[: len(order)] == order
