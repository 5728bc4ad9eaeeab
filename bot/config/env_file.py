"""Writes settings into `.env`, and leaves every other byte of it as it was."""

import codecs
import re
import tempfile
from collections.abc import Mapping
from pathlib import Path

from bot.core.errors import SetupError

_UTF_16 = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


def save_settings(path: Path, values: Mapping[str, str]) -> None:
    """Replaces the value on each line that sets one of them, and adds a line for each of the others."""
    try:
        path = path.resolve()
        old = path.read_bytes() if path.exists() else b""
        # Latin-1 gives back any bytes unchanged, and names are ASCII in UTF-8 and Shift_JIS alike.
        codec = _UTF_16.get(old[:2], "latin-1")
        text = old.decode(codec)
        for name, value in values.items():
            text = _with_setting(text, name, value if old[:2] in _UTF_16 else value.encode().decode(codec))
        # Whole or not at all. It now holds a secret, so other users lose any right to read it.
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=f"{path.name}.") as folder:
            new = Path(folder, "new")
            new.write_bytes(text.encode(codec))
            new.chmod(path.stat().st_mode & 0o770 if old else 0o600)
            new.replace(path)
    except OSError as error:
        raise SetupError("setup.unwritable", file=str(path), cause=error.strerror or "") from None


def _with_setting(text: str, name: str, value: str) -> str:
    written = f"'{value}'" if re.search(r"[ #$]", value) else value
    line = re.compile(
        rf"(?im)(?:^|(?<=\r))([\ufeff\xef\xbb\xbf]*[ \t]*(?:export[ \t]+)?{name}[ \t]*=)"
        r"""((?:[ \t]*(?:"[^"\r\n]*"|'[^'\r\n]*'))?[^\r\n]*?)([ \t]+#[^\r\n]*)?(?=[\r\n]|\Z)"""
    )
    newline = "\r\n" if "\r\n" in text else "\n"

    def replaced(found: re.Match[str]) -> str:
        new, old = f"{found[1]}{written}{found[3] or ''}", found[2].strip()
        # A provider shows a key only once, so this may be the only copy.
        is_kept = name.endswith("_API_KEY") and old.strip("\"'") not in ("", value)
        return f"{new}{newline}# {name}={old}" if is_kept else new

    # The last line that names it wins, and one in a form that is not recognised here would go on winning.
    changed, count = line.subn(replaced, text)
    if count and not re.search(rf"(?im)^[ \t]*(?:set[ \t]+|\$env:){name}[ \t]*=", text):
        return changed
    gap = newline if changed and not changed.endswith(("\n", "\r")) else ""
    return f"{changed}{gap}{name}={written}{newline}"
