"""Controllers, and the design of fixed ones."""

from __future__ import annotations

import copy
import functools
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _convert, _core, custom
from ._convert import Audio
from ._handle import Field, Storable, box
from ._noises import Noise, plants_and_recordings
from ._options import HasOptions
from .acoustics import Plant, PlantHolder
from .catalog import documented


@documented("controller")
class Controller(PlantHolder, HasOptions, Storable, kind="controller"):
    """It hears I references and K errors, and drives J loudspeakers.

    `name` is one of those below, or your own `Algorithm`. `plant` is the controller's estimate of
    the paths. Every option can be read as an attribute, and a live one can be set:
    ``controller.step = 0.01``.
    """

    algorithm = Field[str]("Its name")
    block = Field[int]("How many frames it can render before it needs the error")
    lookahead = Field[int]("The look-ahead that it was made for, in frames")
    status = Field[str](
        '"running" or "frozen"; from the guard, "checking", "backed_off" or "retrying"'
    )
    reason = Field[str]('The cause of the guard\'s current check or its last back-off, or ""')
    backoffs = Field[int]("How often the guard has backed off, since the last reset")

    _adapter: custom.Adapter | None = None

    def __init__(self, name: str | custom.Algorithm, plant: Plant, **options: Any) -> None:
        if self._adapter:
            self.close()  # refuses while a call is still using the algorithm
        if isinstance(name, str) and name != "custom":
            self._box = _core.ctx_create(
                name, box(plant), _convert.options(options, model=box(options.get("model")))
            )
        else:
            algorithm = custom.checked(name)
            stated = {"block": algorithm.block, "lookahead": getattr(algorithm, "lookahead", None)}
            given = _convert.options(stated, **options)
            self._box = _core.ctx_create("custom", box(plant), given)
            self._attach(algorithm)

    def _attach(self, algorithm: custom.Algorithm) -> Controller:
        self._adapter = custom.Adapter(algorithm, (self._about()["inputs"], *self._channels[1:]))
        _core.attach(self._box, self._adapter)
        return self

    @functools.cached_property
    def _hears_hertz(self) -> bool:
        return self.algorithm == "tonal"

    def _heard(self, reference: object) -> Audio:
        """A tachometer's integers are no PCM."""
        if self._hears_hertz:
            return _convert.unscaled(reference, "the reference")
        return _convert.audio(reference, "the reference")

    def process(
        self,
        reference: ArrayLike | None,
        error: ArrayLike | None = None,
        *,
        playback: ArrayLike | None = None,
        out: Audio | None = None,
    ) -> Audio:
        """Render and adapt over any number of frames, and give the output.

        output[n] depends on reference[<= n] and error[< n], and not on how the stream is cut. A
        fixed filter needs no error, and an internal model no reference. A block with NaN is
        refused, and leaves no trace.
        """
        heard = None if reference is None else self._heard(reference)
        left = None if error is None else _convert.audio(error, "the error")
        if playback is not None:
            playback = _convert.audio(playback, "the playback")
        if out is None:
            out = _convert.empty_like(left if heard is None else heard, self._channels[1])
        _core.process(self._box, heard, left, playback, out)
        return out

    def render(
        self, reference: ArrayLike, *, playback: ArrayLike | None = None, out: Audio | None = None
    ) -> Audio:
        """The first half of `process`: the output for at most `block` frames."""
        reference = self._heard(reference)
        if playback is not None:
            playback = _convert.audio(playback, "the playback")
        if out is None:
            out = _convert.empty_like(reference, self._channels[1])
        _core.render(self._box, reference, playback, out)
        return out

    def adapt(self, error: ArrayLike) -> None:
        """The second half: learn from the error of the frames that were rendered."""
        _core.adapt(self._box, _convert.audio(error, "the error"))

    def reset(self, keep_learned: bool = False) -> None:
        """Clear the delay lines. An adaptive filter also starts again, unless `keep_learned`."""
        _core.ctx_reset(self._box, keep_learned)

    @property
    def coefficients(self) -> Audio:
        """A read-only copy of the filter, (I, J, taps). Assign to change it, even mid-stream."""
        about = self._about()
        shape = about["inputs"], self._channels[1], about["options"].get("taps", 1)
        values = np.empty(shape, np.float32)
        _core.get_coefficients(self._box, values)
        values.flags.writeable = False
        return values

    @coefficients.setter
    def coefficients(self, values: ArrayLike) -> None:
        _core.set_coefficients(self._box, _convert.filters(values, "coefficients"))

    def offer(self, plant: Plant | None = None, coefficients: ArrayLike | None = None) -> None:
        """Hand it new paths, a new filter or both, even while another thread streams through it.

        It takes them over without a click, and is `changing` until then. Paths need `slack`.
        """
        _core.offer(self._box, box(plant), _convert.filters(coefficients, "coefficients"))

    @property
    def changing(self) -> bool:
        """Whether it is still taking over an offer."""
        return bool(_core.is_changing(self._box))

    @property
    def estimate(self) -> Plant:
        """Its plant, with the paths as modelling and offers have left them."""
        return Plant._wrap(_core.ctx_estimate(self._box))

    def _set(self, name: str, value: Any) -> None:
        _core.ctx_set_option(self._box, name, value)

    def copy(self) -> Controller:
        """An independent copy, with a deep copy of your own algorithm if it has one."""
        return copy.deepcopy(self)

    def __deepcopy__(self, memo: dict[int, Any]) -> Controller:
        twin = memo[id(self)] = super().copy()
        return twin._attach(copy.deepcopy(self._adapter.algorithm, memo)) if self._adapter else twin

    def __reduce__(self) -> tuple[Callable[..., Any], tuple[Any, ...]]:
        thaw, frozen = super().__reduce__()
        return (
            (_thaw_custom, (*frozen, self._adapter.algorithm)) if self._adapter else (thaw, frozen)
        )

    def _summary(self) -> str:
        size = "x".join(map(str, self._channels))
        return f"{self.algorithm} for {size} at {self.plant.rate} Hz: {self._listed()}"


def _thaw_custom(frozen: bytes, algorithm: custom.Algorithm) -> Controller:
    return Controller._wrap(_core.thaw(frozen))._attach(algorithm)


@documented("call", "design")
def design(
    plants: Plant | Iterable[Plant],
    noise: Noise | Iterable[Noise],
    taps: int | None = None,
    lookahead: int = 0,
    **options: Any,
) -> Controller:
    """The fixed controller that leaves the least error power over all the plants and recordings.

    Each recording counts equally, whatever its level and length. An array is at the plants' rate,
    and a file or ``(samples, rate)`` is resampled. The design is linear: it knows the plants'
    delay, but not their feedback, saturation or limit.
    """
    listed, recordings = plants_and_recordings(plants, noise)
    given = _convert.options(options, taps=taps, lookahead=lookahead)
    return Controller._wrap(_core.design([box(plant) for plant in listed], recordings, given))
