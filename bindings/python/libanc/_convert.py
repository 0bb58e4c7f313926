"""Between what users pass and what the library takes."""

import numbers
import os
import types
from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._core import Error, build_info

Audio: TypeAlias = NDArray[np.float32]
Doubles: TypeAlias = NDArray[np.float64]
Path: TypeAlias = str | bytes | os.PathLike[str] | os.PathLike[bytes]

PATH_TYPES = (str, bytes, os.PathLike)
FLOAT32, FLOAT64 = np.dtype(np.float32), np.dtype(np.float64)
MOST_VALUES = int(build_info()["limits.bytes"]) // FLOAT32.itemsize


def is_number(value: object) -> bool:
    return isinstance(value, numbers.Real) or (isinstance(value, np.ndarray) and value.ndim == 0)


def _numbers(values: object, name: str) -> NDArray[Any]:
    try:
        array = np.asarray(values)
    except (TypeError, ValueError) as problem:
        raise Error(f"{name} must be an array of numbers, with rows of one length") from problem
    if array.dtype.kind not in "biuf":
        raise Error(f"{name} must be an array of real numbers, not of {array.dtype}")
    if array.size > MOST_VALUES:
        raise Error(f"{name} has {array.size} values, past the limit of 8 GiB")
    return array


def _floats(array: NDArray[Any]) -> Audio:
    with np.errstate(over="ignore"):  # the library refuses the infinity, and says where it is
        return np.require(array, FLOAT32, ("C", "A", "E"))


def audio(samples: object, name: str) -> Audio:
    """Contiguous float32, without a copy if it is that already; PCM is scaled to 1."""
    if type(samples) is np.ndarray and samples.dtype is FLOAT32 and samples.flags.carray:
        return samples
    array = _numbers(samples, name)
    kind, size = array.dtype.kind, array.dtype.itemsize
    if kind == "u" or (kind == "i" and size == 1):
        raise Error(f"{name} is {array.dtype}, whose scale is unclear; give floats, int16 or int32")
    if kind == "i" and size <= 4:
        return _floats(array) * np.float32(2.0 ** (1 - 8 * size))
    return _floats(array)


def empty_like(samples: Audio | None, channels: int) -> Audio:
    """Room for as many frames of `channels`."""
    frames = len(samples) if samples is not None and samples.ndim else 0
    if frames * channels > MOST_VALUES:
        raise Error(f"{frames} frames of {channels} channels are past the limit of 8 GiB")
    return np.empty(frames if channels == 1 else (frames, channels), FLOAT32)


def squeezed(samples: NDArray[Any]) -> NDArray[Any]:
    """Without the last axis, if that has one channel."""
    return samples[..., 0] if samples.shape[-1] == 1 else samples


def unscaled(values: object, name: str) -> Audio:
    """As `audio`, but integers keep their values."""
    if type(values) is np.ndarray and values.dtype is FLOAT32:  # a streaming call's quick way
        return audio(values, name)
    return _floats(_numbers(values, name))


def filters(values: object, name: str) -> Audio | None:
    return None if values is None else _floats(_numbers(values, name))


def doubles(values: object, name: str) -> Doubles:
    array = _numbers(values, name)
    if array.dtype is FLOAT64 and array.flags.carray:
        return array
    return np.require(array, FLOAT64, ("C", "A", "E"))


def path(name: Path) -> bytes:
    try:
        return os.fsencode(name)
    except TypeError as problem:
        raise Error(f"a file name is needed, not {type(name).__name__}") from problem
    except UnicodeError as problem:
        raise Error(f"the file name {name!r} has no encoding on this system") from problem


def name(given: Path) -> str:
    """A file's name as text."""
    return os.fsdecode(path(given))


def listed(things: object) -> list[Any]:
    """The items of a collection, or else a list of the one thing."""
    if isinstance(things, np.ndarray):
        things = things.tolist()
    return (
        list(things) if isinstance(things, Iterable) and not isinstance(things, str) else [things]
    )


def items(things: object) -> list[Any]:
    """As `listed`, but the rows of an array stay arrays."""
    return list(things) if isinstance(things, np.ndarray) and things.ndim else listed(things)


def options(given: Mapping[str, object], **named: object) -> dict[str, object]:
    """Options as the library takes them, with anything that is a sequence as an array."""
    merged = {**given, **named}
    for name, value in merged.items():
        if isinstance(value, list | tuple | range | np.ndarray):
            array = _numbers(value, name)
            merged[name] = _floats(array) if array.dtype == FLOAT32 else doubles(array, name)
    return merged


def result(flat: Mapping[str, Any]) -> dict[str, Any]:
    """A result with its arrays in NumPy, and its dotted names as nested dictionaries."""
    nested: dict[str, Any] = {}
    for dotted, value in flat.items():
        *groups, name = dotted.split(".")
        group = nested
        for part in groups:
            group = group.setdefault(part, {})
        is_array = isinstance(value, tuple)
        group[name] = np.frombuffer(value[0], value[1]).reshape(value[2]) if is_array else value
    return nested


def tensors(flat: Mapping[str, Any]) -> Mapping[str, Audio]:
    """A result's arrays under their whole names, read-only."""
    arrays = {name: result({"array": value})["array"] for name, value in flat.items()}
    for array in arrays.values():
        array.flags.writeable = False
    return types.MappingProxyType(arrays)


def samples_of(flat: Mapping[str, Any]) -> Audio:
    return squeezed(result(flat)["samples"])
