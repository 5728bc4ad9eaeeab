import gc
import os
from pathlib import Path

import pytest
from hypothesis import settings

from tests.guard import network_guard

ROOT = Path(__file__).parent.parent
SETTING_PREFIXES = ("MOOTHALL_", "DISCORD_", "GEMINI_", "GOOGLE_", "OPENAI_", "OPENALEX_", "TAVILY_")

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=100, database=None)
settings.load_profile("quick")
network_guard.install()


def pytest_collection_finish():
    """The collector would otherwise walk every test and library again and again."""
    gc.freeze()
    gc.set_threshold(10_000)


@pytest.fixture(autouse=True)
def isolated(tmp_path_factory, monkeypatch):
    """No test sees the developer's settings or data, and none reaches beyond loopback."""
    folder = tmp_path_factory.mktemp("isolated")
    for name in list(os.environ):
        is_setting = name.startswith(SETTING_PREFIXES) and not name.startswith("MOOTHALL_TEST_")
        if is_setting or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    report = folder / "outside-connections"
    monkeypatch.setenv("MOOTHALL_HOME", str(folder / "home"))
    monkeypatch.setenv("MOOTHALL_CACHE", str(folder / "cache"))
    monkeypatch.setenv("MOOTHALL_SEARCH", "none")
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "tests" / "guard"))
    monkeypatch.setenv(network_guard.REPORT_VARIABLE, str(report))
    monkeypatch.chdir(folder)
    yield
    assert not report.exists(), f"The test tried to reach: {report.read_text()}"


@pytest.fixture(scope="session")
def shared_data():
    """Public test data, which is not part of the project."""
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public test data (../shared/data) is absent")
    return folder
