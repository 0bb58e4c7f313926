"""A controller and a plant in a closed loop."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from numpy.typing import ArrayLike

from . import _convert, _core, plots
from ._convert import Audio, Doubles, Path
from ._handle import Handle, box
from ._noises import Noise, conform, is_rated
from .acoustics import Plant
from .catalog import documented
from .control import Controller
from .custom import Algorithm

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Simulation:
    """What the microphones heard without control and with it, and what was played.

    `status` is the controller's at the end. `backoffs` counts the times that the guard silenced
    it, and `reason` says why.
    `playback` is the sound of that signal alone, which `error` leaves out.
    """

    disturbance: Audio
    error: Audio
    output: Audio
    lookahead: int
    rate: int
    _nmse: Doubles | None
    status: str = "running"
    backoffs: int = 0
    reason: str = ""
    playback: Audio | None = None

    @property
    def nmse(self) -> Doubles:
        """The error's power over the disturbance's, in dB for each microphone."""
        if self._nmse is None:
            raise _core.Error("a run of zero frames has a silent disturbance, and so no NMSE")
        return self._nmse

    def plot(self, path: Path | None = None) -> Figure:
        """Plot the sound, the NMSE over time and the reduction by band; see `libanc.plot`."""
        return plots.plot({"with control": self}, path)

    def __repr__(self) -> str:
        values = [] if self._nmse is None else [f"{value:.2f}" for value in self._nmse]
        nmse = ", ".join(values[:8] + ["..."] * (len(values) > 8)) or "none"
        length = f"{len(self.error) / self.rate:g} s at {self.rate} Hz"
        guard = f"; the guard backed off ({self.backoffs}x): {self.reason}" if self.backoffs else ""
        score = f"NMSE {nmse} dB, look-ahead {self.lookahead}"
        return f"<libanc.Simulation of {length}: {score}{guard}>"


def _change_options(changes: Iterable[tuple[float, Plant]]) -> dict[str, object]:
    try:
        pairs = [(float(seconds), plant._box) for seconds, plant in changes]
    except (AttributeError, OverflowError, TypeError, ValueError) as problem:
        raise _core.Error("changes must be a list of (seconds, plant)") from problem
    if not pairs:
        return {}
    times, plants = zip(*pairs, strict=True)
    return {"change_times": _convert.doubles(times, "changes"), "change_plants": list(plants)}


@documented("call", "simulate")
def simulate(
    plant: Plant,
    controller: Controller | Algorithm,
    noise: Noise,
    lookahead: int = 0,
    *,
    reference: Noise | None = None,
    playback: ArrayLike | None = None,
    changes: Iterable[tuple[float, Plant]] | None = None,
    **options: Any,
) -> Simulation:
    """Play a noise through the plant, with the controller in the loop.

    The plant starts from silence, and the controller keeps what it learns. An array is at the
    plant's rate, and a file or ``(samples, rate)`` is resampled. ``changes=[(seconds, plant)]``
    gives the options change_times and change_plants.
    """
    if not isinstance(controller, Handle):
        if isinstance(controller, str):
            raise _core.Error(f'simulate needs a controller: Controller("{controller}", plant)')
        controller = Controller(controller, plant)
    if reference is not None and isinstance(controller, Controller):
        is_timed = isinstance(reference, _convert.PATH_TYPES) or is_rated(reference)
        reference = (
            conform(controller.plant, reference) if is_timed else controller._heard(reference)
        )
    if playback is not None:
        playback = _convert.audio(playback, "the playback")
    given = _convert.options(options, lookahead=lookahead, reference=reference, playback=playback)
    given.update(_change_options(() if changes is None else changes))
    run = _convert.result(_core.simulate(box(plant), box(controller), conform(plant, noise), given))
    signals = (_convert.squeezed(run[name]) for name in ("disturbance", "error", "output"))
    disturbance, error, output = signals
    return Simulation(
        disturbance,
        error,
        output,
        run["lookahead"],
        run["rate"],
        run.get("nmse"),
        run.get("status", "running"),
        run.get("backoffs", 0),
        run.get("reason", ""),
        None if playback is None else _convert.squeezed(run["playback"]),
    )
