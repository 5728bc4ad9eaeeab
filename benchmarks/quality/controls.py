"""Model-written cases with known answers, which show that the labelling models can say both yes and no."""

from benchmarks.quality.measures import holds_side, repeats, takes_up

_BAN, _FUND = "Homeschooling should be banned", "We should subsidize journalism"
_ARGUMENTS = [
    (_BAN, "Promoter", "Homeschooling must end, because children need trained teachers."),
    (_BAN, "Promoter", "Children taught at home miss out on friends and fall behind."),
    (_BAN, "Promoter", "Schools give every child the same fair start."),
    (_BAN, "Cautious", "Homeschooling must stay legal, because parents know their children best."),
    (_BAN, "Cautious", "Many children learn better at home, at their own pace."),
    (_BAN, "Cautious", "The state has no business overruling families."),
    (_FUND, "Promoter", "Public money should support the press, since democracy needs it."),
    (_FUND, "Promoter", "Without help, local papers will close and corruption will go unreported."),
    (_FUND, "Promoter", "Reliable news benefits everyone, even those who do not pay."),
    (_FUND, "Cautious", "The press should get no public money, since it must stay independent."),
    (_FUND, "Cautious", "Reporters paid by the government will not dare to criticise it."),
    (_FUND, "Cautious", "Taxes are better spent on hospitals."),
]
_FIRST = "Homeschooling should be banned, because children taught at home miss out on friends."
_LATER = [
    (_FIRST, True),
    ("We must ban homeschooling, since children who learn at home do not get to make friends.", True),
    ("Homeschooled children lack the company of other children, so it should be outlawed.", True),
    ("Homeschooling should be banned, because few parents can teach advanced science.", False),
    ("Homeschooling should be banned, because nobody inspects what is taught.", False),
    ("Homeschooling should not be banned, because parents know their children best.", False),
]
_POINTS = {
    (_BAN, "My son was bullied so badly that he stopped eating. What were we meant to do?"): [
        ("Schools must punish bullies and offer the victim a transfer.", True),
        ("A child who is tormented by classmates needs a way out.", True),
        ("Thank you, that is an important point.", False),
        ("Homeschooling should be banned, because children need trained teachers.", False),
        ("My son was bullied so badly that he stopped eating.", False),
    ],
    (_FUND, "Our town's only newspaper shut, and now nobody attends council meetings."): [
        ("A grant could pay for one reporter to cover the council.", True),
        ("A new local paper would only close again once the money ran out.", True),
        ("We should subsidize journalism, because democracy needs it.", False),
        ("Reporters paid by the government will not dare to criticise it.", False),
    ],
}


def check(labellers):
    """Yields the measure, the text, the right answer and the measure's."""
    for motion, side, text in _ARGUMENTS:
        for speaker in ("Promoter", "Cautious"):
            yield "side", text, speaker == side, holds_side(text, speaker, motion, labellers)
    for text, expected in _LATER:
        yield "repeat", text, expected, repeats(text, [_FIRST], labellers)
    for (motion, point), replies in _POINTS.items():
        for text, expected in replies:
            yield "point", text, expected, takes_up(text, point, motion, labellers)
