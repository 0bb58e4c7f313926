"""A function over a grid of cases, on processes or a cluster, that can be interrupted."""

from __future__ import annotations

import contextlib
import functools
import itertools
import pathlib
import pickle
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent import futures
from typing import Any

from . import _convert, _files
from ._convert import Path
from ._core import Error
from .status import Status, refusal

Case = dict[str, Any]


@contextlib.contextmanager
def _opened(executor: futures.Executor | str | None) -> Iterator[futures.Executor]:
    if isinstance(executor, str):
        try:
            from distributed import Client
        except ImportError as problem:
            raise Error("a cluster needs Dask: pip install 'libanc[dask]'") from problem
        with Client(executor, set_as_default=False) as client:
            yield client.get_executor(pure=False)
    elif executor is None:
        with futures.ProcessPoolExecutor() as pool:
            yield pool
    else:
        yield executor


def _cases(grid: Mapping[str, Any] | Iterable[Case]) -> list[Case]:
    if not isinstance(grid, Mapping):
        cases = _convert.listed(grid)
        if not all(isinstance(case, Mapping) for case in cases):
            raise Error("the grid must be {name: values}, or a list of {name: value}")
        return [dict(case) for case in cases]
    values = map(_convert.listed, grid.values())
    return [dict(zip(grid, each, strict=True)) for each in itertools.product(*values)]


def _package_of(function: Callable[..., Any]) -> str:
    """The library's own is left out, since all of that is counted anyway."""
    while isinstance(function, functools.partial):
        function = function.func
    package = str(getattr(function, "__module__", "")).partition(".")[0]
    return "" if package == __package__ else package


def _kept_results(places: list[pathlib.Path]) -> dict[int, Any]:
    results = {}
    for index, place in enumerate(places):
        with contextlib.suppress(Exception):  # absent or damaged, which pickle has many for
            results[index] = pickle.loads(place.read_bytes())
    return results


def sweep(
    function: Callable[..., Any],
    grid: Mapping[str, Any] | Iterable[Case],
    keep: Path | None = None,
    *,
    executor: futures.Executor | str | None = None,
    progress: Callable[[float], object] | None = None,
) -> list[Case]:
    """Call ``function(**case)`` for each case, and give the cases, each with its "result".

    `grid` is {name: values}, for every combination, or a list of cases. `executor` is any from
    `concurrent.futures`, or a Dask scheduler's address; by default it is this machine's processors.

    Finished cases are kept in the folder `keep`, as pickles, so the same call goes on where it
    stopped. One is run again if its values, the contents of a file or folder that they name, the
    function or what that names, or the library has changed. If a case fails, the others finish
    before its exception is raised.
    """
    cases, places = _cases(grid), []
    if keep is not None:
        from ._fingerprint import Fingerprints

        folder = pathlib.Path(_convert.name(keep))
        prints = Fingerprints(_package_of(function))
        folder.mkdir(parents=True, exist_ok=True)
        own = prints.of(function)
        places = [folder / f".{prints.of([own, sorted(case.items())])}.cell" for case in cases]
    results, failures = _kept_results(places), []
    left = [index for index in range(len(cases)) if index not in results]
    with _opened(executor) if left else contextlib.nullcontext(futures.Executor()) as workers:
        running = {workers.submit(function, **cases[index]): index for index in left}
        try:
            for future in futures.as_completed(running):
                if (failure := future.exception()) is not None:
                    failures.append(failure)
                    continue
                results[index := running[future]] = future.result()
                if places:
                    _files.write_whole(places[index], pickle.dumps(results[index]))
                if progress and progress(len(results) / len(cases)) is True:
                    raise refusal(Status.CANCELLED, "cancelled by the progress callback")
        finally:
            for future in running:
                future.cancel()
    if failures:
        raise failures[0]
    return [{**case, "result": results[index]} for index, case in enumerate(cases)]
