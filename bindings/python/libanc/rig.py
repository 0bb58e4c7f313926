"""Before control on a real rig: measuring its paths, and finding what they allow."""

from __future__ import annotations

import dataclasses
import functools
from typing import Any

from numpy.typing import ArrayLike

from . import _convert, _core
from ._convert import Audio, Doubles
from ._handle import box
from ._noises import Noise, conform
from .acoustics import Plant
from .catalog import documented


@documented("call", "excitation")
def excitation(speakers: int = 1, seconds: float = 4, **options: Any) -> Audio:
    """Noise to play for `identify`, with its own for each loudspeaker."""
    return _convert.samples_of(_core.excitation(speakers, seconds, _convert.options(options)))


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Identification:
    """The secondary `paths` (J, K, taps), whose first sound comes after `delay` frames.

    `fit_db` is what they leave unexplained at each microphone, of samples that they were not
    fitted to. `warning` names any clipping or dropout. The rest is there if it was recorded.
    """

    paths: Audio
    delay: int
    fit_db: Doubles
    warning: str
    rate: int
    feedback: Audio | None = None
    primary: Audio | None = None
    primary_fit_db: Doubles | None = None
    coherence: Doubles | None = None

    @functools.cached_property
    def plant(self) -> Plant:
        """The plant of all those paths, with its limit at full scale."""
        return Plant(self.primary, self.paths, self.rate, feedback=self.feedback, limit=1)

    def __repr__(self) -> str:
        fits = ", ".join(f"{fit:.1f}" for fit in self.fit_db[:8])
        delay = f"delay {self.delay} frames ({1000 * self.delay / self.rate:.2f} ms)"
        warning = f"; {self.warning}" if self.warning else ""
        return f"<libanc.Identification of {self.paths.shape}: {delay}, fit {fits} dB{warning}>"


@documented("call", "identify")
def identify(
    played: ArrayLike, recorded: ArrayLike, rate: int, taps: int | None = None, **options: Any
) -> Identification:
    """The paths from all that was played (frames, J) to what was recorded (frames, K).

    Both start at the same moment. Of different lengths, the common part counts.
    """
    for name in ("reference", "noise_reference", "noise_error"):
        if options.get(name) is not None:
            options[name] = _convert.audio(options[name], name)
    sounds = _convert.audio(played, "what was played"), _convert.audio(recorded, "the recording")
    found = _core.identify(*sounds, rate, _convert.options(options, taps=taps))
    return Identification(**_convert.result(found))


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Report:
    """What control could do. Print it to read it.

    `margin` is in frames. `nmse` is that of the best causal filter in dB, `band_nmse` the same in
    the octaves around `bands`, and `delayed_nmse` the same with 1 ms more delay, 2 ms and so on.
    `operations` has the multiply-adds a second of "fixed" and "fxlms".
    """

    margin: float
    nmse: float
    bands: Doubles
    band_nmse: Doubles
    delayed_nmse: Doubles
    operations: dict[str, float]
    taps: int
    rate: int
    text: str

    def __repr__(self) -> str:
        return self.text


@documented("call", "report")
def report(plant: Plant | Identification, noise: Noise, **options: Any) -> Report:
    """What control could do with a noise, as the references hear it, on a plant with primary paths.

    An `Identification` gives its plant and its coherence.
    """
    if isinstance(plant, Identification):
        options = {"coherence": plant.coherence, **options}
        plant = plant.plant
    found = _core.report(box(plant), conform(plant, noise), _convert.options(options))
    return Report(**_convert.result(found))
