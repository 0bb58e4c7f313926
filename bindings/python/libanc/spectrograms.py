"""Spectrograms side by side."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from . import _convert, _figures
from ._convert import Audio, Doubles, Path
from ._core import Error

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_FRAME_SECONDS = 0.032
_MOST_COLUMNS = 2000
_RANGE_DB = 70


def _levels(samples: Audio, rate: float) -> Doubles:
    """(bins, frames) of the first channel, in dB below a sine at full scale."""
    first = samples if samples.ndim == 1 else samples[:, 0]
    window = np.hanning(max(round(_FRAME_SECONDS * rate), 4))
    hop = max(len(window) // 4, len(first) // _MOST_COLUMNS)
    padded = np.pad(first, len(window) // 2)
    frames = np.lib.stride_tricks.sliding_window_view(padded, len(window))[::hop]
    magnitudes = np.abs(np.fft.rfft(frames * window)) * (2 / window.sum())
    levels: Doubles = 20 * np.log10(magnitudes.T + 1e-20)
    return levels


def plot_spectrograms(
    signals: Mapping[str, ArrayLike], rate: float, path: Path | None = None
) -> Figure:
    """Compare labelled signals, such as speech before and after, on one scale of colours.

    With a `path` the figure is saved there. Without one it is left to pyplot, to be shown.
    """
    if not (isinstance(signals, Mapping) and signals):
        raise Error("give one or more signals, as {label: samples}")
    sounds = {str(label): _convert.audio(each, str(label)) for label, each in signals.items()}
    for label, sound in sounds.items():
        if sound.ndim not in (1, 2) or not sound.size or not np.isfinite(sound).all():
            raise Error(f"{label} must be finite audio, as (frames,) or (frames, channels)")
    levels = {label: _levels(sound, rate) for label, sound in sounds.items()}
    top = max(each.max() for each in levels.values())
    sheet = _figures.new(path, (10, 0.6 + 2 * len(sounds)))
    panels = sheet.subplots(len(sounds), sharex=True, squeeze=False)[:, 0]
    for axes, (label, sound) in zip(panels, sounds.items(), strict=True):
        image = axes.imshow(
            levels[label],
            cmap="magma",
            vmin=top - _RANGE_DB,
            vmax=top,
            origin="lower",
            aspect="auto",
            extent=(0, len(sound) / rate, 0, rate / 2000),
        )
        axes.set(title=_figures.literal(label), ylabel="Frequency (kHz)")
    panels[-1].set(xlabel="Time (s)", xlim=(0, max(map(len, sounds.values())) / rate))
    sheet.colorbar(image, ax=panels, label="dB below full scale", aspect=15 * len(sounds))
    return _figures.finished(sheet, path)
