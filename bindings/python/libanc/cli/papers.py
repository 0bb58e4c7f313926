"""The command for the papers' results."""

from __future__ import annotations

import argparse
from pathlib import Path

from .. import Error, _files
from .._tables import to_csv
from . import output


def describe_reproduce(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paper", choices=("deep-mcanc", "enhancement"))
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        default=Path("."),
        help="the folder for the report, the CSV and the finished cells",
    )
    parser.add_argument(
        "--scale",
        choices=("quick", "paper"),
        default="quick",
        help="default: quick, which takes minutes",
    )
    parser.add_argument(
        "--cluster", metavar="ADDRESS", help="a Dask scheduler, whose workers see the same files"
    )
    control = parser.add_argument_group("deep-mcanc")
    control.add_argument(
        "--noise",
        type=Path,
        metavar="FOLDER",
        help="test noise, with files named babble*, factory* and engine*",
    )
    control.add_argument(
        "--training", type=Path, metavar="FOLDER", help="other noise, to design and train on"
    )
    control.add_argument(
        "--speech", type=Path, metavar="FOLDER", help="for the speech-shaped noise"
    )
    control.add_argument(
        "--steps", type=int, metavar="N", help="of each network's training; 0 trains no CRN"
    )
    speech = parser.add_argument_group("enhancement")
    speech.add_argument("--noizeus", type=Path, metavar="FOLDER", help="its clean sentences")
    speech.add_argument(
        "--arabic", type=Path, metavar="FOLDER", help="clean utterances of the Arabic Speech Corpus"
    )
    speech.add_argument("--babble", type=Path, metavar="FILE", help="the noise to add")
    speech.add_argument("--evaluations", type=int, metavar="N", help="of each search")


def reproduce(arguments: argparse.Namespace) -> int:
    """It writes PAPER.html and PAPER.csv. After an interruption it goes on where it was. Examples:

    anc reproduce enhancement --noizeus clean --babble babble.wav --evaluations 20 -o results
    anc reproduce deep-mcanc --noise noisex --training other-noise --speech clean -o results
    """
    from ..reproduce import enhancement, mcanc

    is_control = arguments.paper == "deep-mcanc"
    needed = ["noise", "training", "speech"] if is_control else ["babble"]
    if missing := [f"--{name}" for name in needed if not getattr(arguments, name)]:
        raise Error(f"{arguments.paper} needs {' and '.join(missing)}")
    targets = [arguments.output / f"{arguments.paper}.{suffix}" for suffix in ("html", "csv")]
    output.protect([], targets)
    with output.progress(arguments.paper) as progress:
        sweeping = {
            "keep": arguments.output / "cells",
            "executor": arguments.cluster,
            "progress": progress,
        }
        if is_control:
            folders = arguments.noise, arguments.training, arguments.speech
            report = mcanc.run(*folders, arguments.scale, arguments.steps, sweeping)
        else:
            corpora = {"NOIZEUS": arguments.noizeus, "Arabic": arguments.arabic}
            report = enhancement.run(
                corpora, arguments.babble, arguments.scale, arguments.evaluations, sweeping
            )
    _files.write_whole(targets[0], report.html())
    _files.write_whole(targets[1], to_csv(report.records))
    print(
        report.markdown(),
        f"The report is {targets[0]}, and every figure is in {targets[1]}.",
        sep="\n",
    )
    return 0
