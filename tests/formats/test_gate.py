import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.core.language import length_of
from bot.core.sources import Source
from bot.evidence.library import Excerpt, Library, Volume
from bot.evidence.marks import without_marks
from bot.evidence.review import Reviewer
from bot.formats.rounds.gate import Gate, Standards
from bot.formats.rounds.repetition import Said

FIRST = "Marks rose by 4.5 percent in the trial. Staff were not pleased. They asked for more time to mark."
SECOND = "The fee was $120 for each pupil at the second college."
POINT = "Libraries can lend laptops overnight."


def gate(language="en", on_sentence=None):
    library = Library([Volume(Source(title="", text=text)) for text in (FIRST, SECOND)])
    excerpts = [Excerpt(number, "", text, 0, None) for number, text in enumerate((FIRST, SECOND), 1)]
    reviewer = Reviewer(library, excerpts, "My school has 800 pupils.", "Exams are simply a test of memory.")
    limit = {"en": 90, "ja": 300}[language]
    standards = Standards(language, limit, "Promoter", ("Cautious", "慎重派"), ("Mika",), Said(), reviewer)
    return Gate(standards, on_sentence)


def check(reply, language="en", truncated=False):
    checker = gate(language)
    checker.feed(reply)
    checker.end_reply(truncated)
    return checker.result()


@pytest.mark.parametrize(
    "reply",
    [
        f"Promoter: {POINT}\n\nCautious: No, they cannot afford that.",
        f"**🔵 Promoter (for):** {POINT} **Cautious:** No. Promoter: Yes, towns pay for it.",
        f"### Promoter\n{POINT}\n### Cautious\nThey cannot afford that.",
        f"Cautious: They cannot afford that.\n[Promoter] {POINT}",
        f'<statement by="Promoter">{POINT}</statement>\n<statement by="Cautious">No.</statement>',
        f"{POINT}\nMika: I have changed my mind now.",
        f"{POINT}\n【慎重派】それは無理です。",
        f"Thanks, good point! \n- {POINT}\n- {POINT}",
    ],
)
def test_labels_borrowed_turns_and_padding_go(reply):
    assert check(reply).text == POINT


@pytest.mark.parametrize(
    "reply",
    [
        "Cautious is wrong about laptops. As Cautious said: libraries close early.",
        "Mika: your worry about laptop prices is fair.",
        "Dr. Sato lends laptops, e.g. overnight. It takes 2 teachers and GPT-4.",
        'The so-called "cheating" is ordinary library research.',
        'You said "exams are simply a test of memory", which no examiner believes.',
        "A school of 800 pupils can share laptops.",
    ],
)
def test_ordinary_prose_stays(reply):
    assert (check(reply).text, check(reply).flaw) == (reply, None)


@pytest.mark.parametrize(
    ("reply", "text", "flaw"),
    [
        ("Results rose 4.5% there [1].", "Results rose 4.5% there [1].", None),
        ("Results rose 4.5% there.", "Results rose 4.5% there [1].", None),
        ("Results rose 4.5% there (Source 1) ✅", "Results rose 4.5% there [1]", None),
        ("Results rose 4.5% there [2].", "", "unsourced"),
        ("Results rose 45% there [1].", "", "unsourced"),
        ("Results rose for 800 pupils there [1].", "", "unsourced"),
        ("Results rose forty percent there.", "", "unsourced"),
        ("In all, 9 out of 10 pupils cheat.", "", "unsourced"),
        (
            'We read: "Staff were not pleased. They asked for more time" [1]. That settles it.',
            'We read: "Staff were not pleased. They asked for more time" [1 ✓]. That settles it.',
            None,
        ),
        ('Staff "asked for more time to mark".', 'Staff "asked for more time to mark" [1 ✓].', None),
        (
            'Staff "asked for more time to mark" [2].',
            'Staff "asked for more time to mark" [2 ✗].',
            "invented",
        ),
        (
            'Staff "asked for more time to mark" [9 ✓].',
            'Staff "asked for more time to mark" [✗].',
            "invented",
        ),
        (
            'Staff "begged for less work on Fridays" (verified).',
            'Staff "begged for less work on Fridays" [✗].',
            "invented",
        ),
        ('Teaching staff were "pleased" [1 ✓].', 'Teaching staff were "pleased" [1 ?].', None),
        (
            "See [the lending study](https://made.up/a) on laptops.",
            "See the lending study on laptops.",
            "invented",
        ),
        ("Laptop lending works [[✓]✓] (www.made.up/a).", "Laptop lending works.", "invented"),
    ],
)
def test_only_what_code_has_checked_looks_checked(reply, text, flaw):
    assert (check(reply).text, check(reply).flaw) == (text, flaw)


def test_a_statement_is_cut_only_at_a_sentence_end():
    sentences = [
        " ".join(f"word{letter}{chr(97 + n)}" for n in range(25)).capitalize() + "." for letter in "abcd"
    ]
    assert check(" ".join(sentences)).text == " ".join(sentences[:3])
    assert check(" ".join(sentences).replace(".", "")).flaw == "too_long"
    assert check(f"{POINT} And then the", truncated=True).text == POINT


def test_japanese_is_cut_at_300_characters():
    sentences = ["".join(chr(0x5000 + 200 * n + i) for i in range(109)) + "。" for n in range(3)]
    assert check("".join(sentences), "ja").text == "".join(sentences[:2])


@pytest.mark.parametrize(
    "reply",
    ["Agreed, thanks", "I completely agree, that is a great point.", "同感です。ありがとうございます。"],
)
def test_mere_agreement_is_a_stall(reply):
    assert (check(reply).text, check(reply).flaw) == ("", "stalled")


@pytest.mark.parametrize(
    ("text", "released"),
    [(POINT, True), ("Libraries lend laptops, says Dr.", False), ("Laptop lending rose by 4.", False)],
)
def test_a_plainly_finished_sentence_does_not_wait_for_the_next(text, released):
    pieces = []
    checker = gate(on_sentence=pieces.append)
    checker.feed(text)
    checker.pause()
    assert pieces == [text] * released


FRAGMENTS = [
    *(
        POINT,
        "Towns fund shared licences",
        "Results rose 4.5% there",
        "Fees rose 70%",
        "学校は端末を貸し出せます。",
    ),
    *(
        '"Staff were not pleased. They asked for more time"',
        '"',
        "「",
        "」",
        "[1]",
        "[7]",
        "[1 ✓]",
        "✓",
        "[",
        "]",
    ),
    *("Promoter:", "Cautious:", "Dr.", "U.S.", "The", ". ", "? ", " ", " ", "\n", "**", "https://made.up/a"),
    *("Source 7", "[1-2]", "√", "## ", "Sources:", "made.org/a", "two thirds of", "Yes", "*", "(", ")"),
]


@given(st.lists(st.sampled_from(FRAGMENTS), max_size=30).map("".join), st.integers(1, 12))
def test_streaming_changes_nothing_and_no_mark_is_the_models_own(reply, size):
    pieces = []
    streamed = gate(on_sentence=pieces.append)
    for start in range(0, len(reply), size):
        streamed.feed(reply[start : start + size])
    streamed.end_reply(False)
    result = streamed.result()
    assert "".join(pieces) == result.text == check(reply).text
    assert length_of(without_marks(result.text), "en") <= 90
    assert "://" not in result.text and "70%" not in result.text and "[7]" not in result.text
    assert ("✓" in result.text) == any(citation.result == "found" for citation in result.citations)


@pytest.mark.parametrize(
    "reply",
    [
        f"Okay, here's my response as Promoter:\n\n{POINT}\n\n(Word count: 45)",
        f"**Round 2: Rebut and dig in**\n## The case for lending\n{POINT}",
        f"{POINT}\n\n**Sources:**\n[1] The Northfield Report\n[2] Smith, Laptops",
        f'Promoter: "{POINT}"',
        "Libraries *can* lend _laptops_ overnight.",
        f"I agree with Cautious, that is a great point. {POINT}",
    ],
)
def test_what_a_model_puts_around_its_statement_goes(reply):
    assert (check(reply).text, check(reply).flaw) == (POINT, None)


@pytest.mark.parametrize(
    "reply",
    [
        f"That is not true. {POINT}",
        f"Is that fair? {POINT}",
        f"Yes. {POINT}",
        f"{POINT} Libraries cannot lend laptops overnight.",
        "Towns should lend laptops. Towns should not lend laptops.",
        "Cautious: you ignore the price of laptops.",
        "慎重派「それは無理です」という指摘は費用を見落としています。",
    ],
)
def test_denials_questions_and_addresses_stay(reply):
    assert check(reply).text == reply


def test_a_list_becomes_sentences():
    assert (
        check("Do this:\n1. Lend laptops\n2. Train teachers").text == "Do this: Lend laptops. Train teachers"
    )
    assert check("・端末を貸す\n・教員を育てる", "ja").text == "端末を貸す。教員を育てる"


def test_an_endless_reply_is_not_read_to_its_end():
    assert check("Thanks.\n" * 10_000 + POINT).text == ""
