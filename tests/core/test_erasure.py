from hypothesis import given
from hypothesis import strategies as st

from bot.core.echoes import GAP, ways_to_name, without_names
from bot.core.erasure import amend, erase
from bot.core.events import Contributed, Member, Record, ReferenceAdded, Restarted
from bot.core.feature import replay
from bot.core.sources import Citation
from bot.features.debate.events import Framed, Ordered, Searched
from tests.store.samples import MIKA, opened, said, spoke

REN = Member(id="2", name="Ren")
POINT = "My aunt keeps a quokka behind her bakery"


def log(*events, topic="Remote work and AI"):
    return [Record(seq, 0, event) for seq, event in enumerate((opened(topic), *events), 1)]


def answer(text, *points):
    return spoke(text).model_copy(update={"answers": points})


def after(records, changed):
    replaced = {record.seq: record for record in changed}
    return [replaced.get(record.seq, record) for record in records]


def statements(records, changed):
    return [statement.text for statement in replay("d", after(records, changed)).statements]


def by(member):
    return lambda event: event.author == member


def test_echoes_and_the_name_go_in_both_languages():
    records = log(
        said(POINT, REN),
        answer("Ren says my aunt KEEPS a quokka, but Renata differs.", 2),
        said("祖母は金沢で和菓子屋を営んでいます", REN),
        spoke("Renさんの言う「金沢で和菓子屋を営んで」は例外です。"),
    )
    assert statements(records, erase(records, by(REN))) == [
        "[…] says […], but Renata differs.",
        "[…]さんの言う「[…]」は例外です。",
    ]


def test_a_member_cannot_blank_words_that_were_there_first():
    first = "Schools should lend every pupil a laptop."
    records = log(
        spoke(first),
        said("Who pays for all this?", MIKA),
        *(said(text, REN) for text in (first, "Remote work", "Who pays for all this?", "yes")),
        spoke(f"{first} Remote work helps, yes. Who pays for all this?"),
    )
    assert statements(records, erase(records, by(REN))) == statements(records, [])


def test_a_name_that_is_also_the_subject_leaves_only_the_answer():
    member = Member(id="3", name="AI")
    records = log(said("No.", member), answer("AI objects.", 2), spoke("AI is cheap."))
    assert statements(records, erase(records, by(member))) == ["[…] objects.", "AI is cheap."]


def test_a_name_stays_until_its_bearers_last_point_goes():
    records = log(
        said("One", REN),
        answer("Ren errs.", 2),
        spoke("As Ren said."),
        said("Two", REN),
        answer("Ren wins.", 5),
    )
    first = erase(records, lambda event: getattr(event, "text", "") == "One")
    assert statements(records, first) == ["[…] errs.", "As Ren said.", "Ren wins."]

    records = after(records, first)
    assert statements(records, erase(records, by(REN))) == ["[…] errs.", "As […] said.", "[…] wins."]


def test_an_attachment_goes_with_its_quotations_but_a_public_page_stays():
    text = "On the other hand, the wombat sleeps under our stairs until noon."
    quoting = spoke("It says “the wombat sleeps under our stairs”. On the other hand, no.")
    diary = ReferenceAdded(author=REN, message_id="9", title="Diary", text=text, date="2024-05-31")
    attached = log(diary, quoting)
    fetched = log(ReferenceAdded(author=REN, title="Page", text=text), quoting)

    assert statements(attached, erase(attached, by(REN))) == ["It says “[…]”. On the other hand, no."]
    assert erase(attached, by(REN))[0].event == ReferenceAdded(message_id="9", title="", text="")
    assert [record.event for record in erase(fetched, by(REN))] == [ReferenceAdded(title="Page", text=text)]


def test_the_topic_and_motion_go_only_when_asked():
    records = log(
        Framed(motion="A quokka may", position_for="Quokka", position_against="No quokka"), topic=POINT
    )

    assert [record.event.topic for record in erase(records, by(MIKA))] == [POINT]
    assert "uokka" not in str(after(records, erase(records, by(MIKA), topic=True)))


def test_an_edit_takes_out_only_what_was_removed():
    records = log(
        said(f"{POINT}. Fees are far too high.", REN), answer(f"Fees are far too high. {POINT}?", 2)
    )
    assert statements(records, amend(records, 2, said("Fees are far too high.", REN))) == [
        "Fees are far too high. […]?"
    ]


texts = st.lists(st.sampled_from(["fees ", "Ren ", "rise ", "学", "校", ". "]), min_size=1, max_size=12).map(
    "".join
)


@given(st.lists(st.builds(said, texts, st.sampled_from([MIKA, REN])) | st.builds(spoke, texts), max_size=10))
def test_erasure_is_complete_final_and_keeps_the_order_and_others_points(events):
    records = log(*events)
    erased = after(records, erase(records, by(REN)))

    assert not erase(erased, by(REN))
    assert replay("d", erased).turns_taken == replay("d", records).turns_taken
    for old, new in zip(records, erased, strict=True):
        assert (old.seq, old.event.kind) == (new.seq, new.event.kind)
        if isinstance(old.event, Contributed):
            assert new.event == (Contributed(text="") if old.event.author == REN else old.event)


def test_orders_topics_queries_and_quoted_attachments_go_too():
    citation = Citation(source=1, quote="Wombat pay was low", result="found", context="Wombat pay was low.")
    records = log(
        Searched(speaker="pro", round=1, query="quokka bakeries"),
        ReferenceAdded(author=MIKA, message_id="7", title="notes", text="First line.\nWombat pay was low."),
        spoke('It says "Wombat pay was low" [1 ✓].').model_copy(update={"citations": (citation,)}),
        Ordered(author=MIKA, text="Mention the numbat"),
        Restarted(author=MIKA, topic="Platypus farming"),
        Framed(motion="Platypus farming", position_for="", position_against=""),
        topic="Quokka bakeries",
    )
    left = "".join(r.event.model_dump_json() for r in after(records, erase(records, by(MIKA), topic=True)))
    assert [word for word in ("quokka", "wombat", "numbat", "platypus") if word in left.lower()] == []


def test_a_member_s_first_name_goes_too_and_ordinary_words_stay():
    members = [
        "Hannah Okafor",
        "田中（学生）",
        "佐藤 未来",
        "Will Lee",
        "Adam (Japan)",
        "Just Some Guy",
        "Tax Man",
    ]
    names = ways_to_name(members, "Tax the rich")
    kept = "Will Adam Smith Tax Japan? Some do. Just ask. 留学生と学生の未来。"
    assert without_names(f"Hannah, Adam, 田中さん: {kept}", names) == f"{GAP}, {GAP}, {GAP}: {kept}"
