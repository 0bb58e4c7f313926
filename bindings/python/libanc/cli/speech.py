"""The commands that mix and enhance."""

from __future__ import annotations

import argparse
import contextlib
from pathlib import Path

import numpy as np

import libanc as anc

from ..pairing import read_mono
from . import batch, options, output

_BLOCK = 1 << 16


def _report(
    outcomes: list[tuple[tuple[Path, Path], output.Row | anc.Error]], arguments: argparse.Namespace
) -> int:
    rows = []
    for (source, target), outcome in outcomes:
        if isinstance(outcome, anc.Error):
            batch.warn_of(source, outcome)
        else:
            rows.append({"input": str(source), "output": str(target), **outcome})
    output.emit(rows, arguments)
    return len(outcomes) - len(rows)


def _add_output(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("output", type=Path, help="a sound file, or a folder for float WAV files")
    options.add_table(parser, "write")
    batch.add_threads(parser)
    output.add_formats(parser)


def describe_mix(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("speech", type=Path, help="a sound file or a folder")
    parser.add_argument("noise", type=Path, help="a sound file; it is resampled")
    parser.add_argument("--snr", type=float, required=True, metavar="DB")
    _add_output(parser)
    options.add_table(parser, "mix", ["rate"])
    options.add_noise_channels(parser)


def mix(arguments: argparse.Namespace) -> int:
    """Each file of a folder gets the next seed, and so another part of the noise. Example:

    anc mix clean babble.wav noisy --snr 5
    """
    places = batch.places(arguments.speech, arguments.output)
    output.protect([*places, arguments.noise], places.values())
    given = options.given(arguments, "mix")
    seeds = {source: given.get("seed", 0) + n for n, source in enumerate(places)}
    noise, noise_rate = read_mono(arguments.noise, **options.given(arguments, "read"))
    noises = {noise_rate: noise}

    def work(place: tuple[Path, Path]) -> output.Row:
        speech, rate = anc.read(place[0])
        if rate not in noises:
            noises[rate] = anc.resample(noise, noise_rate, rate)
        mixed = anc.mix(
            speech, noises[rate], arguments.snr, **{**given, "rate": rate, "seed": seeds[place[0]]}
        )
        anc.write(place[1], mixed, rate, **options.given(arguments, "write"))
        return {"snr": arguments.snr, "peak": float(np.abs(mixed).max())}

    return _report(
        list(batch.each("mix", work, list(places.items()), arguments.threads)), arguments
    )


def add_enhancer(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-e", "--enhancer", metavar="NAME", help="a method, or a saved enhancer (default: the best)"
    )
    options.add_settings(parser, "enhancer")


def enhancer_of(
    arguments: argparse.Namespace, rate: int, channels: int, references: int
) -> anc.Enhancer:
    word, settings = arguments.enhancer, dict(arguments.set)
    if not word or not Path(word).suffix:
        return anc.Enhancer(rate, word, channels, references, **settings)
    saved = anc.load(word)
    if not isinstance(saved, anc.Enhancer):
        raise anc.Error(f"{word} holds no enhancer, but {saved}")
    if (saved.rate, saved.references) != (rate, references):
        raise anc.Error(
            f"the enhancer is for {saved.rate} Hz and {saved.references} references, but the sound "
            f"has {rate} Hz and {references}"
        )
    if saved.channels != channels and not references:
        saved = anc.Enhancer(rate, saved.method, channels, **saved.options)
    for name, value in settings.items():
        setattr(saved, name, value)
    return saved


def _stream(
    source: Path, target: Path, reference: Path | None, arguments: argparse.Namespace
) -> output.Row:
    """In constant memory, with the enhancer's latency taken out."""
    with contextlib.ExitStack() as stack:
        noisy = stack.enter_context(anc.Reader(source))
        other = stack.enter_context(anc.Reader(reference, rate=noisy.rate)) if reference else None
        enhancer = enhancer_of(
            arguments, noisy.rate, noisy.channels, other.channels if other else 0
        )
        given = options.given(arguments, "write")
        writer = stack.enter_context(anc.Writer(target, noisy.rate, noisy.channels, **given))
        early, frames = enhancer.latency, 0
        for block in noisy.blocks(_BLOCK):
            heard = other.read(len(block)) if other else None
            if heard is not None and len(heard) < len(block):
                raise anc.Error(f"{reference} ends before {source}, at frame {frames + len(heard)}")
            enhanced = enhancer.process(block, heard)
            writer.write(enhanced[early:])
            early, frames = max(early - len(block), 0), frames + len(block)
        writer.write(enhancer.flush()[early:])
        return {"method": enhancer.method, "seconds": frames / noisy.rate}


def describe_enhance(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("noisy", type=Path, help="a sound file or a folder")
    _add_output(parser)
    parser.add_argument(
        "--reference",
        type=Path,
        help="microphones that hear the noise: a file, or a folder with the same names",
    )
    add_enhancer(parser)


def enhance(arguments: argparse.Namespace) -> int:
    """It streams, so a file may be of any length. Example:

    anc enhance noisy enhanced
    """
    if arguments.enhancer and not Path(arguments.enhancer).suffix:
        anc.describe("enhancer", arguments.enhancer)  # refused once, and not for each file
    places = batch.places(arguments.noisy, arguments.output)
    references: dict[Path, Path] = {}
    if arguments.reference:
        items = batch.pairs_of(arguments.noisy, [arguments.reference]).items.values()
        references = {noisy: file for noisy, files in items for file in files.values()}
        places = {source: target for source, target in places.items() if source in references}
    output.protect([*places, *references.values(), Path(arguments.enhancer or "")], places.values())

    def work(place: tuple[Path, Path]) -> output.Row:
        return _stream(*place, references.get(place[0]), arguments)

    return _report(
        list(batch.each("enhance", work, list(places.items()), arguments.threads)), arguments
    )
