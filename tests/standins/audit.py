"""Holds a thread against its discussion's log."""

from bot.core.feature import replay
from bot.discord_ui.typing_indicator import HINT_PREFIX
from bot.views.posts import post_for


def is_rest(message):
    return any(button.label == "Finish" for button in message.buttons)


def is_hint(message):
    return message.content.startswith(HINT_PREFIX)


def posts_in(thread):
    return [m for m in thread.messages if m.from_bot and not (m.interaction or m.reply_to or is_hint(m))]


async def header_of(store, thread):
    [header] = await store.catalogue.in_threads([str(thread.id)])
    return header


async def state_of(store, thread):
    stored = await store.log.load((await header_of(store, thread)).id)
    return replay(stored.header.id, stored.records)


async def audit_posts(store, thread):
    """Every post stands once and in order. Stop the bot first."""
    state, posts = await state_of(store, thread), posts_in(thread)
    receipts = await store.log.receipts(state.id)
    assert [int(r.message_id) for r in receipts] == [post.id for post in posts], thread.transcript()
    due = [record.seq for record in state.records if post_for(state, record)]
    assert [receipt.seq for receipt in receipts if receipt.part == 0] == due
    return state


async def audit(store, thread, rounds):
    """As `audit_posts`, and every turn of the debate was taken."""
    state, posts = await audit_posts(store, thread), posts_in(thread)
    turns = [(spoke.round, spoke.speaker) for spoke in state.statements if spoke.round]
    assert turns == [(n, speaker.id) for n in range(1, rounds + 1) for speaker in state.preset.speakers]
    shown = "".join("".join(post.content for post in posts).split())
    said = ["".join(spoke.text.split()) for spoke in state.statements]
    assert [shown.count(text) for text in said] == [1] * len(said), thread.transcript()
    assert sorted(said, key=shown.index) == said
    return state
