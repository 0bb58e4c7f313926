"""The named arrays in a file of measured responses, and any rate that it holds."""

from __future__ import annotations

import dataclasses
import re
from pathlib import Path
from typing import Any

import numpy as np

from . import _files, _tables
from ._convert import Doubles
from ._core import Error
from .sound import read

KINDS = {
    "primary": r"(pri|p(?![a-z]{2}))",
    "secondary": r"(sec|s(?![a-z]{2}))",
    "feedback": r"(feed|fb|f(?![a-z]{2}))",
}
_NO_VALUE = re.compile(r"[-+]?(nan|inf)|n/?a|#(n/a|div/0!|[a-z]+[!?]|#+)", re.IGNORECASE)
_RATE = re.compile(r"f_?s|sr|(sampl(e|ing)_?)?(rate|freq(uency)?)", re.IGNORECASE)
_AXIS = re.compile(r"(t|n|time|seconds|samples?|index|taps?|)([ _/(\[].*)?", re.IGNORECASE)
_UNIT = re.compile(r"[(\[].*[)\]]|-?|m?s|m?V|Pa(/V)?")
_TEXT_SUFFIXES, _MAT_SUFFIXES = {".csv", ".tsv", ".txt"}, {".mat", ".ita"}


def kind_of(name: str) -> str | None:
    return next((kind for kind in KINDS if re.match(KINDS[kind], name, re.IGNORECASE)), None)


def is_axis(values: Doubles, least: int = 4) -> bool:
    """Whether they rise evenly, as times do."""
    if values.ndim != 1 or len(values) < least:
        return False
    steps = np.diff(values)
    return bool(steps.min() > 0 and steps.max() < 1.5 * steps.min())


@dataclasses.dataclass
class Found:
    arrays: dict[str, Doubles] = dataclasses.field(default_factory=dict)
    rates: set[float] = dataclasses.field(default_factory=set)
    unusable: list[str] = dataclasses.field(default_factory=list)

    def add(self, name: str, value: Any) -> None:
        array = np.asarray(value)
        if array.dtype.kind in "cO" and array.size > 1:
            self.unusable.append(name)
        if array.dtype.kind not in "iuf" or not array.size:
            return
        if array.size == 1 and _RATE.fullmatch(name):
            self.rates.add(float(array.item()))
        elif name in self.arrays:
            raise Error(f'more than one response is named "{name}"; give one file, or rename them')
        else:
            self.arrays[name] = np.atleast_1d(array).astype(float)


def _add_struct(found: Found, fields: dict[str, Any]) -> None:
    if {"data", "channelNames", "samplingRate"} <= fields.keys():  # the ITA toolbox's audio
        if fields.get("domain") != "time":
            raise Error("it holds spectra; save it in the time domain")
        names, data = np.atleast_1d(fields["channelNames"]), fields["data"]
        fields = {"rate": fields["samplingRate"]}
        fields.update(zip(map(str, names), data.reshape(len(data), -1).T, strict=True))
    for name, value in fields.items():
        if isinstance(value, dict):
            if kind_of(name) and not any(kind_of(k) and not _RATE.fullmatch(k) for k in value):
                value = {k if _RATE.fullmatch(k) else f"{name}_{k}": v for k, v in value.items()}
            _add_struct(found, value)
        else:
            found.add(name, value)


def _add_mat(found: Found, path: Path) -> None:
    from scipy import io

    try:
        variables = io.loadmat(path, simplify_cells=True, appendmat=False)
    except NotImplementedError as problem:
        raise Error("it is in MATLAB's format 7.3; save it with -v7") from problem
    except Exception as problem:  # SciPy has many for a damaged file
        raise Error(f"it is no MAT file, or is damaged ({problem})") from problem
    _add_struct(found, variables)


def _rows_of_numbers(path: Path, decimal: str | None) -> list[_tables.Row]:
    rows, delimiter = _tables.read_rows(path)
    last = [row.cells for row in rows if _tables.number(row.cells[0]) is not None]
    may_be_split = all(
        re.fullmatch(r"\S?\d+(,\d*(E[-+]?\d+)?)?,*", ",".join(c), re.I) for c in last
    )
    if delimiter == "," and (decimal == "," or (not decimal and last and may_be_split)):
        if not decimal:
            raise Error(
                f'line {rows[-1].line}, "{",".join(rows[-1].cells)}", may be one number with a '
                'decimal comma or two numbers; give decimal as "," or "."'
            )
        rows, delimiter = _tables.read_rows(path, ";")
    words = rows[-1].cells[0].split()[:2] if rows else []
    if len(words) == 2 and all(_tables.number(word) is not None for word in words):
        return [_tables.Row(line, " ".join(cells).lstrip("#%").split()) for line, cells in rows]
    return rows


def _without_remarks(rows: list[_tables.Row]) -> list[_tables.Row]:
    """Leaves out each column that has no number at all, nor a mark that one is lacking."""
    used = {
        n
        for row in rows
        for n, cell in enumerate(row.cells)
        if _tables.number(cell) is not None or _NO_VALUE.fullmatch(cell)
    }
    kept = [(line, [c for n, c in enumerate(cells) if n in used]) for line, cells in rows]
    return [_tables.Row(line, cells) for line, cells in kept if any(cells)]


def _add_table(found: Found, path: Path, decimal: str | None) -> None:
    rows = _without_remarks(_rows_of_numbers(path, decimal))
    for line, cells in rows:
        if any(_NO_VALUE.fullmatch(cell) for cell in cells):
            raise Error(f"line {line} is not all numbers: {' | '.join(cells)[:80]}")
    numbering = [str(n) for n in range(len(rows[0].cells) if rows else 0)]
    if len(numbering) > 1 and rows[0].cells == ["", *numbering[:-1]]:  # as pandas heads them
        del rows[0]
    is_data = [all(not c or _tables.number(c) is not None for c in row.cells) for row in rows]
    if not any(is_data):
        raise Error("it holds no row of numbers")
    first = is_data.index(True)
    if not all(is_data[first:]):
        line, cells = rows[is_data.index(False, first)]
        raise Error(f"line {line} is not all numbers: {' | '.join(cells)[:80]}")
    width = max(len(row.cells) for row in rows[first:])
    titles = [row.cells for row in rows[:first] if len(row.cells) == width]
    named = (cells for cells in titles[::-1] if not all(_UNIT.fullmatch(c) for c in cells))
    header = next(named, [])
    if any(_tables.number(cell) is not None for cell in header):
        raise Error(f"line {rows[first - 1].line} is neither a header nor all numbers")
    columns = {}
    for n in range(width):
        cells = [row.cells[n] if n < len(row.cells) else "" for row in rows[first:]]
        length = max((at + 1 for at, cell in enumerate(cells) if cell), default=0)
        if not all(cells[:length]):
            raise Error(f"line {rows[first + cells.index('')].line} has an empty cell")
        if length:
            columns[n] = np.array([_tables.number(cell) for cell in cells[:length]], float)
    if len(columns) > 1 and rows[0].cells == numbering and not is_axis(columns[0]):
        raise Error(f"line {rows[0].line} may number the columns; remove it, or add a header")
    _add_columns(found, path.stem, columns, header)


def _add_columns(found: Found, stem: str, columns: dict[int, Doubles], header: list[str]) -> None:
    """A first column of times or indices is left out."""
    first = min(columns)
    if len(columns) > 1 and header and re.match(r"freq|f\W+k?hz", header[first], re.IGNORECASE):
        raise Error("it holds spectra; save it in the time domain")
    is_named_so = not header or _AXIS.fullmatch(header[first])
    if len(columns) > 1 and is_named_so and is_axis(columns[first]):
        del columns[first]
    is_titled = bool(header) and all(header[n] for n in columns)
    if is_titled and (len(columns) > 1 or (kind_of(header[min(columns)]) and not kind_of(stem))):
        for n, values in columns.items():
            found.add(header[n], values)
    else:
        length = max(map(len, columns.values()))
        found.add(stem, np.squeeze([np.pad(c, (0, length - len(c))) for c in columns.values()]))


def is_readable(path: Path) -> bool:
    return _files.is_sound(path) or path.suffix.lower() in {".npy", ".npz", ".csv", *_MAT_SUFFIXES}


def add_file(found: Found, path: Path, decimal: str | None) -> None:
    suffix = path.suffix.lower()
    try:
        if suffix in _MAT_SUFFIXES:
            _add_mat(found, path)
        elif suffix in _TEXT_SUFFIXES:
            _add_table(found, path, decimal)
        elif suffix in (".npy", ".npz"):
            with path.open("rb") as file:
                loaded = np.load(file)
                _add_struct(found, {path.stem: loaded} if suffix == ".npy" else dict(loaded))
        else:
            samples, rate = read(path)
            _add_struct(found, {path.stem: samples})
            found.rates.add(rate)
    except Exception as problem:  # NumPy too has many for a damaged file
        text = str(problem)
        raise Error(text if str(path) in text else f"cannot read {path}: {text}") from problem
