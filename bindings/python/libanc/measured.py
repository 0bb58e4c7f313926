"""A plant from measured paths, as people have them."""

from __future__ import annotations

import fnmatch
import numbers
import os
import pathlib
import re
from typing import Any, NoReturn

import numpy as np

from . import _convert, _files, _responses
from ._convert import Doubles, Path
from ._core import Error
from ._handle import load
from .acoustics import Plant, checked_rate
from .catalog import build_info
from .enhancement import enhance

_RECURSIVE = [("z", "p"), ("b", "a"), ("num", "den"), ("numerator", "denominator")]
_LONGEST_RESPONSE = 1 << 16
ORDERS = ("speaker,mic", "mic,speaker")


def _response(name: str, numerator: Doubles, denominator: Doubles, taps: int | None) -> Doubles:
    impulse = np.eye(1, taps or _LONGEST_RESPONSE)[0]
    try:  # at any rate, since the filter has none
        response = enhance(impulse, 16000, "iir", b=numerator, a=denominator).astype(float)
    except Error as problem:
        raise Error(f"{name}: {problem}; are its two parts the right way round?") from problem
    left = np.cumsum(response[::-1] ** 2)[::-1]
    return response if taps else response[: max(np.count_nonzero(left > 1e-10 * left[0]), 1)]


def _expand(arrays: dict[str, Doubles], taps: int | None) -> dict[str, Doubles]:
    """Turns each pair such as S_z and S_p into the response S."""
    expanded = dict(arrays)
    for name in arrays:
        for top, bottom in _RECURSIVE:
            if match := re.fullmatch(rf"(?:(.+)[_ .])?{top}", name, re.IGNORECASE):
                wanted = (name[: -len(top)] + bottom).lower()
                other = next((each for each in arrays if each.lower() == wanted), None)
                if other and arrays[name].ndim == arrays[other].ndim == 1:
                    parts = expanded.pop(name), expanded.pop(other)
                    expanded[match[1] or "filter"] = _response(name, *parts, taps)
    return expanded


class _Layout:
    """Arranges each kind's responses as (inputs, outputs, taps), or says what it would need."""

    def __init__(self, order: str | None, taps: int | None) -> None:
        self.order, self.taps = order, taps
        self.seen: dict[str, Doubles] = {}

    def ask(self, question: str) -> NoReturn:
        shapes = [f"{name} {'x'.join(map(str, each.shape))}" for name, each in self.seen.items()]
        raise Error(f"{question}. Found: {', '.join(shapes[:40]) or 'no responses'}")

    def _stack(self, rows: list[Doubles]) -> Doubles:
        taps = self.taps or max(map(len, rows))
        return np.array([np.pad(row[:taps], (0, max(taps - len(row), 0))) for row in rows])

    def _grid(self, kind: str, rows: Doubles, inputs: int | None, outputs: int | None) -> Doubles:
        count = len(rows)
        if count > 1 and not inputs and not outputs:
            self.ask(
                f"the {count} {kind} paths can be laid out in several ways; give speakers or mics"
            )
        inputs = inputs or max(count // (outputs or 1), 1)
        outputs = outputs or max(count // inputs, 1)
        if inputs * outputs != count:
            self.ask(f"{count} {kind} paths do not make {inputs} x {outputs}")
        if min(inputs, outputs) > 1 and not self.order:
            self.ask(
                f'give the order of the {kind} paths: "speaker,mic" if the first index is the '
                'source and the microphone changes fastest, or else "mic,speaker"'
            )
        if self.order == ORDERS[1]:
            return rows.reshape(outputs, inputs, -1).transpose(1, 0, 2)
        return rows.reshape(inputs, outputs, -1)

    def arrange(
        self, kind: str, arrays: dict[str, Doubles], inputs: int | None, outputs: int | None
    ) -> Doubles:
        names = sorted(arrays, key=lambda name: re.sub(r"\d+", lambda m: m[0].zfill(9), name))
        if not all(re.search(r"\d", name) for name in names):
            names = list(arrays)
        if len(names) == 1 and arrays[names[0]].ndim == 3 and not self.order:
            shape = arrays[names[0]].shape
            if shape[2] == max(shape):
                return self._stack([*arrays[names[0]].reshape(-1, shape[2])]).reshape(
                    *shape[:2], -1
                )
        turned = [np.moveaxis(arrays[name], np.argmax(arrays[name].shape), -1) for name in names]
        rows = self._stack([row for each in turned for row in each.reshape(-1, each.shape[-1])])
        if [name[-1].upper() for name in names] == ["L", "R"] and len(rows) == 2:
            return np.eye(2)[:, :, None] * rows  # two ears, which do not hear each other
        sides = sorted(turned[0].shape[:-1]) if len(names) == 1 else []
        grid = self._grid(kind, rows, inputs, outputs)
        if len(sides) == 2 and sides != sorted(grid.shape[:2]):
            self.ask(f"{names[0]} does not make {len(grid)} x {grid.shape[1]} {kind} paths")
        return grid

    def named(self, kind: str, arrays: dict[str, Doubles], unusable: list[str]) -> list[str]:
        """Those whose names tell that kind, apart from single numbers and axes."""
        names = [
            name
            for name, each in arrays.items()
            if _responses.kind_of(name) == kind
            and each.size > 1
            and not _responses.is_axis(each, 16)
        ]
        if len({re.sub(r"\d+|(l|r|left|right)$", "", name.lower()) for name in names}) > 1:
            self.ask(
                f"{' and '.join(names[:4])} may not all be {kind} paths; give {kind}, as a name "
                "or a pattern, or name a recursive filter's parts like S_b and S_a"
            )
        if not names and (lost := [n for n in unusable if _responses.kind_of(n) == kind]):
            self.ask(f"{lost[0]} is complex or a cell array; save real impulse responses")
        return names


def _gather(source: Path, decimal: str | None) -> _responses.Found:
    path, found = pathlib.Path(_convert.name(source)), _responses.Found()
    if not path.exists():
        raise Error(f"{path} does not exist")
    for each in filter(_responses.is_readable, _files.files_in(path)) if path.is_dir() else [path]:
        _responses.add_file(found, each, decimal)
    return found


def read_plant(
    source: Path | None = None,
    rate: float | None = None,
    *,
    primary: Path | None = None,
    secondary: Path | None = None,
    feedback: Path | None = None,
    references: int | None = None,
    speakers: int | None = None,
    mics: int | None = None,
    order: str | None = None,
    taps: int | None = None,
    decimal: str | None = None,
    **options: Any,
) -> Plant:
    """Read measured paths from a file or a folder: sound, .mat, .ita, .npy, .npz or CSV.

    Responses go by the name of their variable, column or file: P or pri... is primary, S or sec...
    secondary, and F, fb or feed... feedback. Else give each kind as a pattern of names, such as
    "*L", or as a file of its own. S_z and S_p, or S_b and S_a, make a recursive filter.

    What the files leave open is asked for: `rate`; `references`, `speakers` or `mics`; `order`, as
    "speaker,mic" or "mic,speaker"; and a CSV's `decimal` mark. The other options are `Plant`'s.
    """
    if rate is not None:
        rate = checked_rate(rate)
    if decimal is not None and not (isinstance(decimal, str) and decimal in (".", ",")):
        raise Error('decimal is "." or ","')
    if order is not None and not (isinstance(order, str) and order in ORDERS):
        raise Error(f"order is {' or '.join(map(repr, ORDERS))}, not {order!r}")
    counts = [each for each in (references, speakers, mics, taps) if each is not None]
    if any(not isinstance(n, numbers.Integral) or n is True or n < 1 for n in counts):
        raise Error("references, speakers, mics and taps must be whole numbers, and at least 1")
    if (taps or 0) > (most := build_info()["limits"]["taps"]):
        raise Error(f"taps {taps} is past the limit of {most}")
    if source is not None and _convert.name(source).lower().endswith(".safetensors"):
        picks = primary, secondary, feedback, references, speakers, mics, order, taps
        if any(each is not None for each in picks):
            raise Error(
                f"{_convert.name(source)} is a whole plant; its paths cannot be picked or cut"
            )
        return _saved(source, rate, options)
    layout = _Layout(order, taps)
    patterns = {"primary": primary, "secondary": secondary, "feedback": feedback}
    chosen, rates = _choose(layout, source, patterns, taps, decimal)
    rates |= {rate} if rate else set()
    if len(rates) != 1:
        given_rates = " and ".join(f"{each:g}" for each in sorted(rates))
        layout.ask(
            f"the rates differ: {given_rates} Hz" if rates else "the files hold no rate; give rate"
        )
    noise, paths, leak = _arrange(layout, chosen, references, speakers, mics)
    counted = references if noise is None and leak is None else None
    return Plant(noise, paths, rates.pop(), feedback=leak, references=counted, **options)


def _choose(
    layout: _Layout,
    source: Path | None,
    patterns: dict[str, Path | None],
    taps: int | None,
    decimal: str | None,
) -> tuple[dict[str, dict[str, Doubles]], set[float]]:
    """The responses of each kind, and the rates that their files hold."""
    whole = _responses.Found() if source is None else _gather(source, decimal)
    rates, chosen = set(whole.rates), {}
    layout.seen.update(arrays := _expand(whole.arrays, taps))
    for kind, given in patterns.items():
        pattern = None if given is None else _convert.name(given)
        if pattern is None:
            names = layout.named(kind, arrays, whole.unusable)
        else:
            names = fnmatch.filter(arrays, pattern)
        chosen[kind] = {name: arrays[name] for name in names}
        if pattern and not names:
            if source is not None and not os.path.exists(pattern):
                layout.ask(f'no response and no file is named "{pattern}"')
            own = _gather(pattern, decimal)
            chosen[kind] = _expand(own.arrays, taps)
            layout.seen.update(chosen[kind])
            rates |= own.rates
    if not chosen["secondary"]:
        layout.ask("give secondary, as the names of those paths or as a file")
    return chosen, rates


def _arrange(
    layout: _Layout,
    chosen: dict[str, dict[str, Doubles]],
    references: int | None,
    speakers: int | None,
    mics: int | None,
) -> tuple[Doubles | None, Doubles, Doubles | None]:
    noise = leak = None
    if chosen["primary"]:
        noise = layout.arrange(
            "primary", chosen["primary"], references or (None if mics else 1), mics
        )
        references, mics = references or len(noise), mics or noise.shape[1]
    paths = layout.arrange("secondary", chosen["secondary"], speakers, mics)
    if chosen["feedback"]:
        leak = layout.arrange("feedback", chosen["feedback"], len(paths), references)
    for kind, made, asked in (
        ("primary", noise, (references, mics)),
        ("secondary", paths, (speakers, mics)),
    ):
        if made is not None and any(n and n != m for n, m in zip(asked, made.shape, strict=False)):
            wanted = " x ".join(str(n or "any") for n in asked)
            layout.ask(f"the {kind} paths are {len(made)} x {made.shape[1]}, not {wanted}")
    return noise, paths, leak


def _saved(path: Path, rate: float | None, options: dict[str, Any]) -> Plant:
    plant = load(path)
    if not isinstance(plant, Plant):
        raise Error(f"{_convert.name(path)} holds no plant, but {plant}")
    if rate not in (None, plant.rate):
        raise Error(f"the rates differ: {_convert.name(path)} has {plant.rate} Hz, not {rate}")
    own = {
        name: getattr(plant, name)
        for name in ("feedback", "references", "delay", "saturation", "limit")
    }
    own.update({name: value for name, value in options.items() if value is not None})
    return Plant(plant.primary, plant.secondary, plant.rate, **own)
