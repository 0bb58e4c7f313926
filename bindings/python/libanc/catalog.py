"""What exists, by name, and the options that each takes."""

import inspect
import itertools
import textwrap
from collections.abc import Callable
from typing import Any, TypeVar

from . import _convert, _core

_Documented = TypeVar("_Documented", bound=Callable[..., Any])


def names(group: str) -> list[str]:
    """The names in "controller", "enhancer", "metric", "model", "optimizer", "call"."""
    listed = (_core.catalog_name(group, index) for index in itertools.count())
    found = list(itertools.takewhile(bool, listed))
    if not found:
        describe(group, "")  # refuses the group by name
    return found


def describe(group: str, name: str) -> dict[str, Any]:
    """One entry's summary, its options with their types, defaults and ranges, and its state."""
    return {"options": {}, **_convert.result(_core.catalog_describe(group, name))}


def build_info() -> dict[str, Any]:
    """The version, FFT library, SIMD tier, processors, features and limits of this build."""
    return _convert.result(_core.build_info())


def _options_help(group: str, name: str) -> str:
    about = describe(group, name)
    lines = ["Options:" if group == "call" else f'"{name}": {about["summary"]}.']
    for option, spec in about["options"].items():
        notes = [
            spec.get("choices", "").replace(" ", " | "),
            spec["unit"],
            "live" if spec["live"] else "",
        ]
        if (default := spec.get("derived", spec.get("default"))) is not None:
            notes.append(f"default: {default}")
        text = (
            f"{option} ({', '.join(filter(None, [spec['type'], *notes]))}): {spec['description']}"
        )
        lines.append(textwrap.fill(text, 92, initial_indent="  ", subsequent_indent="      "))
    return "\n".join(lines)


def documented(group: str, *entries: str) -> Callable[[_Documented], _Documented]:
    """Add the library's option tables to a docstring: those named, or the whole group's."""

    def add(function: _Documented) -> _Documented:
        tables = [_options_help(group, name) for name in entries or names(group)]
        function.__doc__ = "\n\n".join([inspect.cleandoc(function.__doc__ or ""), *tables])
        return function

    return add


def worker_count(threads: int) -> int:
    about = build_info()
    if not _convert.is_number(threads) or threads not in range(about["limits"]["threads"] + 1):
        raise _core.Error(f"threads must be a whole number from 0 to {about['limits']['threads']}")
    return int(threads or about["processors"])
