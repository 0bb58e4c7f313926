"""Which files belong together."""

from __future__ import annotations

import dataclasses
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from . import _files, _tables
from ._convert import Audio
from ._core import Error
from .sound import read


@dataclasses.dataclass
class Pairing:
    """For each item's name, its clean file and each system's; and the files that had no partner."""

    systems: list[str]
    items: dict[str, tuple[Path, dict[str, Path]]] = dataclasses.field(default_factory=dict)
    alone: list[Path] = dataclasses.field(default_factory=list)

    def add(self, name: str, clean: Path, system: str, file: Path) -> None:
        files = self.items.setdefault(name, (clean, {}))[1]
        if system in files:
            raise Error(f"{files[system]} and {file} have the same name; remove one")
        files[system] = file

    def files(self) -> list[Path]:
        return [path for clean, own in self.items.values() for path in (clean, *own.values())]


def read_mono(path: Path, rate: int | None = None, **options: Any) -> tuple[Audio, int]:
    """Identical channels count as one."""
    samples, rate = read(path, rate=rate, **options)
    is_mono = samples.ndim == 2 and (samples == samples[:, :1]).all()
    return samples[:, 0].copy() if is_mono else samples, rate


def names_in(source: Path) -> dict[str, Path]:
    """Its sound files, by their place within it, without the extension."""
    names: dict[str, Path] = {}
    for path in _files.sounds_in(source):
        place = path.relative_to(source) if source.is_dir() else Path(path.name)
        name = unicodedata.normalize("NFC", place.with_suffix("").as_posix())
        if name in names:
            raise Error(f"{names[name]} and {path} have the same name; remove one")
        names[name] = path
    return names


def system_names(sources: Sequence[Path]) -> list[str]:
    short = [source.absolute().name for source in sources]
    names = short if len(set(short)) == len(short) else list(map(str, sources))
    if len(set(names)) < len(names):
        raise Error("a system is given twice")
    return names


def _partner(name: str, cleans: dict[str, Path]) -> str | None:
    """The longest clean name that this one is, or starts with before a separator."""
    for place in name, name.rpartition("/")[2]:
        ends = [len(place), *(n for n in range(len(place) - 1, 0, -1) if place[n] in "_-. ")]
        if found := next((place[:end] for end in ends if place[:end] in cleans), None):
            return found
    return None


def _partners(
    clean: Path, cleans: dict[str, Path], source: Path, inner: list[Path]
) -> dict[str, tuple[str | None, Path]]:
    """Each file's clean name, or None. Folders within it that are given apart are left out."""
    root = source.resolve()
    apart = [each.relative_to(root) for each in inner if root in each.parents]
    found = {
        name: (_partner(name, cleans), path)
        for name, path in names_in(source).items()
        if not any(path.is_relative_to(source / each) for each in apart)
    }
    if clean.is_dir() or any(partner for partner, _ in found.values()):
        return found
    return {name: (next(iter(cleans)), path) for name, (_, path) in found.items()}


def _items(systems: list[dict[str, str]]) -> list[dict[str, str]]:
    """From each file's clean name to its item: that name, and the words that tell its condition.

    A word that all of a system's files have, and that varies in no other, is that system's own.
    """
    if all(len(set(own.values())) == len(own) for own in systems):
        return systems
    words = [
        {
            name: re.split(r"[_. /]|(?<=[^\W_])-", name.replace(partner, "", 1))
            for name, partner in own.items()
        }
        for own in systems
    ]
    telling: set[str] = set()
    for each in words:
        counts = Counter(word for said in each.values() for word in set(said))
        telling |= {word for word, count in counts.items() if word and count < len(each)}
    items = [
        {name: "_".join([own[name], *(w for w in each[name] if w in telling)]) for name in own}
        for own, each in zip(systems, words, strict=True)
    ]
    is_distinct = all(len(set(own.values())) == len(own) for own in items)
    is_alike = all(own.keys() <= max(systems, key=len).keys() for own in systems)
    return items if is_distinct and not is_alike else [{n: n for n in own} for own in systems]


def pair_by_name(clean: Path, sources: Sequence[Path]) -> Pairing:
    """sp01.wav goes with sp01.flac, and with sp01_babble_sn5.wav.

    One clean file goes with those named after it, or else with all.
    """
    pairing, cleans = Pairing(system_names(sources)), names_in(clean)
    folders = [each.resolve() for each in (clean, *sources) if each.is_dir()]
    within = [f.relative_to(clean.resolve()) for f in folders if clean.resolve() in f.parents]
    cleans = {
        name: path
        for name, path in cleans.items()
        if not any(path.is_relative_to(clean / each) for each in within)
    }
    found = [_partners(clean, cleans, source, folders) for source in sources]
    items = _items([{name: each for name, (each, _) in own.items() if each} for own in found])
    for system, own, item in zip(pairing.systems, found, items, strict=True):
        for name, (partner, path) in own.items():
            if partner:
                pairing.add(item[name], cleans[partner], system, path)
            else:
                pairing.alone.append(path)
    used = {partner for own in found for partner, _ in own.values()}
    pairing.alone += [path for name, path in cleans.items() if name not in used]
    return pairing


def _clean_column(titles: dict[int, str]) -> int:
    """The one whose title says so most plainly, or else the first."""
    for pattern in r"^(clean|reference)$", r"(?<![a-z])(clean|ref|reference)(?![a-z])":
        for column, title in titles.items():
            if re.search(pattern, title.lower()):
                return column
    return min(titles)


def pair_by_list(path: Path) -> Pairing:
    """Each row has a clean file and then each system's, from the list's own folder."""
    rows = _tables.read_rows(path)[0]
    starts = [
        n for n, row in enumerate(rows) if sum(_files.is_sound(Path(c)) for c in row.cells) > 1
    ]
    if not starts:
        raise Error(
            f"{path} has no row with a clean sound file and another, in columns of their own"
        )
    first, width = starts[0], len(rows[starts[0]].cells)
    columns = [
        n for n in range(width) if any(_files.is_sound(Path(r.cells[n])) for r in rows[first:])
    ]
    titles = {n: rows[first - 1].cells[n] if first else "" for n in columns}
    if any(_files.is_sound(Path(title)) for title in titles.values()):
        raise Error(f"line {rows[first - 1].line} of {path} lacks a file")
    own = _clean_column(titles)
    others = [n for n in columns if n != own]
    is_named = all(titles.values()) and len(set(titles.values())) == len(titles)
    pairing = Pairing([titles[n] if is_named else f"column {n + 1}" for n in others])
    for line, cells in rows[first:]:
        if not cells[own] or not any(cells[n] for n in others):
            raise Error(f"line {line} of {path} lacks a file")
        for system, n in zip(pairing.systems, others, strict=True):
            if cells[n]:
                files = [path.parent / _tables.from_text(cells[m]) for m in (own, n)]
                pairing.add(f"line {line}", files[0], system, files[1])
    return pairing
