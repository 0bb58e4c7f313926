"""Sound files, resampling and test noises."""

from __future__ import annotations

import numbers
import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _convert, _core
from ._convert import Audio, Path
from ._handle import Field, Handle
from .catalog import documented


@documented("call", "read")
def read(path: Path, **options: Any) -> tuple[Audio, int]:
    """Read a sound file as ``(samples, rate)``. A truncated file is refused."""
    sound = _core.sound_read(_convert.path(path), _convert.options(options))
    return _convert.samples_of(sound), sound["rate"]


@documented("call", "write")
def write(path: Path, samples: ArrayLike, rate: float, **options: Any) -> None:
    """Write the format that the extension names. Samples that would clip are refused."""
    audio = _convert.audio(samples, "the samples")
    _core.sound_write(_convert.path(path), audio, rate, _convert.options(options))


def resample(samples: ArrayLike, rate: float, new_rate: float) -> Audio:
    """The same sound at another rate, with no delay."""
    audio = _convert.audio(samples, "the samples")
    return _convert.samples_of(_core.resample(audio, rate, new_rate))


@documented("call", "noise")
def noise(kind: str, seconds: float, **options: Any) -> Audio:
    """Synthesise "white", "pink" or "machine" noise."""
    return _convert.samples_of(_core.noise(kind, seconds, _convert.options(options)))


class _SoundFile(Handle):
    rate = Field[int]("In Hz")
    channels = Field[int]("How many each block has")

    def _summary(self) -> str:
        return f"of {self.channels} channels at {self.rate} Hz"


@documented("call", "read")
class Reader(_SoundFile, kind="reader"):
    """A sound file, read in blocks and in constant memory."""

    def __init__(self, path: Path, **options: Any) -> None:
        self._box = _core.reader_create(_convert.path(path), _convert.options(options))

    def read(self, frames: int) -> Audio:
        """The next frames; fewer only at the end."""
        block = np.empty((self._checked(frames, 0), self.channels), np.float32)
        count = int(_core.read(self._box, block))
        return _convert.squeezed(block if count == len(block) else block[:count].copy())

    def _checked(self, frames: object, least: int) -> int:
        most = _convert.MOST_VALUES // self.channels
        if not isinstance(frames, numbers.Integral) or not least <= int(frames) <= most:
            raise _core.Error(f"frames must be a whole number from {least} to {most}")
        return int(frames)

    def blocks(self, frames: int) -> Iterator[Audio]:
        """The rest of the file, in blocks; the last may be shorter."""
        self._checked(frames, 1)
        while len(block := self.read(frames)):
            yield block


@documented("call", "write")
class Writer(_SoundFile, kind="writer"):
    """A sound file, written in blocks.

    The file appears when the writer is closed. If a ``with`` block ends in an exception, or the
    writer is never closed, an older file of that name is left as it was.
    """

    _ended = True

    def __init__(self, path: Path, rate: float, channels: int = 1, **options: Any) -> None:
        self._box = _core.writer_create(
            _convert.path(path), channels, rate, _convert.options(options)
        )
        self._name, self._ended = _convert.name(path), False

    def __del__(self) -> None:
        if not self._ended:
            message = f"{self._name} was not written, since its Writer was never closed"
            warnings.warn(message, RuntimeWarning, stacklevel=2)

    def write(self, samples: ArrayLike) -> None:
        _core.write(self._box, _convert.audio(samples, "the block"))

    def discard(self) -> None:
        """End without a file."""
        super().close()
        self._ended = True

    def close(self) -> None:
        """Complete the file."""
        if not self._ended:
            try:
                _core.writer_finish(self._box)
            finally:
                self.discard()

    def __exit__(self, *exception: object) -> None:
        if exception[0] is None:
            self.close()
        else:
            self.discard()
