import csv
import json
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from bs4 import BeautifulSoup

from bot.features.experiment.progress import SavedProgress
from bot.features.experiment.terminal import EXAMPLES
from tests.standins.debater import Debater
from tests.standins.models.script import Hang, Refuse
from tests.standins.web import HOST, Site

TOPIC = "Should our school library stay open in the evening?"
COMMAND = ("experiment", "plan.toml", "--out", "out")
JUDGE_CHECK = 2


def plan(*conditions, **shared):
    def lines(fields):
        return [f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in fields.items()]

    text = lines({"topic": TOPIC, "repeats": 1, "rounds": 1} | shared)
    for name, fields in zip("ABCD", conditions, strict=False):
        text += ["[[condition]]", *lines({"name": name} | fields)]
    Path("plan.toml").write_text("\n".join(text), encoding="utf-8")


def rows():
    with Path("out/results.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def column(name):
    return [row[name] for row in rows()]


def transcript(row):
    return json.loads(Path("out", row["transcript"]).with_suffix(".json").read_bytes())["lines"]


def report():
    return BeautifulSoup(Path("out/report.html").read_text(encoding="utf-8"), "lxml")


def is_judging(request):
    return "problem" in (request.schema or {}).get("properties", ())


def in_a_process():
    paths = {"PYTHONPATH": os.pathsep.join((os.environ["PYTHONPATH"], str(EXAMPLES.parents[2])))}
    command = (sys.executable, "-m", "bot", *COMMAND)
    return subprocess.Popen(command, stdin=subprocess.DEVNULL, env=os.environ | paths)


def interfere(model, when, action):
    respond = model.respond
    model.respond = lambda request: action if when(request) else respond(request)


@pytest.mark.parametrize("language", ["en", "ja"])
@pytest.mark.parametrize(
    ("example", "factor"),
    [
        ("topic", "topic"),
        ("reference", "references"),
        *[(name, name) for name in ("comments", "thinking", "rounds")],
    ],
)
def test_each_example_varies_its_factor_and_makes_the_calls_estimated(
    moothall, model, language, example, factor
):
    assert moothall("experiment", "--examples", "mine").status == 0
    file = Path("mine", language, f"{example}.toml")
    file.write_bytes(file.read_bytes().replace(b"repeats = 5", b"repeats = 1"))
    result = moothall("experiment", file, "--out", "out")
    assert result.status == 0 and set(column("status")) == {"complete"} and set(column("total")) == {"16"}
    factors = ("topic", "references", "comments", "thinking", "rounds", "preset", "model")
    assert [name for name in factors if len(set(column(name))) > 1] == [factor]
    second_tries = (
        model.count + model.positions_asked - int(re.search(r"(\d+) (?:model calls|回 ·)", result.out)[1])
    )
    assert 0 <= second_tries <= (language == "ja")  # Its few words run out in five rounds.
    assert report().html["lang"] == language
    assert all(Path("out", path).is_file() for path in column("transcript"))
    assert any("<source n=" in request.user for request in model.requests) == (example == "reference")


def test_copying_the_examples_again_keeps_an_edited_one(moothall):
    moothall("experiment", "--examples", "mine")
    Path("mine/en/topic.toml").write_text("edited")
    moothall("experiment", "--examples", "mine")
    assert Path("mine/en/topic.toml").read_text() == "edited"


def test_a_poor_score_reveals_nothing_and_every_length_is_scored_once_as_a_whole(moothall, model):
    model.respond = Debater(scores=(2, 2, 2, 2))
    plan({"rounds": 1}, {"rounds": 4}, {"rounds": 2, "thinking": True})
    assert moothall(*COMMAND).status == 0
    assert column("total") == ["8"] * 3 and column("with_reasons") == ["0.0", "0.0", "1.0"]
    judged = [request.user for request in model.requests if is_judging(request)][JUDGE_CHECK:]
    assert [text.count("<statement") for text in judged] == [3, 12, 6]
    assert not any("Nobody names a cost" in request.user for request in model.requests)


@pytest.mark.parametrize(("preset", "speakers"), [("panel", 3), ("oxford", 2), ("roundtable", 3)])
def test_comments_come_after_their_round_and_are_answered_before_the_score(moothall, preset, speakers):
    plan(*({"comments_after": n} for n in range(3)), preset=preset, rounds=2, comments=["Who pays?", "2"])
    assert moothall(*COMMAND).status == 0
    for after, row in enumerate(rows()):
        kinds = [line["kind"] for line in transcript(row) if line["kind"] not in ("notice", "motion")]
        assert kinds[: after * speakers + 2] == ["statement"] * after * speakers + ["contribution"] * 2
        assert (kinds[-1], row["comments_answered"], row["total"]) == ("evaluation", "1.0", "16")


def test_one_judge_scores_every_model(moothall, model, monkeypatch):
    monkeypatch.delenv("MOOTHALL_MODEL")
    plan({"model": "openai:a"}, {"model": "openai:b"})
    assert "may favour its own writing" in moothall(*COMMAND).out
    assert [request.model for request in model.requests if not is_judging(request)] == list("aaabbb")
    assert {request.model for request in model.requests if is_judging(request)} == {"a"}
    plan({"model": "openai:a"}, {"model": "openai:b"}, judge="openai:c")
    assert "may favour" not in moothall(*COMMAND[:3], "other").out
    assert model.requests[-1].model == "c"


def test_search_is_off_unless_asked_for(moothall, model, monkeypatch):
    plan({"search": True})
    result = moothall(*COMMAND)
    assert (result.status, model.count) == (2, 0) and "MOOTHALL_SEARCH" in result.err
    monkeypatch.setenv("MOOTHALL_SEARCH", "searxng")
    monkeypatch.setenv("MOOTHALL_SEARXNG_URL", model.url)
    plan({}, {"search": True})
    moothall(*COMMAND)
    assert ["SearXNG" in Path("out", path).read_text("utf-8") for path in column("transcript")] == [
        False,
        True,
    ]


def test_the_estimate_alone_calls_and_writes_nothing_and_warns_of_a_cap(moothall, model, monkeypatch):
    monkeypatch.setenv("MOOTHALL_PRICES", "scripted=10/10")
    monkeypatch.setenv("MOOTHALL_RPM", "2")
    monkeypatch.setenv("MOOTHALL_CAP_DAY_CALLS", "41")
    plan({}, {"preset": "oxford", "rounds": 2}, repeats=10)
    result = moothall(*COMMAND, "--estimate")
    assert re.search(r"about 112 model calls · about \$0\.[5-9]\d · about 55 min", result.out)
    assert "MOOTHALL_CAP_DAY_CALLS=41" in result.out and "in several ways (Rounds, Preset)" in result.out
    assert (result.status, model.count, Path("out").exists()) == (0, 0, False)


@pytest.mark.parametrize(
    ("price", "flags", "typed", "runs"),
    [
        ("1/1", (), b"\n", False),
        ("1/1", (), b"y\n", True),
        ("1/1", ("--yes",), b"", True),
        ("0/0", (), b"", True),
    ],
)
def test_a_terminal_is_asked_before_money_is_spent(moothall, model, monkeypatch, price, flags, typed, runs):
    monkeypatch.setattr("bot.features.experiment.terminal.is_interactive", lambda: True)
    monkeypatch.setenv("MOOTHALL_PRICES", f"scripted={price}")
    plan({})
    result = moothall(*COMMAND, *flags, stdin=typed)
    assert (bool(model.count), result.status, "[y/N]" in result.err) == (runs, int(not runs), bool(typed))


def test_a_cap_stops_it_and_it_goes_on_without_repeating_a_call(moothall, model, monkeypatch):
    plan({}, {"comments": "Who pays?"}, rounds=2, repeats=2)
    monkeypatch.setenv("MOOTHALL_CAP_DAY_CALLS", "15")
    assert moothall(*COMMAND).status == 1
    assert column("status") == ["complete", "failed"] and "cap on model calls per day" in column("cause")[1]
    assert "not yet finished: 3" in report().text
    monkeypatch.delenv("MOOTHALL_CAP_DAY_CALLS")
    assert moothall(*COMMAND).status == 0
    assert (column("condition"), column("calls"), model.count) == (list("ABBA"), ["8"] * 4, 28 + JUDGE_CHECK)
    assert moothall(*COMMAND).status == 0 and model.count == 28 + JUDGE_CHECK


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")
@pytest.mark.parametrize("name", ["SIGKILL", "SIGINT"])
def test_it_goes_on_after_a_signal_and_repeats_only_the_call_in_flight(moothall, model, name):
    def is_the_moment(request):
        if now := model.count == JUDGE_CHECK + 7 + 5:
            process.send_signal(getattr(signal, name))
        return now

    plan({}, {"comments": "Who pays?", "thinking": True}, rounds=2)
    interfere(model, is_the_moment, Hang())
    with in_a_process() as process:
        assert process.wait(60) == {"SIGKILL": -9, "SIGINT": 130}[name]
    if name == "SIGINT":
        assert column("status") == ["complete", "unfinished"]
    assert moothall(*COMMAND).status == 0 and model.count == JUDGE_CHECK + 14 + 1
    assert [line["kind"] for line in transcript(rows()[1])].count("contribution") == 1
    assert column("with_reasons") == ["0.0", "1.0"]


def test_more_repeats_add_runs_and_any_other_change_is_refused(moothall, model):
    Path("notes.txt").write_text("The library closes at five.")
    with_notes = {"reference": "notes.txt"}
    plan({}, with_notes)
    moothall(*COMMAND)
    first = column("discussion")
    plan({}, with_notes, repeats=2, title="Renamed")
    assert moothall(*COMMAND).status == 0 and column("discussion")[:2] == first and len(rows()) == 4
    calls = model.count

    def refusal():
        result = moothall(*COMMAND)
        assert (result.status, model.count, len(rows())) == (2, calls, 4)
        return result.err

    plan({"thinking": True}, with_notes, repeats=3)
    assert "“A” has changed (thinking)" in refusal()
    plan({}, with_notes, model="openai:other")
    assert "“A” has changed (model, judge)" in refusal()
    plan({})
    assert "runs of “B”" in refusal()
    plan({}, with_notes)
    Path("notes.txt").write_text("The library closes at six.")
    assert "“B” has changed (reference)" in refusal()


def test_a_web_page_is_read_once_for_all_runs(moothall, serve, monkeypatch):
    monkeypatch.setenv("MOOTHALL_ALLOW_HOSTS", HOST)
    site = serve(Site())
    for repeats, hour in enumerate(("five", "six"), 1):
        url = site.serve("/notes", f"The library closes at {hour}.", "text/plain")
        plan({"reference": url}, repeats=repeats)
        assert moothall(*COMMAND).status == 0
    assert ["closes at five" in Path("out", path).read_text("utf-8") for path in column("transcript")] == [
        True
    ] * 2


def test_a_mistyped_model_stops_it_and_can_be_corrected(moothall, model):
    model.models = {"scripted", "right"}
    plan({}, {"model": "openai:wrong"}, repeats=2)
    assert moothall(*COMMAND).status == 1 and column("status") == ["complete", "failed"]
    plan({}, {"model": "openai:right"}, repeats=2)
    assert moothall(*COMMAND).status == 0 and column("status") == ["complete"] * 4


def test_a_daily_quota_stops_it_but_one_run_s_trouble_does_not(moothall, model):
    plan({"topic": "Homework"}, {}, {"topic": "Should we close the canteen?"}, {"rounds": 2})
    interfere(model, lambda request: "Homework" in request.user, "No idea.")
    interfere(model, lambda request: "close the canteen" in request.user, Refuse("day_quota"))
    assert moothall(*COMMAND).status == 1
    assert column("status") == ["failed", "complete", "failed"]
    assert "could not turn the topic into a motion" in report().text and "quota" in column("cause")[2]


def test_a_debate_that_stalls_is_scored_and_reported(moothall, model):
    plan({"rounds": 3})
    interfere(model, lambda request: "Round 2" in request.user, "I agree. Good point.")
    assert moothall(*COMMAND).status == 0
    [row] = rows()
    assert (row["status"], row["rounds_done"], row["total"]) == ("ended_early", "1", "16")
    assert "Runs that ended early: 1" in report().select_one(".cautions").text
    assert [line["total"] for line in transcript(row) if line["kind"] == "evaluation"] == [16]
    assert all("16/20" in path.read_text("utf-8") for path in Path("out/transcripts").glob("*.[hm]*"))


def test_a_stalled_debate_that_is_killed_in_its_recap_is_finished_next_time(moothall, model):
    def is_the_moment(request):
        if now := "agreed" in (request.schema or {}).get("properties", ()) and process.poll() is None:
            process.kill()
        return now

    plan({"rounds": 3})
    interfere(model, lambda request: "Round 2" in request.user, "I agree. Good point.")
    interfere(model, is_the_moment, Hang())
    with in_a_process() as process:
        assert process.wait(60) != 0
    calls = model.count
    assert (moothall(*COMMAND).status, column("total"), model.count) == (0, ["16"], calls + 2)
    assert [line["kind"] for line in transcript(rows()[0])][-2:] == ["recap", "evaluation"]


def test_a_stalled_debate_is_not_scored_twice_if_its_transcript_could_not_be_written(moothall, model):
    plan({"rounds": 3})
    interfere(model, lambda request: "Round 2" in request.user, "I agree. Good point.")
    Path("out").mkdir()
    Path("out/progress.json").write_text("{}")
    Path("out/transcripts").touch()
    assert "could not be written" in moothall(*COMMAND).err
    Path("out/transcripts").unlink()
    calls = model.count
    assert (moothall(*COMMAND).status, column("total"), model.count) == (0, ["16"], calls)


def test_a_judge_that_fails_its_check_leaves_the_computed_measures(moothall, model):
    model.respond = Debater(can_judge=False)
    plan({}, {"thinking": True})
    assert moothall(*COMMAND).status == 0 and column("total") == ["", ""]
    cautions, headings = report().select_one(".cautions").text, [h.text for h in report().select("h3")]
    assert "failed its check" in cautions and "too few runs" in cautions
    assert "Repeated wording" in headings and "Depth" not in headings


def test_a_debate_too_long_for_the_judge_is_flagged(moothall, monkeypatch):
    monkeypatch.setenv("MOOTHALL_CONTEXT_TOKENS", "1500")
    plan({}, {"rounds": 4})
    assert "scored without their beginning: 1" in moothall(*COMMAND).out
    assert column("judged_in_part") == ["0", "1"]


def test_a_difference_is_called_only_with_enough_runs(moothall, model):
    debater, depths = Debater(), {False: iter([1, 2, 2, 3, 2]), True: iter([4, 5, 4, 4, 3])}

    def respond(request):
        if is_judging(request) and TOPIC in request.user:
            debater.scores = (3, 3, 3, next(depths["Who pays?" in request.user]))
        return debater(request)

    model.respond = respond
    plan({}, {"comments": "Who pays?"}, repeats=4)
    assert "Too few runs to compare “B” with “A”" in moothall(*COMMAND).out
    plan({}, {"comments": "Who pays?"}, repeats=5)
    result = moothall(*COMMAND)
    assert "“B” scored higher than “A”" in result.out and "+2.00 (95% interval +0.97 to +3.03)" in result.out
    tables = {section.h3.text: section for section in report().select("section")}
    assert "2.00 [1.12, 2.88]" in tables["Depth"].text and "No variation" in tables["Feasibility"].text
    assert [dot["cx"] for dot in tables["Depth"].select(".mean")] == ["25.00%", "75.00%"]
    assert len(tables["Depth"].select(".run")) == 10 and not report().select(".cautions")


def test_text_stays_text_in_the_csv_the_report_and_the_paths(moothall):
    names = ["=1+1", "＠合計", "../<script>x</script>"]
    plan(*({"name": name} for name in names), title="<img src=x>")
    assert moothall(*COMMAND).status == 0
    assert Path("out/results.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    assert column("condition") == ["'=1+1", "'＠合計", names[2]]
    assert not report().select("script, img") and report().h1.text == "<img src=x>"
    assert {Path(path).parent.name for path in column("transcript")} == {"transcripts"}


def test_a_transcript_s_name_keeps_to_what_the_system_can_spell(moothall, monkeypatch):
    plan({"name": "資料 B"}, {"name": "資料"})
    monkeypatch.setattr(sys, "getfilesystemencoding", lambda: "ascii")
    assert moothall(*COMMAND).status == 0
    assert [Path(path).name.partition("-01-")[0] for path in column("transcript")] == ["b", "run"]


def test_a_folder_that_is_in_use_or_someone_else_s_is_left_alone(moothall, model):
    plan({})
    with SavedProgress(Path("out")).locked():
        assert "already running" in moothall(*COMMAND).err
    Path("out/results.csv").write_text("marks")
    assert "would overwrite" in moothall(*COMMAND).err
    Path("out/progress.json").write_text("{")
    assert "is damaged" in moothall(*COMMAND).err
    assert (Path("out/results.csv").read_text(), model.count) == ("marks", 0)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"reference": "absent.md"}, "“absent.md” cannot be used"),
        ({"preset": "absent"}, "absent"),
        ({"comments": "Why?", "comments_after": 2}, "comments_after to 1"),
    ],
)
def test_a_later_condition_s_mistake_is_found_before_any_call(moothall, model, fields, message):
    plan({}, fields)
    result = moothall(*COMMAND)
    assert (result.status, model.count) == (2, 0) and message in result.err


def test_one_that_was_begun_with_the_first_release_goes_on_with_a_warning(moothall):
    plan({}, {"thinking": True}, rounds=1)
    moothall(*COMMAND)
    [path] = Path().glob("**/progress.json")
    saved = json.loads(path.read_text()) | {"version": 1}
    saved["conditions"]["A"]["preset"] = "another"
    path.write_text(json.dumps(saved))

    plan({}, {"thinking": True}, rounds=1, repeats=2)
    result = moothall(*COMMAND)

    assert (result.status, len(rows())) == (0, 4) and "begun with Moothall 0.1.0" in result.err

    plan({"preset": "oxford"}, {"thinking": True}, rounds=1, repeats=2)
    result = moothall(*COMMAND)
    assert result.status == 2 and "“A” has changed (preset" in result.err
