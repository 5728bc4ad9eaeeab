"""Tells whether anything in a folder has changed, without reading its files."""

import time
from pathlib import Path
from stat import S_ISDIR

Stamps = frozenset[tuple[str, int, int, int, int]]

# Some file systems keep times to two seconds, so a second edit within them could leave no trace.
_SETTLING_SECONDS = 2.0
_MOST_ENTRIES = 500


def stamps_of(folder: Path) -> Stamps | None:
    """Equal only while it is unchanged. None if that cannot be told, or not cheaply."""
    settled = time.time() - _SETTLING_SECONDS
    stamps, paths = [], [folder]
    try:
        for path in paths:
            status = path.stat()
            if max(status.st_mtime, status.st_ctime) > settled or len(paths) > _MOST_ENTRIES:
                return None
            stamps.append((str(path), status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns))
            if S_ISDIR(status.st_mode):
                paths += (child for child in path.iterdir() if child.name != ".git")
    except OSError:
        return None
    return frozenset(stamps)
