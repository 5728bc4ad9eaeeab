import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.core.sources import Source
from bot.evidence.library import IndexedSource, Library
from bot.evidence.review import Reviewer
from bot.features.debate.cleanup import Voice
from bot.features.debate.statement.checks import Standards, StatementChecker
from bot.features.debate.statement.repetition import Said

FIRST = "Marks rose by 4.5 percent in the trial. Staff were not pleased. They asked for more time to mark."
SECOND = "The fee was $120 for each pupil at the second college."
POINT = "Libraries can lend laptops overnight."
EARLIER = "Fares pay for drivers, so the town should fix the timetable first."


def gate(language="en", on_sentence=None, chairs=False):
    library = Library([IndexedSource(Source(title="", text=text)) for text in (FIRST, SECOND)])
    reviewer = Reviewer(library, "My school has 800 pupils.", "Exams are simply a test of memory.")
    said = Said()
    said.add(EARLIER)
    limit = {"en": 90, "ja": 300}[language]
    standards = Standards(
        language, limit, "Promoter", ("Cautious", "慎重派"), ("Mika",), said, reviewer, chairs=chairs
    )
    return StatementChecker(standards, on_sentence)


def check(reply, language="en", truncated=False, chairs=False):
    checker = gate(language, chairs=chairs)
    checker.feed(reply)
    checker.end_reply(truncated)
    return checker.result()


def outcome(reply, **options):
    checked = check(reply, **options)
    return checked.text, next((flaw.kind for flaw in checked.flaws), None)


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
    ],
)
def test_labels_and_borrowed_turns_go(reply):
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
    assert outcome(reply) == (reply, None)


@pytest.mark.parametrize(
    ("reply", "text", "flaw"),
    [
        ("Results rose 4.5% there [1].", "Results rose 4.5% there [1].", None),
        ("Results rose 4.5% there.", "Results rose 4.5% there [1].", None),
        ("Results rose 4.5% there (Source 1) ✅", "Results rose 4.5% there [1]", None),
        ("Results rose 4.5% there [2].", "Results rose 4.5% [?] there [2].", "figure"),
        ("Results rose 45% there [1].", "Results rose 45% [?] there [1].", "figure"),
        ("Results rose for 800 pupils there [1].", "Results rose for 800 [?] pupils there [1].", "figure"),
        ("Results rose forty percent there.", "Results rose forty percent [?] there.", None),
        ("In all, 9 out of 10 pupils cheat.", "In all, 9 out of 10 [?] pupils cheat.", None),
        (
            'We read: "Staff were not pleased. They asked for more time" [1]. That settles it.',
            'We read: "Staff were not pleased. They asked for more time" [1 ✓]. That settles it.',
            None,
        ),
        ('Staff "asked for more time to mark".', 'Staff "asked for more time to mark" [1 ✓].', None),
        ('Staff "asked for more time to mark" [2].', 'Staff "asked for more time to mark" [1 ✓].', None),
        ('Staff "begged for less work" [1 ✓].', 'Staff "begged for less work" [1 ✗].', "quotation"),
        ('Staff said "we want less work" (verified).', 'Staff said "we want less work" [?].', None),
        ('Teaching staff were "pleased" [1].', 'Teaching staff were "pleased" [1 ✓].', None),
        ("Laptop lending works well [9].", "Laptop lending works well [?].", "number"),
        ("See [the lending study](https://made.up/a) on laptops.", "See the lending study on laptops.", None),
        ("Laptop lending works [[✓]✓] (www.made.up/a).", "Laptop lending works.", None),
    ],
)
def test_only_what_code_has_checked_looks_checked(reply, text, flaw):
    assert outcome(reply) == (text, flaw)


def sentences_of(count):
    return [
        " ".join(f"word{chr(97 + s)}{chr(97 + n)}" for n in range(25)).capitalize() + "."
        for s in range(count)
    ]


def test_nothing_is_cut_within_twice_the_length():
    reply = " ".join(sentences_of(7))
    assert outcome(reply) == (reply, None)


def test_past_that_it_is_cut_at_a_sentence_end_and_says_so():
    assert outcome(" ".join(sentences_of(9))) == (" ".join(sentences_of(7)) + " […]", "too_long")
    assert outcome(" ".join(sentences_of(9)).replace(".", "")) == ("", "too_long")
    assert check(f"{POINT} And then the", truncated=True).text == f"{POINT} […]"


@pytest.mark.parametrize(
    "closing", ["Who would pay for the whole of it?", "Who would pay for it all? Cautious first."]
)
def test_a_closing_question_is_never_what_goes(closing):
    kept = " ".join(sentences_of(7))
    assert outcome(f"{kept} {closing}") == (f"{kept} {closing}", None)
    assert check(f"{' '.join(sentences_of(12))} {closing}").text == f"{kept} […] {closing}"


def test_japanese_is_cut_past_600_characters():
    sentences = ["".join(chr(0x5000 + 200 * n + i) for i in range(149)) + "。" for n in range(5)]
    assert check("".join(sentences), "ja").text == "".join(sentences[:4]) + " […]"


def test_a_repeat_earns_a_second_try_but_stays_and_a_concession_is_none():
    assert outcome(f"{EARLIER} {POINT}") == (f"{EARLIER} {POINT}", "repeat")
    assert outcome(EARLIER) == ("", "stalled")
    concession = "You're right that fares pay for drivers, so the town should fix the timetable first."
    assert outcome(concession) == (concession, None)


def test_the_chairs_summaries_and_questions_are_no_borrowed_turns():
    reply = f"{POINT} Cautious: fix the timetable first. Cautious: who pays for that?"
    assert check(reply, chairs=True).text == reply


def test_a_reply_that_begins_with_a_false_quotation_is_not_streamed():
    pieces = []
    checker = gate(on_sentence=pieces.append)
    checker.feed(f'Staff "begged for less work" [1]. {POINT}')
    checker.end_reply(False)
    assert (pieces, checker.released) == ([], "")


@pytest.mark.parametrize(
    "reply",
    ["Agreed, thanks", "I completely agree, that is a great point.", "同感です。ありがとうございます。"],
)
def test_mere_agreement_is_a_stall(reply):
    assert outcome(reply) == ("", "stalled")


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
    assert result.text == check(reply).text and result.text.startswith("".join(pieces))
    assert "://" not in result.text and "[7]" not in result.text
    assert ("✓" in result.text) == any(citation.result == "found" for citation in result.citations)


@pytest.mark.parametrize(
    "reply",
    [
        f"Okay, here's my response as Promoter:\n\n{POINT}\n\n(Word count: 45)",
        f"**Round 2: Rebut and dig in**\n## The case for lending\n{POINT}",
        f"{POINT}\n\n**Sources:**\n[1] The Northfield Report\n[2] Smith, Laptops",
        f'Promoter: "{POINT}"',
        "Libraries *can* lend _laptops_ overnight.",
    ],
)
def test_what_a_model_puts_around_its_statement_goes(reply):
    assert outcome(reply) == (POINT, None)


@pytest.mark.parametrize(
    "reply",
    [
        f"That is not true. {POINT}",
        f"Is that fair? {POINT}",
        f"Yes. {POINT}",
        f"{POINT} Libraries cannot lend laptops overnight.",
        "Towns should lend laptops. Towns should not lend laptops.",
        f"I agree with Cautious, that is a great point. {POINT}",
        f"Thanks, good point! {POINT} {POINT}",
        f"{POINT} The closing hour (confirmed by the staff) is nine.",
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
    assert POINT not in check("Thanks.\n" * 10_000 + POINT).text


def test_a_chair_s_label_and_its_note_about_its_own_reply_are_not_speech():
    voice = Voice("Moderator", ["Promoter"], [], [], chairs=True)
    reply = ("Chair: Who pays?", "(Note: The chair is neutral, and the questions are meant for both.)")
    assert [voice.own_words(sentence, "They differ.") for sentence in reply] == ["Who pays?", ""]
    honest = "(Note: the question of cost is separate.)"
    assert voice.own_words(honest, "They differ.") == honest
