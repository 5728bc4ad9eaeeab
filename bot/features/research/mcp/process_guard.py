"""Runs an MCP server, and ends whatever it started once it exits or Moothall is killed.

A script, for POSIX. It leads a process group of its own, and imports nothing of ours.
"""

import os
import signal
import subprocess
import sys
from contextlib import suppress


def main(parent: int, command: list[str]) -> None:
    # The group's signal reaches the server by itself, and this process must outlast it.
    signal.signal(signal.SIGTERM, lambda *_: None)
    try:
        server = subprocess.Popen(command)
        while os.getppid() == parent:
            with suppress(subprocess.TimeoutExpired):
                server.wait(0.5)
                return
        os.killpg(os.getpid(), signal.SIGTERM)
        server.wait(2)
    except OSError as error:
        sys.stderr.write(f"{error}\n")
    finally:
        os.killpg(os.getpid(), signal.SIGKILL)


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2:])
