"""Tuning an enhancer or a controller on your own recordings."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Generic, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from . import _convert, _core, convergence
from ._convert import Audio, Doubles, Path
from ._handle import box
from ._noises import Noise, plants_and_recordings
from .acoustics import Plant
from .catalog import documented
from .control import Controller
from .enhancement import Enhancer

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Pair: TypeAlias = Sequence[ArrayLike | None]
Measure: TypeAlias = Callable[[Audio, Audio | None], Any]
Searched: TypeAlias = str | Iterable[str] | Mapping[str, tuple[float, float] | None]
Weighted: TypeAlias = str | Iterable[str] | Mapping[str, float]
_Thing = TypeVar("_Thing", Enhancer, Controller)

_TRAINING, _VALIDATION = 0, 1


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Tuning(Generic[_Thing]):
    """The `tuned` enhancer or controller, its `options`, and its `fitness` against the `baseline`.

    `history` is the best fitness after each of the `nfev` evaluations. `validation` has each score
    on the validation cases as (cases, 2): untuned, then tuned.
    """

    tuned: _Thing
    options: dict[str, Any]
    fitness: float
    baseline: float
    nfev: int
    history: Doubles
    stopped: str
    method: str
    validation: dict[str, Doubles] = dataclasses.field(default_factory=dict)

    def save(self, path: Path) -> None:
        """Save the tuned enhancer or controller, for `load`."""
        self.tuned.save(path)

    def plot(self, path: Path | None = None) -> Figure:
        """Plot the convergence, and the validation if there was any; see `plot_convergence`."""
        return convergence.plot_convergence({self.method: self}, path)

    def __repr__(self) -> str:
        means = {name: scores.mean(axis=0) for name, scores in self.validation.items()}
        checked = ", ".join(f"{name} {a:.4g} to {b:.4g}" for name, (a, b) in means.items())
        return (
            f"<libanc.Tuning: fitness {self.baseline:.4g} to {self.fitness:.4g} in {self.nfev} "
            f"evaluations of {self.method}, stopped: {self.stopped}"
            f"{'; on validation, ' + checked if checked else ''}>"
        )


def _by_name(given: object, default: object) -> Mapping[Any, Any]:
    if isinstance(given, Mapping):
        return given
    names = given.replace(",", " ").split() if isinstance(given, str) else given
    return dict.fromkeys([] if names is None else map(str, _convert.listed(names)), default)


def _search(
    tuner: object,
    channels: int,
    method: str | None,
    search: Searched | None,
    metrics: Weighted | None,
    objective: Measure | None,
    options: dict[str, Any],
) -> dict[str, Any]:
    for name, span in _by_name(search, None).items():
        ends = _convert.doubles((math.nan, math.nan) if span is None else span, name)
        if ends.shape != (2,):
            raise _core.Error(f"the range of {name} must be (low, high)")
        _core.tuner_set_range(tuner, name, *ends)
    for name, weight in _by_name(metrics, 1).items():
        _core.tuner_add_metric(tuner, name, weight)

    def measure(*memories: bytearray) -> Doubles:
        assert objective is not None
        output, *clean = (
            _convert.squeezed(np.frombuffer(each, np.float32).reshape(-1, channels))
            for each in memories
        )
        value = objective(output, clean[0] if clean else None)
        return _convert.doubles([value], "what the objective returned")

    function = measure if callable(objective) else objective
    return _convert.result(_core.tune(tuner, function, method, _convert.options(options)))


def _signals(pairs: Iterable[Pair] | None) -> list[list[Audio | None]]:
    names = "the clean signal", "the noisy signal", "the reference"
    listed = [] if pairs is None else _convert.items(pairs)
    if not all(isinstance(pair, Sequence | np.ndarray) and len(pair) in (2, 3) for pair in listed):
        raise _core.Error("pairs must be a list of (clean, noisy) or (clean, noisy, reference)")
    return [
        [
            None if each is None else _convert.audio(each, name)
            for each, name in zip([*pair, None], names, strict=False)
        ]
        for pair in listed
    ]


def _channels(samples: Audio | None) -> int:
    return 0 if samples is None else samples.shape[1] if samples.ndim > 1 else 1


@documented("call", "tune")
def tune(
    pairs: Iterable[Pair],
    rate: float,
    enhancer: Enhancer | str | None = None,
    method: str | None = None,
    evaluations: int | None = None,
    seed: int | None = None,
    *,
    search: Searched | None = None,
    metrics: Weighted | None = None,
    objective: Measure | None = None,
    validation: Iterable[Pair] | None = None,
    **options: Any,
) -> Tuning[Enhancer]:
    """Search an enhancer's options for the lowest mean fitness. It is never worse than untuned.

    Each pair is (clean, noisy) or (clean, noisy, reference). `enhancer` is a method's name, or an
    `Enhancer` whose options are the start. `method` is the optimiser, whose options are taken too.

    `search` names the options to search, or is {name: (low, high)}. By default those are all that
    have a usual range, or for "iir" its "coefficients". `metrics` names metrics, or is {name:
    weight}. ``objective(enhanced, clean)`` is a measure of your own, where lower is better; alone,
    it needs no clean signals, which are then None.
    """
    training, held_out = _signals(pairs), _signals(validation)
    if not training:
        raise _core.Error("there is nothing to tune on; give at least one pair")
    _, noisy, reference = training[0]
    if not isinstance(enhancer, Enhancer):
        enhancer = Enhancer(rate, enhancer, max(_channels(noisy), 1), _channels(reference))
    if enhancer.rate != rate:
        raise _core.Error(f"the enhancer is for {enhancer.rate} Hz, but the pairs are at {rate} Hz")
    tuner = _core.tuner_create(box(enhancer))
    for use, cases in ((_TRAINING, training), (_VALIDATION, held_out)):
        for index, case in enumerate(cases):
            try:
                _core.tuner_add_pair(tuner, use, *case)
            except _core.Error as error:
                error.args = (f"{'validation' if use else 'training'} pair {index}: {error}",)
                raise
    options.update(evaluations=evaluations, seed=seed)
    found = _search(tuner, enhancer.channels, method, search, metrics, objective, options)
    return Tuning(Enhancer._wrap(_core.tuner_enhancer(tuner)), **found)


@documented("call", "tune")
def tune_controller(
    plants: Plant | Iterable[Plant],
    controller: Controller | str,
    noise: Noise | Iterable[Noise],
    method: str | None = None,
    evaluations: int | None = None,
    seed: int | None = None,
    *,
    search: Searched | None = None,
    metrics: Weighted | None = None,
    objective: Measure | None = None,
    validation: Noise | Iterable[Noise] | None = None,
    **options: Any,
) -> Tuning[Controller]:
    """Search a controller's options for the lowest mean NMSE, from cold, as `tune` does.

    Every noise is simulated on every plant. `controller` is an algorithm's name, which is given the
    first plant as its estimate, or a `Controller`. The disturbance stands for the clean signal, and
    the error for the enhanced one.
    """
    listed, training = plants_and_recordings(plants, noise)
    held_out = [] if validation is None else plants_and_recordings(listed, validation)[1]
    if isinstance(controller, str):
        controller = Controller(controller, listed[0])
    tuner = _core.tuner_create(box(controller))
    for use, recordings in ((_TRAINING, training), (_VALIDATION, held_out)):
        for plant in listed:
            for recording in recordings:
                _core.tuner_add_noise(tuner, use, box(plant), recording)
    options.update(evaluations=evaluations, seed=seed)
    found = _search(tuner, listed[0].mics, method, search, metrics, objective, options)
    return Tuning(Controller._wrap(_core.tuner_controller(tuner)), **found)
