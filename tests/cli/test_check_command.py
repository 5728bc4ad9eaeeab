import pytest

SENTENCE = "Marks did not rise by 15% in the spring trial."


@pytest.mark.parametrize(
    ("quote", "status", "context"),
    [("“rise by １５％ in the Spring”", 0, SENTENCE), ("rise by 1.5% in the spring", 1, ""), ("rise", 1, "")],
)
def test_check_reports_by_status_and_shows_the_sentence(moothall, tmp_path, quote, status, context):
    (tmp_path / "notes.md").write_text(f"We met on Monday. {SENTENCE}", encoding="utf-16")
    result = moothall("check", tmp_path / "notes.md", "--quote", quote, "--json")
    [line] = result.lines()
    assert (result.status, line["found"], line["context"]) == (status, not status, context)


def test_a_debate_lists_its_citations(moothall, model, tmp_path):
    (tmp_path / "notes.txt").write_text(SENTENCE)
    model.queue(*[f'We read "{SENTENCE}" [1]'] * 2)
    result = moothall(
        "debate", "Should marks rise?", "--rounds", 1, "--url", tmp_path / "notes.txt", "--json"
    )
    [citation] = result.lines("statement")[0]["citations"]
    assert (citation["source"], citation["found"], citation["context"]) == (1, True, SENTENCE)


def test_read_shows_its_warnings_and_check_names_the_time(moothall, tmp_path):
    cues = f"00:00:01,000 --> 00:00:02,000\nWe’re at the café.\n\n00:01:10,000 --> 00:01:12,000\n{SENTENCE}"
    (talk := tmp_path / "talk.srt").write_text(cues, encoding="cp1252")
    [line] = moothall("read", talk, "--json").lines()
    [warning] = line["warnings"]
    assert line["text"].startswith("We’re at the café.") and "Windows-1252" in warning
    [line] = moothall("check", talk, "--quote", SENTENCE, "--json").lines()
    assert (line["page"], line["place"]) == (2, "at 1:10")
