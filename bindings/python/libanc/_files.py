"""Finding sound files, and writing a file whole or not at all."""

import contextlib
import os
import secrets
import shutil
from pathlib import Path

from ._core import Error

SOUND_SUFFIXES = frozenset(
    {".wav", ".wave", ".rf64", ".w64", ".flac", ".aif", ".aiff", ".aifc", ".caf", ".au"}
    | {".ogg", ".oga", ".opus", ".mp3", ".sph"}
    | {".m4a", ".aac", ".wma"}  # unreadable, but to be named and not passed over
)


def is_sound(path: Path) -> bool:
    return path.suffix.lower() in SOUND_SUFFIXES


def _refuse(problem: OSError) -> None:
    raise Error(f"cannot read {problem.filename}: {problem.strerror}") from problem


def files_in(folder: Path) -> list[Path]:
    """At any depth and in order, without hidden ones. A link is followed, unless it leads back."""
    found: list[Path] = []
    for name, folders, files in os.walk(folder, onerror=_refuse, followlinks=True):
        here = Path(name)
        above = {each.resolve() for each in (here, *here.parents)}
        folders[:] = [f for f in folders if f[0] != "." and (here / f).resolve() not in above]
        found += [here / file for file in files if file[0] != "."]
    return sorted(found)


def sounds_in(path: Path) -> list[Path]:
    """A folder's sound files, or else the one file."""
    if not path.exists():
        raise Error(f"{path} does not exist")
    found = [each for each in files_in(path) if is_sound(each)] if path.is_dir() else [path]
    if not found:
        raise Error(f"{path} holds no sound files")
    return found


def write_whole(path: Path, content: str | bytes) -> None:
    """A failure leaves an older file as it was. A link is followed, and permissions are kept."""
    target = Path(os.path.realpath(path))
    if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
        raise Error(f"cannot write {path}: it is read-only, a folder or a device")
    partial = target.with_name(f".{secrets.token_hex(8)}.partial")
    try:
        with partial.open("xb") as file:
            if target.exists():
                shutil.copymode(target, partial)
            file.write(
                content.encode(errors="backslashreplace") if isinstance(content, str) else content
            )
            file.flush()
            os.fsync(file.fileno())
        partial.replace(target)
    except OSError as problem:
        raise Error(f"cannot write {path}: {problem.strerror}") from problem
    finally:
        with contextlib.suppress(OSError):
            partial.unlink()
