"""CSV, as spreadsheets write it and as they should be given it."""

import csv
import io
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from ._core import Error

_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")


class Row(NamedTuple):
    line: int
    cells: list[str]


def _delimiter(lines: list[str]) -> str:
    """That of the last line and of those that start with a number, which are no titles."""
    filled = [line for line in lines if line.strip()]
    data = [line for line in filled if _NUMBER.match(line.lstrip('" '))] + filled[-1:]
    unquoted = "".join(re.sub(r'"[^"]*"', "", line).strip("\t ") for line in data)
    return next((mark for mark in "\t;|," if mark in unquoted), "")


def read_rows(path: Path, delimiter: str | None = None) -> tuple[list[Row], str]:
    """The rows that are not empty, without the columns that are; and the delimiter, or ""."""
    try:
        text = path.read_text("utf-8-sig")
        if "\0" in text:
            raise Error(f"{path} is not UTF-8 text; save it as CSV UTF-8")
        delimiter = _delimiter(text.splitlines()) if delimiter is None else delimiter
        reader = csv.reader(io.StringIO(text), delimiter=delimiter or ";", skipinitialspace=True)
        rows = [Row(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
    except UnicodeError as problem:
        raise Error(f"{path} is not UTF-8 text; save it as CSV UTF-8") from problem
    except (OSError, csv.Error) as problem:
        raise Error(f"cannot read {path}: {getattr(problem, 'strerror', problem)}") from problem
    used = sorted({n for row in rows for n, cell in enumerate(row.cells) if cell})
    return [
        Row(line, [cells[n] if n < len(cells) else "" for n in used])
        for line, cells in rows
        if any(cells)
    ], delimiter


def number(cell: str) -> float | None:
    """A comma that is left within a cell is a decimal one."""
    plain = cell.replace("\N{MINUS SIGN}", "-").replace(",", ".")
    return float(plain) if _NUMBER.fullmatch(plain) else None


def as_text(cell: object) -> object:
    """A spreadsheet would run a text that starts like a formula."""
    is_risky = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@", "'"))
    return f"'{cell}" if is_risky else cell


def from_text(cell: str) -> str:
    return cell.removeprefix("'")


def columns_of(rows: Iterable[Mapping[str, object]]) -> list[str]:
    return list({name: None for row in rows for name in row})


def to_csv(rows: list[dict[str, object]]) -> str:
    """A row that holds another spreadsheet's delimiter has its texts quoted, and so kept whole."""
    text, names = io.StringIO(), columns_of(rows)
    lines: list[list[object]] = [[*names], *([row.get(name) for name in names] for row in rows)]
    for cells in lines:
        splits = any(isinstance(cell, str) and re.search(r"[;|\t]", cell) for cell in cells)
        quoting: Any = csv.QUOTE_NONNUMERIC if splits else csv.QUOTE_MINIMAL
        csv.writer(text, lineterminator="\n", quoting=quoting).writerow(map(as_text, cells))
    return text.getvalue()
