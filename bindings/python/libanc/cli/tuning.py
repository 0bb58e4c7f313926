"""The command that tunes an enhancer."""

from __future__ import annotations

import argparse
from pathlib import Path

import libanc as anc

from .._convert import Audio
from ..pairing import Pairing, read_mono
from . import batch, options, output, scoring, speech

_Pair = tuple[Audio, Audio]


def describe_tune(parser: argparse.ArgumentParser) -> None:
    batch.add_pairs(parser, "noisy", "files or folders")
    parser.add_argument("-o", "--output", type=Path, required=True, help="the tuned enhancer")
    speech.add_enhancer(parser)
    parser.add_argument(
        "--method", choices=anc.names("optimizer"), metavar="NAME", help="the optimizer"
    )
    parser.add_argument("--evaluations", type=int, default=200, metavar="N", help="default: 200")
    options.add_settings(parser, "optimizer", "--set-method")
    parser.add_argument(
        "--search",
        nargs="+",
        metavar="NAME",
        help="the options to search (default: all that have a range)",
    )
    parser.add_argument(
        "-m", "--metrics", nargs="+", metavar="NAME", help="what to make better (default: fitness)"
    )
    parser.add_argument(
        "--hold-out",
        type=int,
        default=3,
        metavar="N",
        help="validate on every Nth clean file, or none with 0 (default: 3)",
    )
    parser.add_argument("--plot", type=Path, help="draw the convergence and the validation")
    options.add_table(parser, "tune")
    output.add_formats(parser)


def _read(path: Path, rate: int | None, channel: int | None) -> tuple[Audio, int]:
    """A file with one channel has none to choose."""
    samples, rate = read_mono(path, rate)
    is_chosen = samples.ndim > 1 and channel is not None
    return anc.read(path, rate=rate, channel=channel) if is_chosen else (samples, rate)


def _read_pairs(
    pairing: Pairing, metrics: list[str], channel: int | None, align: bool | None
) -> tuple[list[list[_Pair]], int, int]:
    """The pairs of each clean file, their rate, and how many were refused."""
    groups: dict[Path, list[_Pair]] = {}
    rate, failures = None, 0
    for clean, files in pairing.items.values():
        for file in files.values():
            try:
                samples, rate = _read(clean, rate, channel)
                pair = samples, _read(file, rate, channel)[0]
                # One that cannot be scored would end the search.
                anc.score(*pair, rate, metrics, align=align)
            except anc.Error as problem:
                batch.warn_of(file, problem)
                failures += 1
            else:
                groups.setdefault(clean, []).append(pair)
    if rate is None or not groups:
        raise anc.Error("there is no pair to tune on")
    return list(groups.values()), rate, failures


def _rows(found: anc.Tuning[anc.Enhancer], used: int, held: int) -> list[output.Row]:
    rows: list[tuple[object, ...]] = [("training", used, "fitness", found.baseline, found.fitness)]
    for name, each in found.validation.items():
        rows.append(("validation", held, name, *each.mean(0).tolist()))
    return [
        dict(zip(("on", "pairs", "score", "untuned", "tuned"), row, strict=True)) for row in rows
    ]


def tune(arguments: argparse.Namespace) -> int:
    """All is resampled to the first clean file's rate. Example:

    anc tune clean noisy --evaluations 30 -o tuned.safetensors
    """
    metrics = scoring.metrics_of(arguments.metrics, ["fitness"])
    pairing = batch.pairs_of(arguments.clean, arguments.noisy)
    output.protect(
        [arguments.clean, *pairing.files(), Path(arguments.enhancer or "")],
        [arguments.output, arguments.plot],
    )
    given = {
        **options.given(arguments, "tune"),
        **dict(arguments.set_method),
        "search": arguments.search,
    }
    channel = given.pop("channel", None)
    groups, rate, failures = _read_pairs(pairing, metrics, channel, given.get("align"))
    every, sets = arguments.hold_out, list(enumerate(groups, 1))
    held = [pair for n, pairs in sets if every > 0 and n % every == 0 for pair in pairs]
    used = [pair for n, pairs in sets if every <= 0 or n % every for pair in pairs]
    start = speech.enhancer_of(arguments, rate, 1, 0)
    with output.progress("tune") as progress:
        found = anc.tune(
            used,
            rate,
            start,
            arguments.method,
            arguments.evaluations,
            metrics=metrics,
            validation=held,
            progress=progress,
            **given,
        )
    found.save(arguments.output)
    output.emit(_rows(found, len(used), len(held)), arguments)
    if arguments.plot:
        found.plot(arguments.plot)
    return failures
