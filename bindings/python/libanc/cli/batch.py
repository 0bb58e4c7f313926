"""Many files: which belong together, and going on past one that fails."""

from __future__ import annotations

import argparse
import collections
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

from .. import Error, _files
from ..catalog import worker_count
from ..pairing import Pairing, names_in, pair_by_list, pair_by_name
from . import output

_Job = TypeVar("_Job")
_Done = TypeVar("_Done")


def add_pairs(parser: argparse.ArgumentParser, others: str, about: str) -> None:
    parser.add_argument(
        "clean", type=Path, help="a sound file or a folder; or, alone, a CSV list of pairs"
    )
    parser.add_argument(others, type=Path, nargs="*", help=about)


def pairs_of(clean: Path, others: Sequence[Path]) -> Pairing:
    if not others and (clean.is_dir() or _files.is_sound(clean)):
        raise Error(f"give the files to go with {clean}, or a list of pairs in its place")
    pairing = pair_by_name(clean, others) if others else pair_by_list(clean)
    for path in pairing.alone:
        output.warn(f"{path} has no partner")
    if not pairing.items:
        raise Error("no file has a partner; a name must be a clean file's, or that with a suffix")
    return pairing


def places(source: Path, target: Path) -> dict[Path, Path]:
    """Where each file's result goes: to that file, or as WAV to the same place in that folder."""
    if _files.is_sound(target) and source.is_dir() and not target.is_dir():
        raise Error(f"{source} is a folder, so give a folder for the results, not {target}")
    if not source.is_dir() and not target.is_dir() and target.suffix:
        return dict.fromkeys(_files.sounds_in(source), target)
    inside = target.resolve() != source.resolve() and target.resolve().is_relative_to(
        source.resolve()
    )
    return {
        path: target / f"{name}.wav"
        for name, path in names_in(source).items()
        if not (inside and path.resolve().is_relative_to(target.resolve()))
    }


def each(
    label: str, work: Callable[[_Job], _Done], jobs: Sequence[_Job], threads: int | None
) -> Iterator[tuple[_Job, _Done | Error]]:
    """In order, on threads, with few in hand at once. A refusal stands in its job's place."""

    def attempt(job: _Job) -> _Done | Error:
        try:
            return work(job)
        except Error as problem:
            return problem

    workers = worker_count(threads or 0)
    waiting: collections.deque[Future[_Done | Error]] = collections.deque()
    with ThreadPoolExecutor(workers) as pool, output.progress(label) as progress:
        try:
            for done, job in enumerate(jobs):
                ahead = jobs[done + len(waiting) : done + 4 * workers]
                waiting.extend(pool.submit(attempt, later) for later in ahead)
                yield job, waiting.popleft().result()
                if progress:
                    progress((done + 1) / len(jobs))
        finally:
            pool.shutdown(cancel_futures=True)


def warn_of(path: Path | str, problem: Error) -> None:
    output.warn(str(problem) if str(path) in str(problem) else f"{path}: {problem}")


def add_threads(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--threads", type=int, metavar="N", help="files at once (default: one for each processor)"
    )
