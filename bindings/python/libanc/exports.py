"""Filters and paths for another program, or for a DSP board."""

from __future__ import annotations

import pathlib
import re
from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from . import _convert, _files
from ._convert import Audio, Path
from ._core import Error
from .acoustics import checked_rate
from .sound import write


def _array_text(name: str, filters: Audio) -> str:
    def braced(taps: Audio) -> str:
        numbers = [f"{tap:.8e}f," for tap in taps.tolist()]
        lines = (" ".join(numbers[n : n + 5]) for n in range(0, len(numbers), 5))
        return "        {\n" + "".join(f"{'':12}{line}\n" for line in lines) + "        },\n"

    sizes = dict(zip(("INPUTS", "OUTPUTS", "TAPS"), filters.shape, strict=True))
    defines = "".join(f"#define {name.upper()}_{key} {size}\n" for key, size in sizes.items())
    axes = "".join(f"[{name.upper()}_{key}]" for key in sizes)
    rows = "".join("    {\n" + "".join(map(braced, row)) + "    },\n" for row in filters)
    return f"{defines}static const float {name}{axes} = {{\n{rows}}};\n"


def _header(stem: str, sets: Mapping[str, Audio], rate: int) -> str:
    names = {
        re.sub(r"\W+", "_", f"anc_{stem}_{key}", flags=re.ASCII).lower(): each
        for key, each in sets.items()
    }
    if len(names) < len(sets):
        raise Error(f"two of the names {list(sets)} would be the same in C; rename one")
    prefix = re.sub(r"\W+", "_", f"anc_{stem}", flags=re.ASCII).upper()
    return "\n".join(
        [
            "/* FIR filters from libanc, as [input][output][tap]. Each output is the sum over the\n"
            " * inputs of their convolutions, with no change of sign. */\n"
            f"#ifndef {prefix}_H\n#define {prefix}_H\n\n#define {prefix}_RATE {rate}\n",
            *(_array_text(name, each) for name, each in names.items()),
            "#endif\n",
        ]
    )


def export(path: Path, filters: ArrayLike | Mapping[str, ArrayLike], rate: int) -> None:
    """Write filters (inputs, outputs, taps) as a C header (.h), or as a float sound file.

    A sound file has a channel for each filter, with the output changing fastest. A header can also
    take several sets, as {name: filters}.
    """
    target = pathlib.Path(_convert.name(path))
    given = filters if isinstance(filters, Mapping) else {"filter": filters}
    sets = {name: _convert.doubles(each, name).astype(np.float32) for name, each in given.items()}
    if not sets or not all(e.ndim == 3 and e.size and np.isfinite(e).all() for e in sets.values()):
        raise Error("filters must be finite, with the shape (inputs, outputs, taps)")
    if target.suffix.lower() == ".h":
        _files.write_whole(target, _header(target.stem, sets, checked_rate(rate)))
    elif len(sets) > 1:
        raise Error("a sound file takes one set of filters")
    else:
        (only,) = sets.values()
        write(target, only.reshape(-1, only.shape[2]).T, rate, encoding="float")
