import asyncio
import json
import os
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder

from tests.adapters.references.files import docx, paragraph, run
from tests.standins.debater import Debater
from tests.standins.hall import TOPIC
from tests.standins.models import LoopbackOpenAI

ROOT = Path(__file__).parent.parent


def install_wheel(folder):
    """Into a new environment that borrows this one's dependencies, but not its link to the checkout."""
    [wheel] = WheelBuilder(str(ROOT)).build(directory=str(folder), versions=["standard"])
    venv.create(folder / "env", symlinks=os.name != "nt")
    paths = sysconfig.get_paths("venv", vars={"base": folder / "env", "platbase": folder / "env"})
    python = Path(paths["scripts"], Path(sys.executable).name)
    install = [
        "pip",
        "install",
        "--offline",
        "--no-index",
        "--no-deps",
        "--no-cache",
        "--python",
        python,
        wheel,
    ]
    subprocess.run([sys.executable, "-m", "uv", *install], check=True)
    # Python does not read the .pth files, such as the editable install's, of a folder added this way.
    Path(paths["purelib"], "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    return python


async def test_an_installed_wheel_holds_a_debate_on_a_word_file_and_draws_its_map(tmp_path):
    python = install_wheel(tmp_path)
    code = (
        "import bot, cogs.debate, personas; print(bot.__file__, cogs.__file__, *personas.__path__, sep='\\n')"
    )
    places = subprocess.check_output([python, "-c", code], text=True).splitlines()
    assert all(Path(place).is_relative_to(tmp_path) for place in places)
    assert Path(places[-1], "avatars", "promoter.png").is_file()
    for file in (ROOT / "bot").rglob("*"):
        if file.suffix in (".html", ".css", ".js", ".otf", ".txt"):
            assert (Path(places[0]).parent / file.relative_to(ROOT / "bot")).is_file()

    Path("handout.docx").write_bytes(docx(paragraph(run("Marking took longer."))))
    async with LoopbackOpenAI(Debater()) as model:
        settings = {"MOOTHALL_MODEL": "openai:any", "OPENAI_BASE_URL": model.url, "MOOTHALL_SEARCH": "none"}
        out = await asyncio.to_thread(
            subprocess.check_output,
            [python.with_name("moothall"), "debate", TOPIC, "--url", "handout.docx", "--json"],
            stdin=subprocess.DEVNULL,
            env=os.environ | settings,
        )
    kinds = [json.loads(line)["kind"] for line in out.splitlines()]
    assert (kinds.count("statement"), kinds.count("evaluation")) == (9, 1)
    assert "Marking took longer" in model.requests[-1].user
    export = ["export", json.loads(out.splitlines()[0])["discussion"], "--format", "png", "--out", "map.png"]
    subprocess.run([python.with_name("moothall"), *export], check=True)
    assert Path("map.png").read_bytes().startswith(b"\x89PNG")
