"""Scores."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from numpy.typing import ArrayLike

from . import _convert, _core, catalog
from ._handle import Field, Handle
from .status import refusal

_AXES = ("times", "bands")


def _joined(names: str | Iterable[str]) -> str:
    return " ".join(map(str, _convert.listed(names)))


@catalog.documented("call", "score")
class Scorer(Handle, kind="scorer"):
    """Holds one clean signal, analysed once, and scores others against it.

    For noise control, the clean signal is the disturbance and the degraded one is the error.
    ``names("metric")`` lists the metrics, and ``describe("metric", name)`` tells of each.
    """

    rate = Field[int]("In Hz")
    frames = Field[int]("Of the clean signal")
    channels = Field[int]("That each score has values for")

    def __init__(
        self, clean: ArrayLike, rate: float, names: str | Iterable[str], **options: Any
    ) -> None:
        samples = _convert.audio(clean, "the clean signal")
        self._box = _core.metric_create(samples, rate, _joined(names), _convert.options(options))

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


def _signals_of(pair: Any) -> list[_convert.Audio]:
    try:
        clean, degraded = pair
    except (TypeError, ValueError) as problem:
        raise _core.Error("each pair must be (clean, degraded)") from problem
    signals = [
        _convert.audio(clean, "the clean signal"),
        _convert.audio(degraded, "the degraded signal"),
    ]
    if any(signal.ndim not in (1, 2) for signal in signals):
        raise _core.Error("a signal must have the shape (frames,) or (frames, channels)")
    return signals


@catalog.documented("call", "score_batch")
def score_batch(
    pairs: Iterable[tuple[ArrayLike, ArrayLike]],
    rate: float,
    names: str | Iterable[str],
    **options: Any,
) -> list[dict[str, float] | _core.Error]:
    """Score many ``(clean, degraded)`` pairs on threads.

    Gives ``{name: value}`` for each pair, or in its place the `Error` that refused it.
    """
    outcomes: list[Any] = []
    signals, places = [], []
    for place, pair in enumerate(_convert.items(pairs)):
        try:
            signals += _signals_of(pair)
        except _core.Error as error:
            outcomes.append(error)
        else:
            outcomes.append(None)
            places.append(place)
    batch = _core.metric_batch(signals, rate, _joined(names), _convert.options(options))
    columns = _convert.result(batch)
    failures = columns.pop("failed"), columns.pop("statuses"), columns.pop("errors").splitlines()
    for index, status, message in zip(*failures, strict=True):
        outcomes[places[int(index)]] = refusal(status, message)
    for row, index in enumerate(columns.pop("scored")):
        outcomes[places[int(index)]] = {name: float(each[row]) for name, each in columns.items()}
    return outcomes
