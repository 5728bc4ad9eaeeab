import asyncio
import os
from pathlib import Path

from bot.discord_ui.typing_indicator import HINT_PREFIX
from tests.standins.debater import Debater
from tests.standins.hall import has
from tests.standins.models.calls import openai_calls
from tests.standins.models.script import Hang
from tests.standins.team import (
    SHELF,
    TABLE,
    TASK,
    call,
    configure,
    finish,
    opened_in_excel,
    own_librarian,
    results_in,
    send,
    serve_libraries,
    tools_in,
)
from tests.standins.web import Site


async def start(hall, *script, task=TASK, by=None, **options):
    hall.model.queue(*script)
    reply = await hall.ask(by or hall.mika, hall.channel, "research start", task=task, **options)
    assert "/channels/" in reply, reply
    return await hall.channel.next_thread()


async def test_workers_post_as_themselves_and_the_csv_is_attached(hall):
    hall.model.respond = own_librarian()
    async with Site() as site:
        thread = await start(hall, task=f"{TASK}: {' '.join(serve_libraries(site))}")
        answer = await thread.wait_for(lambda message: message.attachments, timeout=60)
    names = [message.author_name for message in thread.messages if message.webhook_id]
    assert names == ["🔎 Web researcher", "🗂️ File clerk", "🧭 Supervisor"]
    assert opened_in_excel(answer.attachments[0].data) == TABLE

    page = await (await hall.ren.click(answer, "Show steps")).reply()
    assert page.ephemeral and "page 1 of" in page.text and "tokens: 120 in, 30 out" in page.text
    assert "Supervisor → Web researcher" in page.text and "fetch gave" in page.text

    task, hall.model.respond = (await hall.state(thread)).id, Debater()
    choices = await hall.ren.autocomplete(hall.channel, "debate start", topic="Fees", research="")
    assert task in str(choices)
    debate = await hall.debate(research=task, rounds=1)
    await debate.wait_for(has("Findings: Compare"))

    await hall.ask(hall.mika, thread, "debate delete")
    assert not Path(os.environ["MOOTHALL_HOME"], "tasks", task).exists()


async def test_progress_additions_stop_and_a_paged_trace(hall):
    going = asyncio.Event()

    async def later(request):
        await going.wait()
        return openai_calls(*[("write_file", {"name": "a.txt", "text": "word " * 200})] * 8)

    hall.model.respond = later
    thread = await start(hall, send("file-clerk"), task="図書館を比べて")
    await thread.wait_for(has("ファイル係が作業中"))
    assert len([m for m in thread.messages if m.text.startswith(HINT_PREFIX)]) == 1
    await hall.ren.say(thread, "日曜日も調べて", attachments={"photo.png": b"\x89PNG\0\1\2\3\4"})
    await thread.wait_for(has("photo.png"))
    while not await hall.points(thread):
        await asyncio.sleep(0.01)
    hall.model.queue(Hang())
    going.set()
    await hall.model.received(3)
    assert "日曜日も調べて" in hall.model.requests[2].user and "photo.png" in hall.model.requests[2].user

    await hall.ask(hall.mika, thread, "debate stop")
    await hall.model.requests[2].disconnected.wait()
    page = await (await hall.ren.command(thread, "research steps")).reply()
    await (await hall.ren.click(page, "Next")).acknowledged()
    await hall.discord.changed.until(lambda: "page 2 of" in page.text, 30, lambda: "the next page")


async def test_a_stop_hands_over_the_files_and_the_work_can_go_on(hall):
    write = call("write_file", name="hours.csv", text="North,9-17,=1")
    thread = await start(hall, send("file-clerk"), write, Hang())
    await hall.model.received(3)
    await hall.ask(hall.mika, thread, "debate stop")
    handed = await thread.wait_for(lambda message: message.attachments)
    assert opened_in_excel(handed.attachments[0].data) == [["North", "'9-17", "'=1"]]
    assert "before the stop" in handed.text and (await hall.state(thread)).status == "ended"

    hall.model.queue("Written.", finish())
    await hall.ask(hall.mika, thread, "debate continue")
    assert not (await thread.wait_for(has("Here it is."))).attachments
    assert results_in(hall.model.requests[3]) == ["Wrote hours.csv."]


async def test_the_operator_s_tools_need_a_listing_a_role_and_an_organiser_s_approval(hall):
    configure(shelf=SHELF | {"discord": ["shelve"]})
    role = hall.guild.add_role("Helpers")
    helper = hall.guild.add_member("Helper", roles=[role])

    async def workers_for(member):
        await (await start(hall, finish(), by=member)).wait_for(has("Here it is."))
        return hall.model.requests[-1].schema["properties"]["next"]["enum"]

    assert "tool-operator" not in await workers_for(helper)
    assert "Manage Server" in await hall.ask(helper, hall.channel, "research tools", role=role)
    assert "shelf" in await hall.ask(hall.organiser, hall.channel, "research tools", role=role)
    assert "tool-operator" not in await workers_for(hall.mika)

    shelve = [call("shelf__shelve", title=title) for title in ("Emma\u202e", "Kim", "Ada")]
    thread = await start(hall, send("tool-operator"), *shelve, "Two are shelved.", finish(), by=helper)
    asking = await thread.wait_for(has("Emma"), timeout=60)
    assert tools_in(hall.model.requests[-1]) == ["shelf__shelve"] and "u202e" in asking.text
    assert (await hall.state(thread)).status == "resting"
    assert "Manage Server" in await hall.press(helper, asking, "Approve")
    await hall.ren.say(thread, "Shelve mine too")
    await thread.wait_for(has("Start your own"))
    assert "Start your own" in await hall.ask(hall.ren, thread, "debate say", text="Shelve mine too")

    await hall.press(hall.organiser, asking, "Approve")
    second = await thread.wait_for(has("Kim"))
    assert "not waiting" in await hall.press(hall.organiser, asking, "Approve")
    await hall.press(hall.organiser, second, "Refuse")
    await hall.press(hall.organiser, await thread.wait_for(has("Ada")), "Approve")
    await thread.wait_for(has("Here it is."))
    # The server kept its state while people made up their minds.
    assert results_in(hall.model.requests[-2])[1:] == [
        "A person refused this call.",
        "Shelved Ada; the shelf holds 2.",
    ]

    await hall.ask(hall.organiser, hall.channel, "research tools", off=True)
    hall.model.queue(finish("No more tools."))
    await helper.say(thread, "And another?")
    await thread.wait_for(has("No more tools."))
    assert "tool-operator" not in hall.model.requests[-1].schema["properties"]["next"]["enum"]


async def test_words_and_attachments_leave_the_log_the_folder_and_the_thread(hall):
    words, row = "my cousin owes the library forty pounds", ["Quillon", "Zanzibar Road"]
    thread = await start(hall, finish(), file=("own.txt", b"Marmalade accounts"))
    await thread.wait_for(has("Here it is."))
    hall.model.queue(
        send("file-clerk", f"Note that {words}."),
        openai_calls(("read_file", {"name": "people.csv"}), ("read_file", {"name": "own.txt"})),
        call("write_csv", name="out.csv", rows=[["Who", "Where", "Note"], [*row, words]]),
        f"I noted that {words}.",
        finish("Noted."),
    )
    message = await hall.ren.say(thread, words, attachments={"people.csv": ",".join(row).encode()})
    answer = await thread.wait_for(lambda each: each.webhook_id and each.attachments)
    assert hall.on_disk("Quillon") and b"cousin" in answer.attachments[0].data

    await message.delete()
    await hall.discord.changed.until(
        lambda: b"cousin" not in answer.attachments[0].data, 30, lambda: "a new file"
    )
    assert opened_in_excel(answer.attachments[0].data) == [["Who", "Where", "Note"], ["[…]"] * 3]
    assert not hall.on_disk("Quillon") and not hall.on_disk("cousin") and "cousin" not in str(thread.messages)

    assert hall.on_disk("Marmalade")
    confirmation = await (await hall.mika.command(thread, "moothall forget")).reply()
    await (await hall.mika.click(confirmation, confirmation.buttons[0].label)).acknowledged()
    await hall.discord.changed.until(lambda: thread.name == "(erased)", 30, lambda: "the thread's new name")
    assert not hall.on_disk("Marmalade") and not hall.on_disk("opening hours")
