"""Scores."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from numpy.typing import ArrayLike

from . import _convert, _core, catalog
from ._handle import Field, Handle

_AXES = ("times", "bands")


@catalog.documented("call", "score")
class Scorer(Handle, kind="scorer"):
    """Holds one clean signal, analysed once, and scores others against it.

    For noise control, the clean signal is the disturbance and the degraded one is the error.
    ``names("metric")`` lists the metrics.
    """

    rate = Field[int]("In Hz")
    frames = Field[int]("Of the clean signal")
    channels = Field[int]("Of the clean signal")

    def __init__(
        self, clean: ArrayLike, rate: float, names: str | Iterable[str], **options: Any
    ) -> None:
        names = " ".join(map(str, _convert.listed(names)))
        samples = _convert.audio(clean, "the clean signal")
        self._box = _core.metric_create(samples, rate, names, _convert.options(options))

    def score(self, degraded: ArrayLike) -> dict[str, Any]:
        """Give ``{name: value}``. With several channels, each value has a last axis for them.

        A curve comes with its axis, as "times" or "bands".
        """
        samples = _convert.audio(degraded, "the degraded signal")
        scores = _convert.result(_core.metric_score(self._box, samples))
        for name in scores.keys() - _AXES:
            values = _convert.squeezed(scores[name])
            scores[name] = values if values.ndim else float(values)
        return scores

    def _summary(self) -> str:
        return f"of {self._about()['names']} against {self.frames} frames at {self.rate} Hz"


@catalog.documented("call", "score")
def score(
    clean: ArrayLike, degraded: ArrayLike, rate: float, names: str | Iterable[str], **options: Any
) -> dict[str, Any]:
    """Score one pair of signals; see `Scorer`."""
    with Scorer(clean, rate, names, **options) as scorer:
        return scorer.score(degraded)
