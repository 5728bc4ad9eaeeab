"""Carries out the weekly tasks that are due. Each is marked done afterwards, and is safe to begin again."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

import discord

from bot.core.causes import Cause
from bot.core.discussion import Place, new_id
from bot.core.errors import Conflict, FetchError, MoothallError, StoreError
from bot.core.events import Member, Opening
from bot.core.sources import Document
from bot.discord_ui.client import Moothall
from bot.discord_ui.markup import escape, to_messages
from bot.discord_ui.opening import ARCHIVE_AFTER, announcement, open_thread, thread_name
from bot.discord_ui.options import FRONT
from bot.discord_ui.permissions import Parent
from bot.discord_ui.sending import DEADLINE, DISCORD_ERRORS, NO_PINGS, is_passing, within
from bot.engine.outbox import DeliveryDelayed
from bot.features.debate.service import Debates
from bot.features.schedule import rules
from bot.features.schedule.channels import (
    can_post,
    find_post,
    last_message,
    reopened,
    send_post,
    usable_channel,
)
from bot.features.schedule.service import Schedules
from bot.features.schedule.state import Ballot, Schedule
from bot.features.schedule.views import ballot_post, notice_post, result_post
from bot.views.strings import say

log = logging.getLogger(__name__)
_AT_ONCE = 8
_LONGEST_RETRY_WAIT = 900


class Scheduler:
    """Asks the database what is due. With no timers, a restart or a jump of the clock needs no care."""

    interval = 10.0

    def __init__(self, bot: Moothall) -> None:
        self._bot = bot
        self._schedules = bot.service.of(Schedules)
        self._busy: set[str] = set()
        self._slots = asyncio.Semaphore(_AT_ONCE)
        # A draw can wait minutes for feeds and the model, which must not make other servers' debates late.
        self._drawing_slots = asyncio.Semaphore(_AT_ONCE)
        self._woken = asyncio.Event()

    def wake(self) -> None:
        self._woken.set()

    async def run(self) -> None:
        await self._bot.wait_until_ready()
        while True:
            self._woken.clear()
            for server in await self._bot.service.retrying(self._schedules.due):
                if server not in self._busy and self._is_ours(int(server)):
                    self._busy.add(server)
                    self._bot.tasks.start(self._serve(server))
            with suppress(TimeoutError):
                await within(self._woken.wait(), self.interval)

    def _is_ours(self, server: int) -> bool:
        bot = self._bot
        on_our_shard = not bot.shard_ids or (server >> 22) % (bot.shard_count or 1) in bot.shard_ids
        return on_our_shard and bot.options.allows(server)

    async def _serve(self, server: str) -> None:
        wait = self.interval
        try:
            while True:
                try:
                    async with self._slots:
                        task = await self._do_next(server, may_draw=False)
                    if task is None:
                        return
                    if task == "draw":
                        async with self._drawing_slots:
                            await self._do_next(server, may_draw=True)
                    continue
                except (StoreError, DeliveryDelayed, *DISCORD_ERRORS) as error:
                    log.warning("The weekly debate in server %s is delayed: %s", server, type(error).__name__)
                except Exception:
                    log.exception("The weekly debate in server %s failed", server)
                await asyncio.sleep(wait)
                wait = min(wait * 2, _LONGEST_RETRY_WAIT)
        finally:
            self._busy.discard(server)

    async def _do_next(self, server: str, may_draw: bool) -> rules.WeeklyTask | None:
        """Carries out the task that is due, if any, and returns it. A draw waits for `may_draw`."""
        guild = self._bot.get_guild(int(server))
        if guild is None:
            await self._schedules.removed_from(server)
        if guild is None or guild.unavailable:
            return None
        schedule, now = await self._schedules.load(server), self._bot.service.now()
        task = rules.next_task(schedule, now)
        if task is None or task[1] > now:
            # Saved for its time, which is no longer the one that was stored.
            await self._schedules.change(server, lambda unchanged: unchanged)
            return None
        if may_draw or task[0] != "draw":
            await WeeklyTasks(self._bot, guild).carry_out(task[0], schedule)
        return task[0]


async def start_debate(
    bot: Moothall, server: str, ballot: Ballot, find_channel: Callable[[], Awaitable[Parent]]
) -> None:
    assert bot.user and ballot.winner
    service = bot.service
    starter = Member(id=str(bot.user.id), name=say(ballot.language, "schedule.starter"))
    articles = await _article(bot, ballot)

    async def go_on() -> None:
        """Goes on with a debate that an earlier attempt stored, perhaps without its article."""
        async with service.held(ballot.id) as state:
            for article in [] if state.references else articles:
                with suppress(MoothallError):
                    await service.discussions.add_reference(ballot.id, starter, article)

    async def begin(place: Place) -> str:
        # Giving up on the database would archive the thread of a debate that it may have stored.
        try:
            await service.retrying(
                partial(service.discussions.start, opened, place, articles, discussion=ballot.id)
            )
        except Conflict:
            await service.retrying(go_on)
        return ballot.id

    if header := await service.header(ballot.id):
        place = header.place
        await go_on()
    else:
        channel = await find_channel()
        # A motion from the server's own list may be in the other language.
        opened = await service.of(Debates).plan(server, starter, ballot.winner.text, locale=ballot.language)
        _, place = await bot.starter.start(channel, opened, (), partial(_thread, bot, ballot), begin)
    await service.of(Schedules).change(
        server, partial(rules.ballot_changed, ballot=ballot.id, thread=place.thread)
    )


async def _article(bot: Moothall, ballot: Ballot) -> list[Document]:
    if not (ballot.winner and ballot.winner.url):
        return []
    try:
        return [await bot.service.read_url(ballot.winner.url)]
    except FetchError as error:
        log.info("Discussion %s starts without its article: %s", ballot.id, error.key)
        return []


async def _thread(bot: Moothall, ballot: Ballot, channel: Parent, opened: Opening) -> discord.Thread:
    content = announcement(opened).content
    if message := await find_post(channel, ballot.sent_after, lambda sent: sent.content == content):
        if isinstance(message.channel, discord.Thread):
            return await reopened(message.channel)
        with suppress(discord.NotFound):
            return await reopened(await message.fetch_thread())
        return await message.create_thread(name=thread_name(opened), auto_archive_duration=ARCHIVE_AFTER)
    sending = partial(rules.ballot_changed, ballot=ballot.id, sent_after=last_message(channel))
    await bot.service.of(Schedules).change(str(channel.guild.id), sending)
    try:
        return await open_thread(channel, opened)
    except MoothallError as error:
        # No member is there to try again when Discord itself is in trouble.
        if error.values.get("code") in (429, *range(500, 600)):
            raise DeliveryDelayed from None
        raise


class WeeklyTasks:
    def __init__(self, bot: Moothall, guild: discord.Guild) -> None:
        self._bot = bot
        self._guild = guild
        self._server = str(guild.id)
        self._schedules = bot.service.of(Schedules)
        self._change = partial(self._schedules.change, self._server)

    async def carry_out(self, task: rules.WeeklyTask, schedule: Schedule) -> None:
        """Does one task. It raises only for trouble that may pass; any other ends in a notice."""
        try:
            await self._carry_out(task, schedule)
        except StoreError:
            raise
        except MoothallError as error:
            await self._give_up(task, schedule, error)
        except discord.HTTPException as error:
            if is_passing(error):
                raise
            key = "discord.not_opened" if task == "debate" else "schedule.refused"
            await self._give_up(task, schedule, MoothallError(key, code=error.code or error.status))

    async def _carry_out(self, task: rules.WeeklyTask, schedule: Schedule) -> None:
        ballot = schedule.ballot
        if task == "draw":
            await self._channel(schedule.channel, schedule)
            await self._schedules.draw(self._server, schedule)
        elif ballot is None:
            await within(self._send_notice(schedule), DEADLINE)
        elif task == "offer":
            await within(self._offer(schedule, ballot), DEADLINE)
        elif task == "count":
            await self._schedules.count(self._server)
        elif task == "debate":
            channel = partial(self._channel, ballot.channel, schedule)
            await start_debate(self._bot, self._server, ballot, channel)
        else:
            await within(self._show_result(ballot), DEADLINE)
            await self._schedules.wrap_up(self._server, ballot.id)

    async def _give_up(self, task: rules.WeeklyTask, schedule: Schedule, error: MoothallError) -> None:
        log.warning("The weekly task %s failed in server %s: %s", task, self._server, error.key)
        ballot, notice = schedule.ballot, schedule.notice
        if ballot and task == "debate":
            await self._change(lambda current: rules.not_started(current, ballot, Cause.of(error)))
        elif ballot and task == "wrap_up":
            await self._schedules.wrap_up(self._server, ballot.id)
        elif notice and task == "tell":
            await self._change(lambda current: rules.notice_sent(current, notice.id))
        else:
            await self._change(partial(rules.paused, cause=Cause.of(error), notice=new_id()))

    async def _channel(self, channel_id: str, schedule: Schedule) -> Parent:
        settings = await self._bot.service.policies.settings(self._server)
        language = await self._schedules.language(self._server, schedule)
        return usable_channel(self._guild, channel_id, settings, language)

    async def _offer(self, schedule: Schedule, ballot: Ballot) -> None:
        assert schedule.timing
        channel = await self._channel(ballot.channel, schedule)
        message = await find_post(channel, ballot.sent_after, partial(_has_buttons_of, ballot.id))
        if message is None:
            now = self._bot.service.now()
            closes_at = rules.closing_time(schedule.timing, ballot.closes_at, now)
            await self._change(
                partial(
                    rules.ballot_changed,
                    ballot=ballot.id,
                    closes_at=closes_at,
                    sent_after=last_message(channel),
                )
            )
            [part] = to_messages(
                ballot_post(ballot.model_copy(update={"closes_at": closes_at}), schedule.timing)
            )
            text = partial(say, ballot.language)
            part = replace(part, content=f"{escape(text('schedule.your_time'))} <t:{closes_at:.0f}:F>")
            title = text("schedule.ballot_thread", week=ballot.week)
            message = await send_post(channel, part, title, ballot.id, f"vote-{ballot.id}")
        await self._change(
            partial(rules.ballot_changed, ballot=ballot.id, message=str(message.id), sent_after=None)
        )

    async def _show_result(self, ballot: Ballot) -> None:
        channel = self._guild.get_channel(int(ballot.channel))
        if not isinstance(channel, Parent):
            return
        message_id = int(ballot.message or 0)
        if not message_id:
            # It was called off while its post was in doubt.
            found = await find_post(channel, ballot.sent_after, partial(_has_buttons_of, ballot.id))
            if found is None:
                return
            message_id = found.id
        holder: discord.TextChannel | discord.Thread
        if isinstance(channel, discord.ForumChannel):
            thread = await self._guild.fetch_channel(message_id)
            assert isinstance(thread, discord.Thread)
            holder = await reopened(thread)
        else:
            holder = channel
        [part] = to_messages(
            result_post(ballot, Place(FRONT, self._server, ballot.channel, ballot.thread).link())
        )
        message = holder.get_partial_message(message_id)
        await message.edit(content=None, embed=part.embed, view=None, allowed_mentions=NO_PINGS)

    async def _send_notice(self, schedule: Schedule) -> None:
        """Posts the notice in the schedule's channel, or else where the server takes system messages."""
        notice, own = schedule.notice, self._guild.get_channel(int(schedule.channel))
        assert notice
        places = [c for c in (own, self._guild.system_channel) if isinstance(c, Parent) and can_post(c)]
        if places:
            channel, language = places[0], await self._schedules.language(self._server, schedule)
            part = to_messages(notice_post(language, notice, channel is own))[0]
            found = None
            with suppress(discord.Forbidden):
                found = await find_post(channel, notice.sent_after, lambda sent: sent.content == part.content)
            if found is None:
                await self._change(
                    partial(rules.notice_sending, notice=notice.id, sent_after=last_message(channel))
                )
                await send_post(channel, part, say(language, "schedule.title"), "", f"notice-{notice.id}")
        await self._change(partial(rules.notice_sent, notice=notice.id))


def _has_buttons_of(ballot: str, message: discord.Message) -> bool:
    rows = (row for row in message.components if isinstance(row, discord.ActionRow))
    return any(f":{ballot}:" in (item.custom_id or "") for row in rows for item in row.children)
