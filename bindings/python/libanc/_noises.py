"""The forms in which a call takes noise for a plant."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from . import _convert, _core
from ._convert import Audio, Path
from ._handle import box
from .acoustics import Plant
from .sound import read

Noise: TypeAlias = ArrayLike | Path | tuple[ArrayLike, float]


def is_rated(noise: object) -> bool:
    """Whether this is a ``(samples, rate)``."""
    return (
        isinstance(noise, tuple | list)
        and len(noise) == 2
        and _convert.is_number(noise[1])
        and not _convert.is_number(noise[0])
    )


def conform(plant: object, noise: Any) -> Audio:
    """A plant's noise. A file or ``(samples, rate)`` is resampled; an array is at its rate."""
    if isinstance(noise, _convert.PATH_TYPES):
        noise = read(noise)
    if not is_rated(noise):
        return _convert.audio(noise, "the noise")
    samples = _convert.audio(noise[0], "the noise")
    return _convert.samples_of(_core.plant_conform(box(plant), samples, noise[1]))


def _recordings(noise: Any, references: int) -> Iterable[Any]:
    """A list is one recording if its items are samples or frames, and else several."""
    if isinstance(noise, Iterator):
        noise = list(noise)
    if not isinstance(noise, list | tuple) or is_rated(noise):
        return [noise]
    first = noise[0] if noise else None
    is_row = isinstance(first, list | tuple) or (isinstance(first, np.ndarray) and first.ndim == 1)
    if first is not None and is_row and len(first) == references:
        first = first[0]
    return [noise] if _convert.is_number(first) else noise


def plants_and_recordings(
    plants: Plant | Iterable[Plant], noise: Noise | Iterable[Noise]
) -> tuple[list[Plant], list[Audio]]:
    """One or several of each as lists, with the noise at the plants' rate."""
    listed = _convert.listed(plants)
    if not listed or not isinstance(listed[0], Plant):
        raise _core.Error("this needs a plant, or a list of plants")
    return listed, [conform(listed[0], each) for each in _recordings(noise, listed[0].references)]
