from tests.standins.team import SHELF, TASK, call, configure, finish, results_in, send


async def test_a_chat_gets_the_files_follows_up_and_can_regenerate(endpoint, model):
    configure(shelf=SHELF)
    write = call("write_csv", name="fees", rows=[["図書館", "=1+1"]])
    model.queue(send("file-clerk"), write, "Written.", finish())
    chat = endpoint.chat("research")
    answer = await chat.say(TASK, stream=True)
    assert "File clerk" in answer.text and "```\n図書館,'=1+1\n```" in answer.text
    assert "is using write" in answer.reasoning and "shelf" not in model.requests[0].system

    model.queue(finish("It is free."))
    answer = await chat.say("Is it free?")
    assert "It is free." in answer.text and "```" not in answer.text
    assert len(await endpoint.states()) == 1

    model.queue(send("file-clerk"), call("read_file", name="fees.csv"), "Read.", finish("Still free."))
    assert "Still free." in (await chat.up_to(3).say()).text
    assert "図書館" in results_in(model.requests[-2])[0] and "It is free." not in model.requests[-1].user
