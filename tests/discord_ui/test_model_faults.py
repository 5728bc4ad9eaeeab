"""What members see when the model fails."""

import pytest

from tests.standins.hall import has, is_rest, is_statement
from tests.standins.models.script import Blocked, Cut, Hang, Refuse, Say


def can_continue(message):
    return any(button.label in ("Continue", "再開") for button in message.buttons)


@pytest.mark.parametrize(
    ("action", "words"),
    [
        (Refuse("bad_key"), "did not accept the key"),
        (Refuse("unknown_model"), "was not found"),
        (Refuse("day_quota"), "daily quota"),
        (Cut(), "broke off"),
    ],
)
async def test_a_fault_pauses_with_its_own_message_and_continue_goes_on(hall, action, words):
    hall.model.respond = lambda request: action
    thread = await hall.debate(rounds=1)

    notice = await thread.wait_for(can_continue, timeout=30)
    assert words in notice.text
    assert words in await hall.ask(hall.ren, thread, "debate status")
    assert not any(map(is_statement, thread.messages))

    hall.model.respond = hall.debater
    await hall.press(hall.mika, notice, "Continue")
    await thread.wait_for(is_rest)
    assert len(list(filter(is_statement, thread.messages))) == 3


@pytest.mark.parametrize(("action", "words"), [(Blocked(), "content filter"), (Say(""), "empty reply")])
async def test_a_blocked_or_empty_reply_is_a_notice_and_never_speech(hall, action, words):
    hall.model.respond = lambda request: action
    thread = await hall.debate(rounds=1)

    assert not (await thread.wait_for(has(words))).webhook_id
    assert not any(map(is_statement, thread.messages))


async def test_a_hanging_model_meets_its_deadline_and_stop_still_works(empty_hall):
    hall = empty_hall
    hall.model.respond = lambda request: Hang()
    await hall.start_bot(MOOTHALL_MODEL_TIMEOUT="1")
    thread = await hall.debate("学校でスマホを禁止すべきか")

    notice = await thread.wait_for(can_continue)
    assert "TIMEOUT" in notice.text
    await hall.press(hall.mika, notice, "中止")
    await thread.wait_for(has("討論を終了しました"))


async def test_a_wait_for_the_rate_limit_is_shown_with_its_length(empty_hall):
    await empty_hall.start_bot(MOOTHALL_RPM="2")
    thread = await empty_hall.debate()

    assert "About" in (await thread.wait_for(has("requests a minute"))).text
    assert empty_hall.model.count + empty_hall.model.positions_asked == 2


@pytest.mark.parametrize(
    ("fault", "words"), [("minute_quota", "quota for this minute"), ("overloaded", "overloaded")]
)
async def test_a_passing_fault_is_a_visible_wait_that_stop_ends(hall, fault, words):
    hall.model.respond = lambda request: Refuse(fault, retry_after=30)
    thread = await hall.debate()

    wait = await thread.wait_for(has(words))
    assert "About" in wait.text
    await hall.ask(hall.mika, thread, "debate stop")
    await hall.discord.until(lambda: wait.deleted)


async def test_a_judge_that_fails_its_check_shows_measures_and_triggers_nothing(hall):
    hall.debater.can_judge = False
    thread = await hall.rested_debate(rounds=4)

    assert "Repeated wording" in (await thread.wait_for(has("Not scored"))).text
    assert "Stated reasons" not in thread.transcript()
