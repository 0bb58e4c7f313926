"""The plant and the noise, as the commands for control take them."""

from __future__ import annotations

import argparse
from pathlib import Path

import numpy as np

from .. import Plant, Room, _files, noise, read, read_plant
from .._convert import Audio
from .._noises import conform
from ..measured import ORDERS
from . import options

_SYNTHETIC, _SYNTHETIC_SECONDS = ("white", "pink", "machine"), 10
_LAYOUT = ("primary", "secondary", "feedback", "references", "speakers", "mics", "order", "decimal")


def add_plant_and_noise(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "plant", help='measured paths or a saved plant, as a file or a folder; or "room"'
    )
    parser.add_argument(
        "noise", nargs="+", help=f"sound files, folders, or {', '.join(_SYNTHETIC)}"
    )
    options.add_noise_channels(parser)
    both = parser.add_argument_group("any plant")
    both.add_argument(
        "--rate", type=int, metavar="HZ", help="where the files hold none; a room's is 16000"
    )
    both.add_argument(
        "--path-taps", type=int, metavar="N", help="length of the paths; a room's is 32 ms"
    )
    both.add_argument(
        "--delay", type=int, metavar="N", help="frames of the sound card's round trip"
    )
    both.add_argument("--saturation", type=float, metavar="X", help="the loudspeaker's eta squared")
    both.add_argument("--limit", type=float, metavar="X", help="of the output")
    measured = parser.add_argument_group("measured paths, where their names and shapes do not tell")
    for kind in _LAYOUT[:3]:
        measured.add_argument(
            f"--{kind}", metavar="NAMES", help="a pattern such as '*L', or a file"
        )
    for count in _LAYOUT[3:6]:
        measured.add_argument(f"--{count}", type=int, metavar="N", help="how many")
    measured.add_argument(
        "--order",
        choices=ORDERS,
        metavar="A,B",
        help=f"{' or '.join(ORDERS)}; the last changes fastest",
    )
    measured.add_argument("--decimal", choices=(".", ","), metavar="MARK", help="in a CSV file")
    room = parser.add_argument_group("a room, in metres; by default the paper's")
    room.add_argument("--size", type=options.numbers, default=[3, 4, 2], metavar="X,Y,Z")
    room.add_argument("--t60", type=float, metavar="S")
    for point in ("source", "speaker", "mic"):
        room.add_argument(
            f"--{point}",
            type=options.numbers,
            action="append",
            metavar="X,Y,Z",
            help="one for each",
        )


def plant_of(arguments: argparse.Namespace) -> Plant:
    drive = {name: getattr(arguments, name) for name in ("delay", "saturation", "limit")}
    if arguments.plant != "room":
        layout = {name: getattr(arguments, name) for name in _LAYOUT}
        source, is_apart = arguments.plant, bool(arguments.primary and not arguments.secondary)
        if is_apart and Path(arguments.primary).is_file() and Path(source).is_file():
            source, layout["secondary"] = None, source
        return read_plant(source, arguments.rate, taps=arguments.path_taps, **layout, **drive)
    room = Room(arguments.size, arguments.t60, arguments.rate)
    points = (
        arguments.source or (1.5, 1, 1),
        arguments.speaker or (1.5, 2.5, 1),
        arguments.mic or (1.5, 3, 1),
    )
    return room.plant(*points, arguments.path_taps or round(0.032 * room.rate), **drive)


def noise_sources(words: list[str]) -> list[Path | str]:
    return [
        each
        for word in words
        for each in ([word] if word in _SYNTHETIC else _files.sounds_in(Path(word)))
    ]


def noise_of(source: Path | str, plant: Plant, arguments: argparse.Namespace) -> Audio:
    if isinstance(source, Path):
        return conform(plant, read(source, **options.given(arguments, "read")))
    channels = [
        noise(source, _SYNTHETIC_SECONDS, rate=plant.rate, seed=n) for n in range(plant.references)
    ]
    return np.stack(channels, 1)


def inputs_of(arguments: argparse.Namespace) -> list[Path]:
    """Every file that the plant and the noise may come from."""
    words = [arguments.plant, *arguments.noise, *(getattr(arguments, kind) for kind in _LAYOUT[:3])]
    paths = [Path(word) for word in words if word]
    return [each for path in paths for each in (_files.files_in(path) if path.is_dir() else [path])]
