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
