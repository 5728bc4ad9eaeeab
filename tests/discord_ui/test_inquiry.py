import asyncio
import json
from email.utils import formatdate
from functools import partial
from io import BytesIO

import pytest
from PIL import Image

from bot.adapters.feeds import FeedReader
from bot.adapters.references.worker import extract
from bot.core.events import Rested
from bot.engine.outbox import DeliveryDelayed
from bot.engine.service import Service
from bot.features.debate.events import Opened
from bot.features.inquiry.service import Inquiries
from tests.standins.classroom import Classroom, is_node, rss
from tests.standins.hall import has, is_rest
from tests.standins.models.script import Hang
from tests.standins.search import LoopbackSearch, Work
from tests.standins.web import PARAGRAPHS, TITLE, Site


@pytest.fixture
def hall(empty_hall, monkeypatch):
    empty_hall.model.respond = Classroom()
    monkeypatch.setattr(FeedReader, "straggler_seconds", 0.2)
    # A child process takes a second to start. The feeds' own tests use one.
    monkeypatch.setattr("bot.adapters.feeds.parse_in_child", partial(asyncio.to_thread, extract))
    return empty_hall


async def inquire(hall, **options):
    assert "/channels/" in await hall.ask(hall.mika, hall.channel, "inquiry start", **options)
    return await hall.channel.next_thread()


async def node(thread, number):
    return await thread.wait_for(is_node(number))


async def with_questions(hall, topic="Exams and AI tools", **options):
    """Points are 2 to 4, the first one's questions 5 to 7, and the feedback 8."""
    thread = await inquire(hall, topic=topic, **options)
    await node(thread, 4)
    await hall.press(hall.mika, await node(thread, 2), "Questions")
    await node(thread, 8)
    return thread


async def test_from_a_headline_to_a_debate_and_back_across_restarts(hall):
    async with Site() as site, LoopbackSearch() as search:
        paper = Work("Open-book exams at Northfield reviewed", "Exams at Northfield.", doi="10.1000/nf")
        search.offer(paper, Work("Deep-sea worms", "Worms live deep.", doi="10.1000/w"), on="openalex")
        news = [(TITLE, site.url()), ("Floods reach the delta", site.url("/floods"))]
        feeds = f"{site.hang('/dead')},{site.serve('/feed', rss(*news))}"
        await hall.start_bot(MOOTHALL_FEEDS_EN=feeds, **search.environment())
        thread = await inquire(hall)
        offer = await thread.wait_for(lambda message: message.selects)
        assert "Teacher" in offer.author_name and "No news came from: 127.0.0.1" in offer.text

        await hall.stop_bot()
        await hall.start_bot()
        site.serve("/feed", rss(*news, ("Talks resume", site.url("/talks")), date=formatdate(usegmt=True)))
        await hall.press(hall.ren, offer, "More news")
        again = await thread.wait_for(lambda message: message.selects, after=offer)
        assert [option["label"] for option in again.selects[0]["options"]] == ["3. Talks resume"]

        await (await hall.ren.select(offer, "1")).reply()
        point = await node(thread, 2)
        assert "Reporter" in point.author_name and "Asked by Ren" in point.text
        assert "Found in source: “" in point.text and site.url() in point.text
        await hall.press(hall.mika, await node(thread, 1), "Papers")
        papers = (await node(thread, 5)).text
        assert "Ada Khan, Ben Ito, Cy Roe · 2024 · DOI 10.1000/nf" in papers and "worms" not in papers

        await hall.press(hall.mika, point, "Questions")
        question, feedback = await node(thread, 7), await node(thread, 9)
        assert "Critic" in question.author_name and "Yes: It helps" in question.text
        assert "Teacher" in feedback.author_name and "#7" in feedback.text and "Missing:" in feedback.text

        thread.archive()
        await hall.press(hall.ren, question, "No")
        assert "Case for No" in (await node(thread, 11)).text

        calls = [await member.click(question, "Debate this") for member in (hall.mika, hall.ren)]
        debate = await hall.channel.next_thread()
        assert all([str(debate.id) in (await call.reply()).text for call in calls])
        await debate.wait_for(has(question.jump_url))
        outcome = await thread.wait_for(is_node(12), 60)
        assert str(debate.id) in outcome.text and "16/20" in outcome.text and "From #7" in outcome.text
        assert any(PARAGRAPHS[0] in source.text for source in (await hall.state(debate)).sources)

    await hall.ask(hall.ren, thread, "inquiry map")
    [picture] = (await thread.wait_for(lambda message: message.attachments)).attachments
    assert Image.open(BytesIO(picture.data)).format == "PNG"
    [file] = (await (await hall.ren.command(thread, "debate export", format="json")).reply()).attachments
    nodes = json.loads(file.data)["nodes"]
    assert [each["parent"] for each in nodes] == [None, 1, 1, 1, 1, 2, 2, 2, 2, 7, 7, 7]
    assert nodes[6]["link"] == question.jump_url and nodes[9]["asked_by"] == "Ren"


async def test_branches_do_not_wait_for_each_other_and_two_clicks_make_one_set(hall):
    await hall.start_bot()
    thread = await inquire(hall, topic="難民と国境の問題")
    slow, quick = await node(thread, 2), await node(thread, 4)
    assert "記者" in slow.author_name and "出典なし" in slow.text
    hall.model.queue(Hang())
    await hall.press(hall.mika, slow, "掘り下げる")
    await hall.model.received(2)
    assert "already on its way" in await hall.press(hall.ren, slow, "掘り下げる")
    await hall.press(hall.ren, quick, "掘り下げる")
    first = await node(thread, 5)
    assert first.jump_url in await hall.press(hall.mika, quick, "掘り下げる")

    await hall.stop_bot()
    await hall.start_bot()
    await node(thread, 10)
    state = await hall.state(thread)
    made = [(each.parent, each.asked_by.name) for each in state.nodes.values()]
    assert made[4:] == [(4, "Ren")] * 3 + [(2, "Mika")] * 3 and state.status == "resting"

    hall.model.queue("Sorry.", '{"questions": []}')
    await hall.press(hall.ren, first, "問いを作る")
    report = await thread.wait_for(has("形式が正しくありません"))
    assert len((await hall.state(thread)).nodes) == 10
    await hall.press(hall.ren, report, "もう一度")
    assert "べきか" in (await node(thread, 13)).text


@pytest.mark.parametrize("way", ["forget", "retention"])
async def test_notes_questions_and_who_asked_leave_the_database(hall, way):
    await hall.start_bot()
    zoe = hall.guild.add_member("Zoltanka")
    thread = await inquire(hall, topic="Exams and AI tools")
    point = await node(thread, 4)
    await zoe.say(thread, "Lunch is at quarter past noon")
    assert "use Note" in await hall.ask(zoe, thread, "debate say", text="A copy that nobody could erase")
    form = await zoe.click(point, "Note")
    await (await zoe.submit_modal(form, text="My uncle keeps pangolins in Leeds")).reply()
    note = await node(thread, 5)
    await zoe.say(thread, "Should my aunt sell her zeppelin?", reply_to=note)
    question = await node(thread, 6)
    echo = {"title": "A sale", "explanation": "Asked whether my aunt sell her zeppelin, people differ."}
    hall.model.queue(json.dumps({"cases": [echo]}))
    reopened = await (await zoe.command(thread, "inquiry open", node=6)).reply()
    await hall.press(zoe, reopened, "Yes")
    case = await node(thread, 7)
    secrets = ("pangolins", "zeppelin", "Zoltanka", str(zoe.id))
    assert all(map(hall.on_disk, secrets)) and not hall.on_disk("quarter past")

    if way == "forget":
        await hall.press(zoe, await (await zoe.command(thread, "moothall forget")).reply(), "Erase")
        await thread.wait_for(lambda message: message is case and "Zoltanka" not in message.text)
        assert not any(word in post.text for word in secrets for post in (note, question, case))
    else:
        await Service(hall.deps, None).privacy.expire("discord", -1)
    assert not any(map(hall.on_disk, secrets))
    assert "erased" in await hall.press(hall.mika, note, "Key points")
    await hall.press(hall.mika, case, "Key points")
    assert "From #7" in (await node(thread, 8)).text


async def test_a_private_inquiry_and_its_debate_stay_private(hall, monkeypatch):
    await hall.start_bot()
    hall.channel.deny(hall.discord.bot_user, "create_private_threads")
    refusal = await hall.ask(hall.mika, hall.channel, "inquiry start", topic="Secret", private=True)
    assert "I lack Create Private Threads" in refusal
    for target in (hall.discord.bot_user, hall.guild.everyone):
        hall.channel.allow(target, "create_private_threads")
    thread = await with_questions(hall, "Secret ballots", private=True)

    # The bot goes down just as the debate is about to report its outcome.
    async def fail(inquiries, place, state, record):
        if isinstance(state.opened, Opened) and isinstance(record.event, Rested):
            reporting.set()
            raise DeliveryDelayed

    reporting = asyncio.Event()
    with monkeypatch.context() as patch:
        patch.setattr(Inquiries, "take_outcome", fail)
        patch.setattr("bot.engine.sessions._SHUTDOWN_GRACE", 0.01)
        await hall.press(hall.mika, await node(thread, 5), "Debate this")
        debate = await hall.channel.next_thread()
        await asyncio.wait_for(reporting.wait(), 60)
        await hall.stop_bot()
    await hall.start_bot()
    await debate.wait_for(is_rest)
    await node(thread, 9)
    assert thread.private and debate.private and not hall.channel.messages

    ids = [(await hall.state(place)).id for place in (thread, debate)]
    for command in ("debate history", "moothall usage"):
        hidden, shown = [await hall.ask(m, hall.channel, command) for m in (hall.ren, hall.mika)]
        assert all(title in shown and title not in hidden for title in ("Secret", "Should"))
    for command in ("debate status", "debate export"):
        assert all(["no discussion" in await hall.ask(hall.ren, hall.channel, command, id=i) for i in ids])
    assert await hall.ren.autocomplete(hall.channel, "debate status", id="") == []
    assert "Secret" in await hall.ask(hall.organiser, hall.channel, "debate history")

    thread.add_member(hall.ren)
    await hall.press(hall.ren, await thread.wait_for(has("opened a debate")), "Join the debate")
    assert debate.is_visible_to(hall.ren) and len(hall.channel.threads) == 2
    await hall.ask(hall.mika, debate, "debate stop")
    await debate.wait_for(has("ended the debate"))
    assert len((await hall.state(thread)).nodes) == 9


async def test_papers_on_a_japanese_topic_are_sought_in_english_too(hall):
    async with LoopbackSearch(matching=True) as search:
        papers = Work("宿題の効果", "宿題の禁止と学力。"), Work("Homework and marks", "Schools set homework.")
        search.offer(*papers, on="openalex")
        await hall.start_bot(**search.environment())
        thread = await inquire(hall, topic="学校は宿題を禁止すべきか")
        await node(thread, 4)
        hall.model.queue(json.dumps({"text_1": "Should schools ban homework?"}))
        await hall.press(hall.mika, await node(thread, 1), "論文")
        found = (await node(thread, 5)).text
    assert "宿題の効果" in found and "Homework and marks" in found


async def test_a_server_sets_its_own_feeds_and_members_give_their_own_topic(hall):
    async with Site() as site:
        await hall.start_bot(MOOTHALL_FEEDS_EN=site.serve("/default", rss(("Default story", site.url()))))
        own = site.serve("/own", rss(("Our story", site.url("/ours"))))
        assert "Manage Server" in await hall.ask(hall.mika, hall.channel, "inquiry feeds", add=own)
        assert "no RSS" in await hall.ask(hall.organiser, hall.channel, "inquiry feeds", add=site.url())
        assert own in await hall.ask(hall.organiser, hall.channel, "inquiry feeds", add=own)
        thread = await inquire(hall)
        offer = await thread.wait_for(has("Our story"))
        assert "default feeds" in await hall.ask(hall.organiser, hall.channel, "inquiry feeds", remove=1)
        await hall.press(hall.mika, offer, "More news")
        await thread.wait_for(has("Default story"))
    await hall.ren.submit_modal(await hall.ren.click(offer, "Own topic"), text="City bees")
    assert "City bees" in (await node(thread, 1)).text
    assert "MOOTHALL" in await hall.press(hall.ren, await node(thread, 4), "Papers")
    [suggestion] = await hall.ren.autocomplete(thread, "inquiry open", node="bees")
    assert suggestion == ("#1 Topic · City bees", 1)


async def test_a_deleted_note_leaves_the_feedback_that_quotes_a_question_made_from_it(hall):
    await hall.start_bot()
    thread = await inquire(hall, topic="Exams and AI tools")
    message = await hall.ren.say(thread, "I hear my aunt sell her zeppelin", reply_to=await node(thread, 4))
    asked = ("Is honey a fair wage?", "Should my aunt sell her zeppelin?", "Can schools teach flying?")
    questions = [{"question": each, "yes_view": "Good.", "no_view": "Bad."} for each in asked]
    hall.model.queue(json.dumps({"questions": questions}))
    await hall.press(hall.mika, await node(thread, 5), "Questions")
    feedback = await node(thread, 9)
    assert "zeppelin" in feedback.text
    await message.delete()
    await thread.wait_for(lambda post: post is feedback and "zeppelin" not in post.text)


async def test_a_reply_that_overtakes_its_post_s_receipt_is_still_a_note(hall, monkeypatch):
    await hall.start_bot()
    store, looked_up = hall.deps.store, asyncio.Event()
    thread = await inquire(hall, topic="Exams and AI tools")
    point, mark_delivered = await node(thread, 4), store.log.mark_delivered
    before = (await hall.state(thread)).last_seq

    async def held_back(discussion, seq, receipts, idle):
        if receipts and seq > before:
            await looked_up.wait()
        await mark_delivered(discussion, seq, receipts, idle)

    async def noticed(look_up, discussion):
        found = await look_up(discussion)
        looked_up.set()
        return found

    monkeypatch.setattr(store.log, "mark_delivered", held_back)
    await hall.ren.say(thread, "A first note", reply_to=point)
    note = await node(thread, 5)
    for owner, name in ((store.log, "receipts"), (store.catalogue, "header")):
        monkeypatch.setattr(owner, name, partial(noticed, getattr(owner, name)))
    await hall.mika.say(thread, "A quick answer", reply_to=note)
    assert "From #5" in (await node(thread, 6)).text
