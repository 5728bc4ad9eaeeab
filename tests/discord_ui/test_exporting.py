import json

from tests.standins.hall import is_statement


async def test_an_export_is_sent_privately_and_links_to_each_post(hall):
    thread = await hall.rested_debate(rounds=1)
    reply = await (await hall.ren.command(thread, "debate export", format="json")).reply()
    [file] = reply.attachments
    lines = json.loads(file.data)["lines"]
    assert reply.ephemeral
    assert [line["link"] for line in lines if line["kind"] == "statement"] == [
        message.jump_url for message in thread.messages if is_statement(message)
    ]
