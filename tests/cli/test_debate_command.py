import pytest

from tests.standins.hall import TOPIC
from tests.standins.models.script import Refuse
from tests.standins.web import TITLE, Site


def test_json_lines_have_the_promised_fields(moothall):
    result = moothall("debate", TOPIC, "--json")
    assert result.status == 0
    assert all({"discussion", "kind", "speaker", "text"} <= line.keys() for line in result.lines())
    assert [line["speaker"] for line in result.lines("statement")] == [
        "Promoter",
        "Cautious",
        "Moderator",
    ] * 3
    [evaluation] = result.lines("evaluation")
    assert (sum(evaluation["scores"].values()), evaluation["total"], evaluation["verdict"]) == (
        16,
        16,
        "good",
    )


def test_without_a_terminal_it_does_not_invite_typing(moothall):
    result = moothall("debate", TOPIC, "--rounds", 1)
    assert result.status == 0 and result.out.count("Round 1 ·") == 3
    assert "\x1b" not in result.out and "You can still write" not in result.out
    assert "--rounds 3" in result.err


@pytest.mark.parametrize("encoding", ["utf-8", "cp932"])
def test_piped_lines_are_answered_and_an_odd_one_costs_none(moothall, encoding):
    piped = "\x1b[1m\x1b[31mWhy?\x1b[0m\n\n/nonsense\nCautious, 費用はどうなりますか".encode(encoding)
    result = moothall("debate", TOPIC, "--rounds", 1, "--json", stdin=piped)
    first, second = result.lines("contribution")
    assert second["text"] == "Cautious, 費用はどうなりますか"
    answerers = {seq: line["speaker"] for line in result.lines("statement") for seq in line["answers"]}
    assert first["seq"] in answerers and answerers[second["seq"]] == "Cautious"
    assert "/nonsense" in result.err


def test_a_topic_in_another_encoding_is_decoded(moothall):
    topic = "大学は試験での AI の使用を認めるべきか？"
    result = moothall(
        "debate", topic.encode("cp932").decode(errors="surrogateescape"), "--rounds", 1, "--json"
    )
    assert result.status == 0 and result.lines("statement")[0]["speaker"] == "推進派"
    assert moothall("history", "--json").lines()[0]["title"] == topic


def test_pages_and_files_reach_the_agents(moothall, model, serve, monkeypatch, tmp_path):
    monkeypatch.setenv("MOOTHALL_ALLOW_HOSTS", "127.0.0.1")
    notes = tmp_path / "notes.txt"
    notes.write_text("Universities in Eastmoor allow AI tools in exams on Fridays.")
    url = serve(Site()).url()
    assert TITLE in moothall("debate", TOPIC, "--rounds", 1, "--url", url, "--url", notes).out
    prompts = "".join(request.system + request.user for request in model.requests)
    assert "Northfield" in prompts and "Eastmoor" in prompts
    [line] = moothall("read", notes, "--json").lines()
    assert line["text"] == notes.read_text() and line["title"]


@pytest.mark.parametrize(
    ("arguments", "status", "named"),
    [
        (["debate"], 2, "topic"),
        (["debate", " "], 2, "empty"),
        (["debate", TOPIC, "--rounds", 31], 2, "30"),
        (["debate", TOPIC, "--preset", "nonesuch"], 2, "panel"),
        (["debate", TOPIC, "--language", "fr"], 2, "--language"),
        (["debate", TOPIC, "--model", "nonesuch"], 2, "moothall_model"),
        (["debate", TOPIC, "--url", "missing.txt"], 1, "missing.txt"),
        (["read", "missing.txt"], 1, "missing.txt"),
        (["resume", "nonesuch"], 1, "nonesuch"),
        (["delete", "none\udcff"], 1, "none"),
        (["run"], 2, "discord_token"),
    ],
)
def test_a_mistake_is_named_and_costs_nothing(moothall, model, arguments, status, named):
    result = moothall(*arguments)
    assert (result.status, result.out, model.count) == (status, "", 0)
    assert named in result.err.lower()
    assert moothall("history", "--json").out == ""


def test_a_failed_debate_is_kept_resumed_extended_and_deleted(moothall, model):
    model.queue(*(model.respond.statement() for _ in range(2)), Refuse("bad_key"))
    failed = moothall("debate", TOPIC, "--rounds", 1, "--json")
    assert failed.status == 1 and "OPENAI_API_KEY" in failed.err and len(failed.lines("statement")) == 2
    [stored] = moothall("history", "--json").lines()
    discussion = stored["discussion"]
    assert stored["status"] == "paused" and f"moothall resume {discussion}" in failed.err

    resumed = moothall("resume", discussion.upper(), "--json")
    assert resumed.status == 0 and [line["speaker"] for line in resumed.lines("statement")] == ["Moderator"]
    calls = model.count
    assert moothall("resume", discussion).out.count("Round 1 ·") == 3 and model.count == calls
    refused = moothall("resume", discussion, "--rounds", 0)
    assert (refused.status, refused.out) == (2, "")
    longer = moothall("resume", discussion, "--rounds", 1, "--json")
    assert [line["round"] for line in longer.lines("statement")] == [2, 2, 2]

    assert TOPIC in moothall("history").out and discussion in moothall("usage").out
    assert moothall("delete", discussion).status == 0
    assert moothall("history", "--json").out == ""


def test_the_embedded_model_declines_to_resume_in_japanese(moothall):
    [discussion] = {
        line["discussion"] for line in moothall("debate", "在宅勤務", "--rounds", 1, "--json").lines()
    }
    result = moothall(
        "resume", discussion, "--rounds", 1, "--model", "local:HuggingFaceTB/SmolLM2-1.7B-Instruct"
    )
    assert result.status == 2 and "Japanese" in result.err


def test_start_without_a_token_explains_and_debates(moothall):
    result = moothall("start")
    assert result.status == 0 and "discord.com/developers" in result.err
    assert TOPIC in result.out and "16/20" in result.out
