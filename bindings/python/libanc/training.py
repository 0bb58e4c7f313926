"""Training a model on plants and noise."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _convert, _core, _figures
from ._convert import Audio, Doubles, Path
from ._handle import Field, Handle, box
from ._noises import Noise, plants_and_recordings
from .acoustics import Plant
from .catalog import describe, documented
from .models import Model

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_CLIP_OPTIONS = describe("call", "sampler")["options"]


@documented("call", "sampler")
class Sampler(Handle, kind="sampler"):
    """The batches that `train` learns from, for a training loop of your own."""

    batch = Field[int]("Clips in each")
    rate = Field[int]("In Hz")

    def __init__(
        self, plants: Plant | Iterable[Plant], noises: Noise | Iterable[Noise], **options: Any
    ) -> None:
        listed, recordings = plants_and_recordings(plants, noises)
        boxes = [box(plant) for plant in listed]
        self._box = _core.sampler_create(boxes, recordings, _convert.options(options))

    def draw(self, step: int) -> dict[str, Any]:
        """The batch of a step, which is always the same.

        For B clips, each heard at K' microphones: `reference` (B, frames, I), `primary`
        (B, I, K', taps), `secondary` (B, J, K', taps), `saturation` (B,) and `limit` (B,).
        """
        return _convert.result(_core.sampler_draw(self._box, step))

    @documented("call", "gradients")
    def gradients(
        self, model: Model, step: int = 0, **options: Any
    ) -> tuple[float, Mapping[str, Audio]]:
        """A model's loss on that batch, and the gradient of each of its trained tensors."""
        found = dict(_core.train_gradients(box(model), self._box, step, _convert.options(options)))
        loss = found.pop("loss")
        return loss, _convert.tensors({name.partition(".")[2]: found[name] for name in found})

    def _summary(self) -> str:
        about = self._about()
        clips = f"{self.batch} clips of {about['options']['clip_seconds']:g} s"
        return f"{clips}, from {about['recordings']} recordings on {about['plants']} plants"


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class History:
    """The NMSE in dB: each step's `loss`, and the `validation` at the `validation_steps`.

    `nmse` is the mean of the last 5 % of the steps.
    """

    loss: Doubles
    validation: Doubles
    validation_steps: Any
    lookahead: int
    nmse: float | None = None

    def plot(self, path: Path | None = None) -> Figure:
        """With a `path` the figure is saved there. Without one it is left to pyplot."""
        sheet = _figures.new(path, (6.5, 4.2))
        axes = sheet.subplots()
        axes.plot(self.loss, linewidth=0.8, label="Training")
        if len(self.validation):
            axes.plot(self.validation_steps, self.validation, "o-", label="Validation")
        axes.set(xlabel="Steps", ylabel=f"NMSE in dB, look-ahead {self.lookahead}")
        axes.legend(frameon=False)
        axes.grid(alpha=0.3)
        return _figures.finished(sheet, path)

    def __repr__(self) -> str:
        steps = len(self.loss)
        last = f": NMSE {self.nmse:.2f} dB" if steps else ""
        checked = f", {self.validation[-1]:.2f} dB on validation" if len(self.validation) else ""
        return f"<libanc.History of {steps} steps{last}{checked}, look-ahead {self.lookahead}>"


@documented("call", "sampler", "train")
def train(
    model: Model,
    plants: Plant | Iterable[Plant],
    noises: Noise | Iterable[Noise],
    steps: int | None = None,
    *,
    validation: Noise | Iterable[Noise] | None = None,
    checkpoint: Path | None = None,
    **options: Any,
) -> History:
    """Train a model in place, on random clips of the noises through random ones of the plants.

    A new hybrid starts from `design`. `validation` is other noise, to be scored as it goes.
    `checkpoint` is a file that is replaced at intervals; if it is already there, the same call goes
    on from it exactly. After Ctrl-C or a NaN, the model keeps the last good weights.
    """
    drawing = {name: options.pop(name) for name in _CLIP_OPTIONS if name in options}
    listed = _convert.listed(plants)
    with Sampler(listed, noises, **drawing) as clips:
        checks = None if validation is None else Sampler(listed, validation, **drawing)
        path = None if checkpoint is None else _convert.path(checkpoint)
        given = _convert.options(options, steps=steps)
        found = _convert.result(_core.train(box(model), box(clips), box(checks), path, given))
    return History(**{**found, "validation_steps": found["validation_steps"].astype(np.int64)})
