"""What all figures share. Matplotlib is imported only when one is made."""

from __future__ import annotations

import io
import pathlib
from typing import TYPE_CHECKING

from . import _convert, _files
from ._convert import Path
from ._core import Error

if TYPE_CHECKING:
    from matplotlib.figure import Figure


UNSAVED = b""  # in place of a path: neither saved nor left to pyplot


def new(path: Path | None, inches: tuple[float, float]) -> Figure:
    """One that pyplot can show, unless it is to be saved."""
    from matplotlib import figure, pyplot

    make = pyplot.figure if path is None else figure.Figure
    sheet: Figure = make(figsize=inches, layout="constrained")
    return sheet


def literal(label: object) -> str:
    """A user's label, which is not to be read as mathematics."""
    return str(label).replace("$", r"\$")


def finished(sheet: Figure, path: Path | None) -> Figure:
    if path:
        target, picture = pathlib.Path(_convert.name(path)), io.BytesIO()
        try:
            sheet.savefig(picture, format=target.suffix[1:].lower() or "png", dpi=110)
        except ValueError as problem:
            raise Error(f"cannot write {target}: {problem}") from problem
        _files.write_whole(target, picture.getvalue())
    return sheet
