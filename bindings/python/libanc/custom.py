"""A user's own control algorithm, within the library's shell."""

from __future__ import annotations

import inspect
from typing import Any, Protocol, cast

import numpy as np
from numpy.typing import ArrayLike

from . import _convert
from ._convert import Audio
from ._core import Error


class Algorithm(Protocol):
    """Any object with these three can be a `Controller`'s algorithm.

    `render` gets at most `block` frames of reference and returns the output for them. `adapt` then
    gets their error. If it has parameters named ``output`` or ``disturbance``, it also gets what
    was really played (after the limit), and the disturbance as rebuilt through the controller's
    plant. Every array is float32, and the algorithm's to keep. One that is made for a
    look-ahead states it as ``lookahead``.
    """

    @property
    def block(self) -> int: ...

    def render(self, reference: Audio, /) -> ArrayLike: ...

    def adapt(self, error: Audio, /, *signals: Any, **named: Any) -> object: ...


def checked(algorithm: object) -> Algorithm:
    if isinstance(algorithm, type):
        raise Error(f"{algorithm.__name__} is a class; give an instance of it")
    missing = [name for name in ("render", "adapt") if not callable(getattr(algorithm, name, None))]
    if not hasattr(algorithm, "block"):
        missing.append("block")
    if missing:
        raise Error(
            "an algorithm is a name, or an object with render, adapt and block; "
            f"this {type(algorithm).__name__} lacks {', '.join(missing)}"
        )
    return cast(Algorithm, algorithm)


def _shaped(memory: bytearray, channels: int) -> Audio:
    samples = np.frombuffer(memory, _convert.FLOAT32)
    return samples if channels == 1 else samples.reshape(-1, channels)


class Adapter:
    """Takes the library's calls, with raw memory, to the algorithm."""

    def __init__(self, algorithm: Algorithm, channels: tuple[int, int, int]) -> None:
        self.algorithm = algorithm
        self._references, self._speakers, self._mics = channels
        try:
            self._wanted = set(list(inspect.signature(algorithm.adapt).parameters)[1:])
        except ValueError:  # a built-in that does not show its parameters
            self._wanted = set()

    def render(self, reference: bytearray) -> Audio:
        returned = self.algorithm.render(_shaped(reference, self._references))
        if returned is None:
            raise Error("render returned None; it must return the output")
        return _convert.audio(returned, "what render returned")

    def adapt(self, error: bytearray, output: bytearray, disturbance: bytearray) -> None:
        named = {}
        if "output" in self._wanted:
            named["output"] = _shaped(output, self._speakers)
        if "disturbance" in self._wanted:
            named["disturbance"] = _shaped(disturbance, self._mics)
        self.algorithm.adapt(_shaped(error, self._mics), **named)
