"""Finds a persona's picture. `Persona.avatar` names a built-in one, or is `own/` and a path in the folder."""

from contextlib import suppress
from functools import lru_cache
from hashlib import sha256
from pathlib import Path, PurePosixPath

from bot.adapters.presets.data_file import BUILT_IN_PATH
from bot.core.cast import Persona
from bot.core.personas import BadField, name_key

IMAGE_ENDINGS = (".png", ".jpg", ".jpeg", ".webp", ".gif")
_MOST_MEGABYTES = 10
_BUILT_IN = BUILT_IN_PATH / "avatars"
_OWN = "own/"


def find_avatar(written: str, stem: str, beside: Path, root: Path) -> dict[str, str]:
    """The persona's fields for the picture that it names, or else for one with its own file's name."""
    named = PurePosixPath(written.strip().replace("\\", "/"))
    places = [beside, root / "avatars", root]
    if named.is_absolute() or ".." in named.parts or ":" in written:
        raise BadField("no_avatar", field="avatar")
    try:
        if named.name:
            path = _find([place / named.parent for place in (*places, _BUILT_IN)], [named.name])
        else:
            path = _find(places, [stem + ending for ending in IMAGE_ENDINGS])
        if path is None:
            if named.name:
                raise BadField("no_avatar", field="avatar")
            return {}
        status = path.stat()
        digest = _digest(path, status.st_ctime_ns, status.st_mtime_ns, status.st_size)
    except (OSError, ValueError):
        raise BadField("bad_avatar", field="avatar", name=named.name or stem, most=_MOST_MEGABYTES) from None
    reference = path.name if path.parent == _BUILT_IN else _OWN + path.relative_to(root).as_posix()
    return {"avatar": reference, "avatar_digest": digest}


def avatar_of(persona: Persona, own: Path | None) -> bytes:
    """A persona's picture as a PNG. A debate outlives its files, so a missing one is drawn instead."""
    from bot.adapters.painter.avatar import draw_initial, square

    folder = own if persona.avatar.startswith(_OWN) else _BUILT_IN
    if persona.avatar and folder:
        with suppress(OSError, ValueError):
            return square(_read(folder / persona.avatar.removeprefix(_OWN)))
    return draw_initial(persona.name, persona.colour)


def _find(places: list[Path], names: list[str]) -> Path | None:
    """Finds a file by name, ignoring case as the systems do where such folders are usually made."""
    wanted = set(map(name_key, names))
    paths = (path for place in places if place.is_dir() for path in sorted(place.iterdir()))
    return next((path for path in paths if name_key(path.name) in wanted and path.is_file()), None)


@lru_cache(maxsize=256)
def _digest(path: Path, *version: int) -> str:
    content = _read(path)
    if path.parent != _BUILT_IN:
        # Pillow is loaded only for those who have pictures to check.
        from bot.adapters.painter.avatar import square

        square(content)
    return sha256(content).hexdigest()[:16]


def _read(path: Path) -> bytes:
    if path.stat().st_size > _MOST_MEGABYTES * 2**20:
        raise ValueError("too large")
    return path.read_bytes()
