"""The one download that tests may make: a small real model, kept in the user's own cache."""

import os
import subprocess
import sys
from pathlib import Path

import platformdirs

from bot.adapters.models.embedded.source import locate

REPOSITORY = "HuggingFaceTB/SmolLM2-360M-Instruct"
CACHE = platformdirs.user_cache_path("moothall") / "models"
# Taken on import: during a test the proxy settings are gone, and PYTHONPATH installs the network guard.
ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
FETCH = """
import sys
from pathlib import Path
from bot.adapters.models.embedded import hub, source
hub.fetch(source.locate(sys.argv[1], Path(sys.argv[2])), lambda *progress: None)
"""


def small_model_path(repository=REPOSITORY):
    """The converted GGUF file, fetched by a child process if this is the first time."""
    path = locate(repository, CACHE).path
    if not path.exists():
        command = [sys.executable, "-c", FETCH, repository, str(CACHE)]
        subprocess.run(command, env=ENVIRONMENT, cwd=Path(__file__).parents[3], check=True)
    return path
