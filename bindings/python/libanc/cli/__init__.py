"""The command line: `anc`, or `python -m libanc`."""

from __future__ import annotations

import argparse
import importlib
import inspect
import io
import os
import sys
from collections.abc import Sequence

from .. import Error, __version__
from .output import warn

# The module of each, and what it does. That module has describe_NAME(parser) and NAME(arguments),
# whose docstring is the example. Only the one that is asked for is loaded.
COMMANDS = {
    "simulate": ("control", "Run controllers on a plant and a noise"),
    "design": ("control", "Make the best fixed filter, to save or to export"),
    "train": ("control", "Train a network on a plant and noise"),
    "excite": ("rig", "Write the noise to play for identify"),
    "identify": ("rig", "Find a rig's paths from what was played and recorded"),
    "mix": ("speech", "Add noise to speech at an SNR"),
    "enhance": ("speech", "Take the noise out of speech"),
    "tune": ("tuning", "Search an enhancer's options on your own pairs"),
    "score": ("scoring", "Score files or folders against clean ones, and compare systems"),
    "listen": ("listening", "Make a page for a blind listening test (ITU-T P.835)"),
    "mos": ("listening", "Give mean opinion scores from that page's ratings"),
    "reproduce": ("papers", "Make either paper's tables and figures, beside its own"),
}


def _overview() -> argparse.ArgumentParser:
    listed = "\n".join(f"  {name:<11}{summary}" for name, (_, summary) in COMMANDS.items())
    parser = argparse.ArgumentParser(
        "anc",
        description=f"Active noise control and speech enhancement.\n\ncommands:\n{listed}",
        epilog="anc COMMAND --help gives its options, and an example.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("command", choices=COMMANDS, metavar="COMMAND", help="one of those")
    parser.add_argument("--version", action="version", version=f"libanc {__version__}")
    return parser


def _run(words: Sequence[str]) -> int:
    name = _overview().parse_args(words[:1]).command
    module = importlib.import_module(f"{__name__}.{COMMANDS[name][0]}")
    command = getattr(module, name)
    parser = argparse.ArgumentParser(
        f"anc {name}",
        description=f"{COMMANDS[name][1]}.\n\n{inspect.getdoc(command)}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    getattr(module, f"describe_{name}")(parser)
    failures = command(parser.parse_intermixed_args(words[1:]))
    sys.stdout.flush()
    return 1 if failures else 0


def main(words: Sequence[str] | None = None) -> int:
    """Gives 0, or 1 if anything was refused."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        return _run((sys.argv[1:] if words is None else words) or ["--help"])
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (Error, OSError) as problem:
        warn(str(problem))
    except KeyboardInterrupt:
        return 130
    return 1
