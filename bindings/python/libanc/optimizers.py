"""Minimising any function of bounded variables."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Executor, ThreadPoolExecutor
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from . import _convert, _core, convergence
from ._convert import Doubles, Path
from ._handle import Field, Storable
from ._options import HasOptions
from .catalog import documented, worker_count

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Objective = Callable[[Doubles], Any]
Progress = Callable[[float], object]


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Minimum:
    """The best point `x` and its value `fun`, after `nfev` evaluations.

    `history` is the best value after each of them. `stopped` is "budget", "target", "stagnation",
    "cancelled" or "complete", or "" while a search can go on.
    """

    x: Doubles
    fun: float
    nfev: int
    history: Doubles
    stopped: str
    method: str

    def plot(self, path: Path | None = None) -> Figure:
        """Plot the convergence; see `libanc.plot_convergence`."""
        return convergence.plot_convergence({self.method: self}, path)

    def __repr__(self) -> str:
        place = np.array2string(self.x, precision=6, threshold=8, separator=", ")
        how = f"{self.nfev} evaluations of {self.method}, stopped: {self.stopped or 'no'}"
        return f"<libanc.Minimum {self.fun:.6g} at {place}, from {how}>"


def _for_populations(
    function: Objective, variables: int, vectorized: bool, executor: Executor | None
) -> Callable[[bytearray], Doubles]:
    def evaluate(memory: bytearray) -> Doubles:
        points = np.frombuffer(memory).reshape(-1, variables)
        if vectorized:
            values = function(points)
        elif executor:
            values = list(executor.map(function, points))
        else:
            values = [function(point) for point in points]
        return _convert.doubles(values, "what the objective returned")

    return evaluate


@documented("optimizer")
class Optimizer(HasOptions, Storable, kind="optimizer"):
    """A search that you drive: `ask` for points and `tell` their values, until it has `stopped`.

    `bounds` has (low, high) for each variable. A saved one resumes exactly. Every option can be
    read as an attribute, and a live one can be set.
    """

    method = Field[str]("Its name")
    bounds = Field[Doubles]("(variables, 2)")
    nfev = Field[int]("How many values it has been told")
    stopped = Field[str]('Why it has stopped, or ""')
    x = Field[Doubles]("The best point so far")
    fun = Field[float]("Its value")

    def __init__(self, bounds: ArrayLike, method: str | None = None, **options: Any) -> None:
        self._box = _core.opt_create(
            method, _convert.doubles(bounds, "bounds"), _convert.options(options)
        )

    def ask(self) -> Doubles:
        """The points to evaluate next, (count, variables). There are none once it has stopped."""
        memory, shape = _core.opt_ask(self._box)
        return np.frombuffer(memory).reshape(shape)

    def tell(self, points: ArrayLike, values: ArrayLike) -> None:
        """Give the value of each point of the last `ask`. NaN and infinity rank last."""
        _core.opt_tell(
            self._box,
            _convert.doubles(points, "the points"),
            _convert.doubles(values, "the values"),
        )

    def result(self) -> Minimum:
        """What it has found so far."""
        return Minimum(**_convert.result(_core.opt_result(self._box)))

    def run(
        self,
        f: Objective,
        *,
        vectorized: bool = False,
        executor: Executor | None = None,
        threads: int | None = None,
        progress: Progress | None = None,
    ) -> Minimum:
        """Ask, evaluate and tell until it stops, as `minimize` does.

        After an exception it keeps every whole population, and can be saved or run again.
        """
        workers = 1 if threads is None else worker_count(threads)
        has_threads = threads is not None and threads != 1
        if not callable(f):
            raise _core.Error("the objective must be a function")
        if executor is not None and not hasattr(executor, "map"):
            raise _core.Error("the executor must be one of concurrent.futures, or have its map")
        if bool(vectorized) + (executor is not None) + has_threads > 1:
            raise _core.Error("give only one of these: vectorized, executor, or threads")
        if has_threads:
            with ThreadPoolExecutor(workers) as pool:
                return self.run(f, executor=pool, progress=progress)
        evaluate = _for_populations(f, len(self.bounds), vectorized, executor)
        found = _core.opt_run(self._box, evaluate, {"progress": progress})
        return Minimum(**_convert.result(found))

    def _set(self, name: str, value: Any) -> None:
        _core.opt_set_option(self._box, name, value)

    def _summary(self) -> str:
        about = self._about()
        spent = f"{about['nfev']} of {about['options']['evaluations']} evaluations"
        best = f", best {about['fun']:.6g}" if "fun" in about else ""
        return f"{about['method']} on {len(about['bounds'])} variables, {spent}{best}"


@documented("optimizer")
@documented("call", "minimize")
def minimize(
    f: Objective,
    bounds: ArrayLike,
    method: str | None = None,
    evaluations: int | None = None,
    seed: int | None = None,
    *,
    vectorized: bool = False,
    executor: Executor | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Minimum:
    """Search for the lowest `f(x)` within `bounds`, which has (low, high) for each variable.

    If `vectorized`, `f` takes a population, (count, variables), and gives its values. Or an
    `executor`, or that many `threads`, evaluate each population. The result is the same.
    """
    with Optimizer(bounds, method, evaluations=evaluations, seed=seed, **options) as optimizer:
        return optimizer.run(
            f, vectorized=vectorized, executor=executor, threads=threads, progress=progress
        )


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class GridSearch:
    """The `best` combination and its mean, `fun`.

    `grid` has each option's value in every cell, `values` is (cells, seeds), and `means` is over
    the seeds.
    """

    best: dict[str, float]
    fun: float
    grid: dict[str, Doubles]
    values: Doubles
    means: Doubles

    def __repr__(self) -> str:
        cells, seeds = self.values.shape
        return (
            f"<libanc.GridSearch of {cells} cells and {seeds} seeds: {self.fun:.6g} at {self.best}>"
        )


@documented("call", "grid_search")
def grid_search(
    search: Callable[..., Any], grid: Mapping[str, Iterable[float]], **options: Any
) -> GridSearch:
    """Compare an optimiser's own parameters: every combination in `grid`, averaged over seeds.

    ``search(**combination, seed=seed)`` gives a number, or a result of `minimize` or `tune`, as
    ``functools.partial(tune, pairs, rate, "iir", "pso")`` does.
    """
    if not (callable(search) and isinstance(grid, Mapping) and grid):
        raise _core.Error("give a function that runs a search, and a grid as {option: values}")
    names = [*grid, "seed"]

    def trial(memory: bytearray) -> Doubles:
        values = (int(v) if v.is_integer() else v for v in np.frombuffer(memory).tolist())
        found = search(**dict(zip(names, values, strict=True)))
        reached = getattr(found, "fun", getattr(found, "fitness", found))
        return _convert.doubles([reached], "what the search returned")

    axes = {name: _convert.doubles(_convert.listed(each), name) for name, each in grid.items()}
    found = _core.grid_search(trial, names, axes, _convert.options(options))
    return GridSearch(**_convert.result(found))
