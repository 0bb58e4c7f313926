"""The commands for a listening test."""

from __future__ import annotations

import argparse
from pathlib import Path

from .. import Error, _files
from .._tables import to_csv
from ..listening import page, ratings
from ..pairing import pair_by_name, system_names
from . import output


def describe_listen(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "systems", type=Path, nargs="+", help="a folder for each; the names of the first pair them"
    )
    parser.add_argument("-o", "--output", type=Path, required=True, help="the page, as .html")


def listen(arguments: argparse.Namespace) -> int:
    """The page holds its sounds, and works offline. Its key goes beside it: keep that from the
    listeners. Example:

    anc listen noisy enhanced -o test.html
    """
    first, *others = arguments.systems
    names = system_names(arguments.systems)
    pairing = pair_by_name(first, others or [first])
    trials: dict[tuple[str, Path], page.Trial] = {}
    key = arguments.output.with_suffix(".key.csv")
    output.protect(pairing.files(), [arguments.output, key])
    if key.exists():
        raise Error(
            f"{key} is the key of an earlier test, whose ratings need it; give another name"
        )
    for path in pairing.alone:
        output.warn(f"{path} has no partner")
    failures = 0
    for item, (clean, files) in pairing.items.items():
        if len(files) < len(pairing.systems):
            output.warn(f"{item} lacks a partner in some system, and is left out")
            continue
        paths = [clean, *(files[system] for system in pairing.systems if others)]
        new = [each for each in zip(names, paths, strict=True) if each not in trials]
        try:
            trials |= {(system, path): page.Trial.of(system, item, path) for system, path in new}
        except Error as problem:
            output.warn(str(problem))
            failures += 1
    if not trials:
        raise Error(f"no file of {first} has a partner in {' and '.join(map(str, others)) or 'it'}")
    made = list(trials.values())
    _files.write_whole(arguments.output, page.html(made))
    _files.write_whole(
        key, to_csv([{"trial": t.code, "system": t.system, "item": t.item} for t in made])
    )
    print(f"{len(trials)} trials in {arguments.output}, with their key in {key}")
    return failures


def describe_mos(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("key", type=Path, help="the .key.csv that listen wrote")
    parser.add_argument(
        "ratings", type=Path, nargs="+", help="the CSV files that the listeners saved"
    )
    output.add_formats(parser)


def mos(arguments: argparse.Namespace) -> int:
    """Each listener counts equally, and the 95 % confidence interval is over the listeners. For
    one listener it is over their trials. Example:

    anc mos test.key.csv ratings.csv
    """
    key, rated, failures = ratings.read_key(arguments.key), ratings.Ratings(), 0
    for path in arguments.ratings:
        try:
            ratings.add_file(rated, path, key)
        except Error as problem:
            output.warn(str(problem))
            failures += 1
    output.emit(ratings.opinion_scores(rated, key), arguments)
    return failures
