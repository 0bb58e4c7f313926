"""Speech enhancement, and mixing speech with noise."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _convert, _core
from ._convert import Audio
from ._handle import Field, Storable
from ._options import HasOptions
from .catalog import documented


def _reference(reference: ArrayLike | None) -> Audio | None:
    return None if reference is None else _convert.audio(reference, "the reference")


@documented("enhancer")
class Enhancer(HasOptions, Storable, kind="enhancer"):
    """Takes noise out of speech as it streams. Its output is `latency` frames late.

    `references` counts the microphones that hear the noise alone. Without a `method`, it has the
    default for that many. Every option can be read as an attribute, and a live one can be set.
    """

    method = Field[str]("Its name")
    rate = Field[int]("In Hz")
    channels = Field[int]("Of the noisy signal; each is enhanced on its own")
    references = Field[int]("How many reference microphones it takes")
    latency = Field[int]("In frames")
    coefficients = Field[Audio]("A copy of a canceller's filter, (channels, references, taps)")
    sos = Field[_convert.Doubles]("A copy of an IIR filter's sections, as in SciPy")

    def __init__(
        self,
        rate: float,
        method: str | None = None,
        channels: int = 1,
        references: int = 0,
        **options: Any,
    ) -> None:
        self._box = _core.enhancer_create(
            method, rate, channels, references, _convert.options(options)
        )

    def process(
        self, noisy: ArrayLike, reference: ArrayLike | None = None, *, out: Audio | None = None
    ) -> Audio:
        """Give as many frames as it takes; `out` may be `noisy` itself.

        The output does not depend on how the stream is cut. A block with NaN is refused, and
        leaves no trace.
        """
        noisy = _convert.audio(noisy, "the noisy signal")
        if out is None:
            out = np.empty_like(noisy)
        _core.enhancer_process(self._box, noisy, _reference(reference), out)
        return out

    def flush(self) -> Audio:
        """End the stream, and give the `latency` frames that were still held."""
        about = self._about()
        out = np.empty((about["latency"], about["channels"]), np.float32)
        _core.enhancer_flush(self._box, out)
        return _convert.squeezed(out)

    def reset(self, keep_learned: bool = False) -> None:
        """Start a new stream. A canceller's filter also starts again, unless `keep_learned`."""
        _core.enhancer_reset(self._box, keep_learned)

    def _set(self, name: str, value: Any) -> None:
        _core.enhancer_set_option(self._box, name, value)

    def _summary(self) -> str:
        return f"{self.method} at {self.rate} Hz, {self.latency} frames late: {self._listed()}"


@documented("enhancer")
def enhance(
    noisy: ArrayLike,
    rate: float,
    method: str | None = None,
    reference: ArrayLike | None = None,
    **options: Any,
) -> Audio:
    """Take the noise out of a whole signal. The result has its shape, and is aligned with it.

    `reference` is from one or more microphones that hear the noise. It needs no options at any
    rate from 8 to 48 kHz, with a reference or without.
    """
    if isinstance(method, Enhancer):
        raise _core.Error(
            "enhance takes a method's name; give enhancer.method and **enhancer.options, or stream "
            "through enhancer.process"
        )
    noisy = _convert.audio(noisy, "the noisy signal")
    given = _convert.options(options)
    enhanced = _core.enhance(method, noisy, _reference(reference), rate, given)
    return _convert.samples_of(enhanced).reshape(noisy.shape)


@documented("call", "mix")
def mix(speech: ArrayLike, noise: ArrayLike, snr: float, **options: Any) -> Audio:
    """The speech, at its own level, with the noise `snr` dB below it.

    A noise that is too short is repeated. It has one channel, or as many as the speech.
    """
    speech, noise = _convert.audio(speech, "the speech"), _convert.audio(noise, "the noise")
    mixed = _core.mix(speech, noise, snr, _convert.options(options))
    return _convert.samples_of(mixed).reshape(speech.shape)
