"""Flags and help from the library's option tables."""

from __future__ import annotations

import argparse
import textwrap
from collections.abc import Iterable
from typing import Any

from .. import describe, names

_FLAGS = {"true": True, "on": True, "yes": True, "false": False, "off": False, "no": False}


def numbers(text: str) -> list[float]:
    return [float(part) for part in text.split(",")]


def _described(spec: dict[str, Any]) -> str:
    default = spec.get("derived", spec.get("default"))
    notes = [spec["unit"], "" if default is None else f"default: {default}"]
    return f"{spec['description']} ({'; '.join(filter(None, notes))})".removesuffix(" ()")


def add_table(parser: argparse._ActionsContainer, call: str, leave_out: Iterable[str] = ()) -> None:
    """A flag for each of a call's options."""
    kinds: dict[str, dict[str, Any]] = {
        "integer": {"type": int, "metavar": "N"},
        "real": {"type": float, "metavar": "X"},
        "array": {"type": numbers, "metavar": "X,X"},
        "flag": {"action": argparse.BooleanOptionalAction},
    }
    for name, spec in describe("call", call)["options"].items():
        if name not in leave_out and spec["type"] != "handle":
            form = kinds.get(spec["type"]) or {"choices": spec["choices"].split()}
            flag, text = f"--{name.replace('_', '-')}", _described(spec).replace("%", "%%")
            parser.add_argument(flag, dest=f"{call}.{name}", help=text, **form)


def add_noise_channels(parser: argparse.ArgumentParser) -> None:
    add_table(parser.add_argument_group("a noise file with several channels"), "read", ["rate"])


def given(arguments: argparse.Namespace, call: str) -> dict[str, Any]:
    return {
        name.removeprefix(f"{call}."): value
        for name, value in vars(arguments).items()
        if name.startswith(f"{call}.") and value is not None
    }


def _setting(text: str) -> tuple[str, Any]:
    name, mark, value = text.partition("=")
    if not mark:
        raise argparse.ArgumentTypeError(f"{text!r} is not NAME=VALUE")
    try:
        values = numbers(value)
    except ValueError:
        return name.replace("-", "_"), _FLAGS.get(value.lower(), value)
    return name.replace("-", "_"), values if len(values) > 1 else values[0]


def add_settings(parser: argparse.ArgumentParser, group: str, flag: str = "--set") -> None:
    """For options that depend on the algorithm. The help ends with each one's."""
    text = f"an option of the {group}, as listed below"
    parser.add_argument(
        flag, type=_setting, action="append", default=[], metavar="NAME=VALUE", help=text
    )
    lines = [f"{group}s:"]
    for name in names(group):
        about = describe(group, name)
        line = f"{name}: {about['summary']}. Options: {', '.join(about['options'])}"
        lines.append(textwrap.fill(line, 79, initial_indent="  ", subsequent_indent="      "))
    parser.epilog = "\n\n".join(filter(None, [parser.epilog, "\n".join(lines)]))
