import json

from typer.testing import CliRunner

from bot.cli import build_app


def run(*arguments, **environ):
    return CliRunner().invoke(build_app(), ["personas", *map(str, arguments)], env=environ)


def test_it_lists_without_any_model_server(folder):
    folder.write("1.txt", "llama3:8b\n0,5\nAda\nCurious.")
    folder.persona("2.toml", "歴史家")
    result = run("--json", MOOTHALL_PERSONAS=str(folder.path), MOOTHALL_MODEL="gemini:flash")
    lines = [json.loads(line) for line in result.stdout.splitlines()]
    assert [(line["name"], line["model"], line["temperature"]) for line in lines] == [
        ("Ada", "llama3:8b", 0.5),
        ("歴史家", "gemini:flash", None),
    ]
    assert (result.exit_code, result.stderr) == (0, "")


def test_it_names_every_problem_once_and_lists_the_rest(folder):
    folder.persona("a.toml", "Ada", 'model = "m"\nserver = "lab"')
    folder.write("b.txt", "m\nhot\nBen\nBold.")
    folder.write("c.docx", "")
    folder.write("presets/p.toml", 'speakers = ["b"]')
    folder.write("presets/q.toml", 'speakers = ["a"]\n[en]\n[ja]\nrounds = 0')
    result = run(folder.path)
    assert (result.exit_code, result.stdout[:6]) == (2, "1. Ada")
    starts = [line.split()[0] for line in result.stderr.splitlines()]
    assert starts == ["c.docx", "openai@lab:m", "b.txt:2:", "presets/q.toml:4:"]


def test_a_missing_folder_is_wrong_usage():
    result = run("nowhere")
    assert (result.exit_code, result.stdout) == (2, "")
    assert "nowhere" in result.stderr
