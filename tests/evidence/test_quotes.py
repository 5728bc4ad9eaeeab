import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.evidence.quotes import QuoteFinder, is_quotable
from bot.evidence.spans import has_open_quotation, quotation_spans


def find(source, quote):
    return QuoteFinder(source).find(quote)


def within(words):
    return f"The survey of schools gave {words} as its result"


SAME = [
    ("15%", "１５ ％"),
    ("5 km", "5km"),
    ("20 ㎡", "20 m²"),
    ("-5%", "−5%"),
    ("10–20", "10 - 20"),
    ("10〜20", "10-20"),
    ("ﬁne oﬃces", "FINE\n offices"),
    ("Straße café", "STRASSE cafe\u0301"),
    ("“it’s so”", "'it's so'"),
    ("one—two", "one -- two"),
    ("inter-\nnational", "international"),
    ("inter-\fnational", "international"),
    ("inter\xadnational", "international"),
    ("inter-national", "international"),
    ("well-\nknown", "well-known"),
    ("re-\nsign", "resign"),
    ("ガイド、「禁止」。", 'ｶﾞｲﾄﾞ, "禁止".'),
    ("学校で\n禁止", "学校で禁止"),
    ("wait…", "wait..."),
    ("5 MW", "5 mw"),
    ("3½", "3 1/2"),
    ("¾", "3/4"),
    ("2ⁿ", "2^n"),
    ("2ⁿ⁺¹", "2^(n+1)"),
    ("10⁻⁶", "10^-6"),
    ("2ⁿᵈ", "2nd"),
]
DIFFERENT = [
    ("15%", "1.5%"),
    ("1.5", "1,5"),
    ("1.5", "1. 5"),
    ("1 5", "15"),
    (".5", "5"),
    ("5%", "-5%"),
    ("+5%", "-5%"),
    ("— 5%", "-5%"),
    ("3-5", "35"),
    ("3-5", "3 -5"),
    ("<5", ">5"),
    ("5%", "5"),
    ("5%", "5‰"),
    ("$5", "£5"),
    ("5 mW", "5 MW"),
    ("5 Mb", "5 MB"),
    ("10²", "102"),
    ("10⁻²", "10²"),
    ("1½", "11/2"),
    ("3½", "3 1/4"),
    ("3½", "3"),
    ("½", "1/25"),
    ("½5", "1/25"),
    ("2ⁿ", "2n"),
    ("2ⁿ⁺¹", "2^n+1"),
    ("2²3", "2^23"),
    ("10²", "10^2.5"),
    ("litres", "litres^2"),
    ("①5", "15"),
    ("legal", "illegal"),
    ("now here", "nowhere"),
    ("re-sign", "resign"),
    ("we'll", "well"),
    ("十五", "五十"),
    ("カス", "ガス"),
    ("ビル", "ビール"),
    ("no good news", "no … news"),
    ("no good news", "no [...] news"),
]


@pytest.mark.parametrize(("one", "other"), SAME)
def test_style_is_ignored(one, other):
    assert find(within(one), within(other))
    assert find(within(other), within(one))


@pytest.mark.parametrize(("one", "other"), DIFFERENT)
def test_meaning_is_kept(one, other):
    assert find(within(one), within(one))
    assert not find(within(one), within(other))
    assert not find(within(other), within(one))


@pytest.mark.parametrize(
    ("whole", "part"),
    [("3 1/2", "3"), ("3 ½", "3"), ("2^n", "2"), ("2ⁿ", "2"), ("2^(n+1)", "2ⁿ"), ("1/2/2020", "½")],
)
def test_a_quotation_cannot_end_inside_a_fraction_or_a_power(whole, part):
    assert not find(f"The cost of marking grew by {whole} in all", f"The cost of marking grew by {part}")


@pytest.mark.parametrize("part", ["½", "1/2"])
@pytest.mark.parametrize("whole", ["3 1/2", "3½"])
def test_a_fraction_is_not_found_in_a_mixed_number(whole, part):
    assert not find(f"It took {whole} hours of every working day", f"{part} hours of every working day")


@pytest.mark.parametrize(
    ("head", "rest"),
    [
        *[
            (head, "5%")
            for head in ("1", "-", "−", "1.", ".", "+", "3-", "3 – ", "3%-", "3〜", "<", "1/", "▲")
        ],
        *[(head, "legal") for head in ("il", "non-", "il-\n", "para\xad")],
        ("1,", "500"),
        ("1 ", "500"),
        ("$", "5"),
        ("1万", "5000人"),
        ("二十", "五人"),
        ("3分の", "1"),
        ("マイナス", "5度"),
        ("非", "合法"),
        ("イ", "リーガル"),
    ],
)
def test_a_quotation_cannot_begin_inside_a_word_or_number(head, rest):
    source = f"We saw {head}{rest} in all the schools."
    assert find(source, f"{head}{rest} in all the schools")
    assert not find(source, f"{rest} in all the schools")


@pytest.mark.parametrize(
    ("rest", "tail"),
    [
        *[
            ("5", tail)
            for tail in ("0", ".5", ",000", "%", "-10", "²", "½", "km", " million", "万", "割", "°C")
        ],
        ("5%", "-10%"),
        ("5 m", "²"),
        ("can", "’t"),
        ("harm", "less"),
        ("smoke", "-free"),
        ("二十", "五"),
        ("か", "\u3099"),
    ],
)
def test_nor_end_inside_one(rest, tail):
    source = f"All the schools said {rest}{tail} last year."
    assert find(source, f"All the schools said {rest}{tail}")
    assert not find(source, f"All the schools said {rest}")


@pytest.mark.parametrize(
    "quote", ["-5% of the pupils left", "$5% of the pupils left", "5% of the pupils left?"]
)
def test_signs_at_the_ends_count(quote):
    assert not find("Findings:\n- 5% of the pupils left.", quote)


@pytest.mark.parametrize("form", ["{}", '"{}"', "“{},”", "「{}。」", "'{}'.", " «{}» ", "…{}…"])
def test_what_the_quoter_adds_does_not_matter(form):
    source = "Then—marks rose by 5% in spring—they fell."
    match = find(source, form.format("marks rose by 5%"))
    assert source[match.start : match.end] == "marks rose by 5%"


def test_a_later_place_is_found_after_a_false_one():
    match = find("So 15% of pupils left.\fNothing.\fBut 5% of pupils left.", "5% of pupils left")
    assert (match.context, match.page) == ("But 5% of pupils left.", 3)


@pytest.mark.parametrize("gap", [" ", "\n", "\f"])
def test_the_context_shows_a_clipped_not(gap):
    match = find(f"First. It is not{gap}true that phones help pupils. Last.", "true that phones help")
    assert match.context == "It is not true that phones help pupils."
    assert match.page == (2 if gap == "\f" else None)


def test_the_context_in_japanese():
    match = find("調査した。スマホ禁止で成績が上がるとは言えない。以上。", "スマホ禁止で成績が上がる")
    assert match.context == "スマホ禁止で成績が上がるとは言えない。"


def test_an_endless_sentence_is_cut_far_from_the_quotation():
    quote = "phones " + "really " * 300 + "help"
    context = find("and so " * 999 + f"never {quote} nobody" + " and so" * 999, quote).context
    assert len(context) < 820
    assert context[0] == context[-1] == "…"
    assert "never phones" in context
    assert "help nobody" in context


@pytest.mark.parametrize(
    "quote", ["", "“…”", "15%", "the schools", "of the and in", "a - b - c", "スマホ禁止"]
)
def test_too_short_to_be_found(quote):
    assert not is_quotable(quote)
    assert not find(quote, quote)


@pytest.mark.parametrize(
    ("text", "quoted"),
    [
        ('A "b c" and “d” or «e».', ['"b c"', "“d”", "«e»"]),
        ('彼は「『あ』と言う」と『い』を"う"と', ["「『あ』と言う」", "『い』", '"う"']),
        ('"He said "no" twice" today', ['"He said "no" twice"']),
        ('“mixed marks" here', ['“mixed marks"']),
        ('A 5" screen, "it rose 5"', ['"it rose 5"']),
        ("It's the pupils' and teachers' '90s rock 'n' roll", []),
        ("He said 'it's the pupils' own work' and ‘no’.", ["'it's the pupils' own work'", "‘no’"]),
        ("“a 'b' c”", ["“a 'b' c”"]),
        ("「open, then “closed”", ["“closed”"]),
    ],
)
def test_quotation_spans(text, quoted):
    assert [text[start:end] for start, end in quotation_spans(text)] == quoted


@pytest.mark.parametrize(
    ("text", "is_open"),
    [
        ('He said "One.', True),
        ("「あ『い』。", True),
        ('"a" and “', True),
        ('"a."', False),
        ("'a 5\" b”", False),
    ],
)
def test_open_quotations(text, is_open):
    assert has_open_quotation(text) == is_open


WORDS = st.lists(
    st.sampled_from(
        ["school", "legal", "ﬁnal", "Straße", "ガイド", "成績", "15%", "1.5", "-3", "it's", "m²"]
    ),
    min_size=1,
    max_size=80,
).map(" then ".join)
AWKWARD = st.text("ab 15.,-—%²ﬁßか\u3099ｶﾞ十\"'“”「」\n\f\xad…", max_size=60) | st.text(max_size=60)


@given(WORDS, WORDS, WORDS, st.sampled_from([str.upper, str.lower, lambda text: text.replace(" ", " \n")]))
def test_a_retyped_sentence_is_found_at_its_place(before, words, after, retype):
    sentence = f"Pupils wrote down {words} today"
    match = find(f"{before}.\f{sentence}. {after}", retype(sentence))
    assert (match.start, match.end, match.page) == (len(before) + 2, len(before) + 2 + len(sentence), 2)


NUMBERS = st.from_regex(r"[-+$]?[0-9]{1,2}([.,\-][0-9]{1,2})?[%²]?", fullmatch=True)


@given(
    NUMBERS,
    NUMBERS,
    st.sampled_from(["{} of all the pupils", "the marks moved by {}", "成績の変化の幅は{}だ"]),
)
def test_a_number_matches_only_itself(one, other, form):
    assert bool(find(f"So {form.format(one)} here.", form.format(other))) == (one == other)


@given(AWKWARD, AWKWARD)
def test_any_text_is_found_in_itself(head, tail):
    text = f"Pupils {head} wrote these four words {tail} down"
    match = find(text, text)
    assert (match.start, match.end) == (0, len(text))


@given(AWKWARD, AWKWARD, st.integers(0, 30))
def test_a_match_lies_in_the_source_and_in_its_context(head, tail, cut):
    source = f"{head} pupils wrote these words {tail}"
    if match := find(source, source[min(cut, len(head)) :]):
        assert " ".join(source[match.start : match.end].split()) in match.context
        assert len(match.context.splitlines()) == 1


@given(AWKWARD)
def test_spans_are_in_order_and_apart(text):
    edges = [edge for span in quotation_spans(text) for edge in span]
    assert edges == sorted(edges)
    assert all(0 <= edge <= len(text) for edge in edges)


def test_a_suspended_hyphen_joins_nothing():
    assert find("Both full- and part-time pupils gained marks.", "and part-time pupils gained")


@pytest.mark.parametrize(
    ("text", "context"),
    [
        (
            "A comparison\fWho pays\nFines fall hardest on tenants\fWaiting times",
            "Fines fall hardest on tenants",
        ),
        ("It is not\fFines fall hardest on tenants.", "It is not Fines fall hardest on tenants."),
        ("Critics deny\ffines fall hardest on tenants.", "Critics deny fines fall hardest on tenants."),
    ],
)
def test_the_context_ends_with_a_slide_s_line_but_not_in_mid_sentence(text, context):
    assert QuoteFinder(text).find("fines fall hardest on").context == context
