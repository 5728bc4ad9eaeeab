"""Members hold both sides, and the bot chairs."""

import asyncio

import pytest

from tests.standins.hall import has, is_rest
from tests.standins.models.script import Refuse

READING = b"Exam tools\n\nIn the pilot, marking took twice as long as before. Nobody was caught cheating."
MISQUOTED = 'The handout says "marking took half as long as before", so exams would cost less.'
AGAINST = "Exams would stop measuring what students know, because the tools would answer for them."


async def begun(hall, **options):
    thread = await hall.debate(preset="members", **options)
    card = await thread.wait_for(has("Take a side"))
    await hall.press(hall.ren, card, "Argue for")
    await hall.press(hall.organiser, card, "Argue against")
    await thread.wait_for(has("🎤 For: Ren"))
    return thread, card


async def test_a_whole_debate_with_a_misquotation_and_a_restart(hall):
    hall.model.queue("Who pays?", "Who checks?")
    thread, card = await begun(hall, rounds=1, file=("handout.txt", READING))
    assert (
        "Promoter" not in card.text
        and "For: Who pays?\nAgainst: Who checks?" in thread.transcript().replace("    ", "")
    )

    await hall.ren.say(thread, "ok one sec")
    await hall.ren.say(thread, "how long do we have?")
    await hall.stop_bot()
    await hall.start_bot()
    speech = await hall.ren.say(thread, MISQUOTED)
    note = await thread.wait_for(has("The reading says"))
    await thread.wait_for(has("🎤 Against"))
    await hall.mika.say(thread, "What about students who cannot pay?")
    await hall.organiser.say(thread, AGAINST)
    rest = await thread.wait_for(is_rest)

    assert "✗" in note.text and "twice as long" in note.text and speech.jump_url in note.text
    assert "Ren" not in note.text
    feedback = await hall.press(hall.ren, rest, "Private feedback")
    assert "A quotation to check" in feedback and "twice as long" in feedback
    await hall.press(hall.mika, rest, "Finish")
    recap = await thread.wait_for(has("Recap"))
    assert "✗" in recap.text and "Ren" not in recap.text and "argued better" not in recap.text
    assert "cannot pay" in recap.text and "one sec" not in recap.text
    assert {message.author_name for message in thread.messages if message.webhook} == {"🟢 Moderator"}
    for kind in ("md", "html", "json", "argdown", "png"):
        export = await (await hall.mika.command(thread, "debate export", format=kind)).reply()
        assert kind == "png" or b"half as long" in export.attachments[0].data

    await hall.press(hall.ren, await (await hall.ren.command(thread, "moothall forget")).reply(), "Erase")
    await thread.wait_for(has("changed or erased"))
    assert not hall.on_disk("half as long") and "half as long" not in note.text


async def test_the_chair_sees_sides_and_no_names_and_invites_the_quiet(hall):
    thread, _ = await begun(hall, rounds=2)
    await hall.ren.say(thread, "Exams should allow the tools, because every workplace does.")
    await thread.wait_for(has("🎤 Against"))
    await hall.organiser.say(thread, AGAINST)

    invitation = await thread.wait_for(has("Not spoken yet"))

    prompt = hall.model.requests[-1].user
    assert AGAINST in prompt and "Ren" not in prompt and "Organiser" not in prompt
    assert "Mika" not in invitation.text


async def test_a_corrected_quotation_loses_its_note(hall):
    thread = await hall.rested_debate(rounds=1, file=("handout.txt", READING))
    message = await hall.ren.say(thread, MISQUOTED)
    await thread.wait_for(has("Ren: The handout"))
    assert "✗]" in hall.model.requests[-1].user

    await message.edit(MISQUOTED.replace("half", "twice"))
    await thread.wait_for(has("changed or erased"))
    await hall.answered(hall.ren, thread, "What about cost?")

    assert "✗" not in thread.transcript() and "✓" in "".join(
        c.text for c in (await hall.state(thread)).checks.values()
    )


async def test_whoever_controls_the_debate_can_end_a_turn_but_an_old_button_ends_no_later_one(hall):
    thread, _ = await begun(hall, rounds=1)
    call = await thread.wait_for(has("🎤 For"))
    assert "can be ended by" in await hall.press(hall.guild.add_member("Sora"), call, "End this turn")

    await hall.press(hall.mika, call, "End this turn")
    await thread.wait_for(has("🎤 Against"))

    assert "Nothing from For" in thread.transcript()
    assert "is over" in await hall.press(hall.mika, call, "End this turn")
    assert (await hall.state(thread)).floor.side == "against"


async def test_members_go_on_when_the_chair_s_model_fails(hall):
    thread = await hall.debate("We should allow AI tools in exams", preset="members")
    card = await thread.wait_for(has("Take a side"))
    hall.model.queue(Refuse("bad_key"))
    await hall.press(hall.ren, card, "Argue for")
    await hall.press(hall.mika, card, "Argue against")
    await thread.wait_for(has("🎤 For: Ren"))
    assert "gives up this turn" in thread.transcript()


async def test_a_side_that_falls_silent_does_not_cost_the_other_its_closing(hall):
    thread, _ = await begun(hall, rounds=2)
    for number in (1, 2):
        await hall.discord.until(lambda n=number: sum(map(has("🎤 For"), thread.messages)) == n)
        await hall.press(hall.mika, list(filter(has("🎤 For"), thread.messages))[-1], "End this turn")
        await hall.discord.until(lambda n=number: sum(map(has("🎤 Against"), thread.messages)) == n)
        await hall.organiser.say(thread, f"{AGAINST} That is reason {number}.")
    await thread.wait_for(is_rest)


async def test_asking_for_time_is_no_speech_and_a_doubtful_one_counts_when_the_turn_ends(hall):
    thread, _ = await begun(hall, rounds=1)
    call = await thread.wait_for(has("🎤 For"))
    for text in (
        "Hmm, give me a couple of minutes to find the page",
        "いま考えをまとめているので少々お時間ください",
        "Yes, I'll cover bullying and you cover the lessons bit",
        "hmm this is hard",
        "Bullying fell by a third there.",
    ):
        await hall.ren.say(thread, text)
    while not (await hall.state(thread)).floor.remarks:
        await asyncio.sleep(0.05)

    await hall.press(hall.ren, call, "End this turn")
    await thread.wait_for(has("🎤 Against"))

    assert [each.text for each in (await hall.state(thread)).statements[1:]] == [
        "Bullying fell by a third there."
    ]
    assert "Nothing from" not in thread.transcript()


@pytest.mark.parametrize(
    "text",
    [
        'I read the handout last night. It says "the tools were free for every pupil", so there.',
        '"Scores rose by 60 percent among all the pupils" - p. 2',
        'The report says "cheating at lunch fell by half" so yes',
        "資料の「保護者は全員が禁止に大賛成だった」という部分が根拠です。",
        "資料の2ページに「成績は全員が大きく下がってしまった」って書いてあります。",
    ],
)
async def test_however_a_member_gives_words_to_the_reading_they_are_checked(hall, text):
    reading = READING if text.isascii() else "学校は一年間、生徒のスマートフォンを預かった。".encode()
    thread, _ = await begun(hall, rounds=1, file=("handout.txt", reading))
    message = await hall.mika.say(thread, text)
    assert "✗" in (await thread.wait_for(has(message.jump_url))).text
