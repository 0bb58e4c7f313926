"""Rooms, plants and their streams."""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from . import _convert, _core, drawings
from ._convert import Audio, Doubles, Path
from ._handle import Field, Handle, Storable, box
from .catalog import documented

if TYPE_CHECKING:
    from matplotlib.figure import Figure


_PATHS = "primary", "secondary", "feedback"  # in the order of anc_path


@documented("call", "plant")
class Plant(Storable, kind="plant"):
    """The acoustic paths between I references, J loudspeakers and K microphones.

    `primary` is (I, K, taps), or None on a real rig, and `secondary` is (J, K, taps). A single path
    may be (taps,). Sounds add: error = primary * noise + secondary * f(output), where f is the
    limit and the loudspeaker's curve. A plant never changes.
    """

    references = Field[int]("I")
    speakers = Field[int]("J")
    mics = Field[int]("K")
    rate = Field[int]("In Hz")
    delay = Field[int]("Frames added to the secondary and feedback paths")
    saturation = Field[float]("Eta squared of the loudspeaker's curve; infinity is linear")
    limit = Field[float]("The largest output that a loudspeaker is given")

    def __init__(
        self, primary: ArrayLike | None, secondary: ArrayLike, rate: float, **options: Any
    ) -> None:
        feedback = _convert.filters(options.pop("feedback", None), "feedback")
        if feedback is not None and feedback.ndim == 1:
            feedback = feedback[None, None]
        self._box = _core.plant_create(
            _convert.filters(primary, "primary"),
            _convert.filters(secondary, "secondary"),
            rate,
            _convert.options(options, feedback=feedback),
        )

    def _paths(self, kind: str, inputs: int, outputs: int) -> Audio | None:
        taps = self._about()["taps"][kind]
        if not taps:
            return None
        paths = np.empty((inputs, outputs, taps), np.float32)
        _core.paths(self._box, _PATHS.index(kind), paths)
        paths.flags.writeable = False
        return paths

    @property
    def primary(self) -> Audio | None:
        """(I, K, taps), or None."""
        return self._paths("primary", self.references, self.mics)

    @property
    def secondary(self) -> Audio:
        """(J, K, taps), without the delay."""
        paths = self._paths("secondary", self.speakers, self.mics)
        assert paths is not None
        return paths

    @property
    def feedback(self) -> Audio | None:
        """(J, I, taps), without the delay; or None."""
        return self._paths("feedback", self.speakers, self.references)

    def decimated(self, factor: int) -> Plant:
        """What the algorithm sees in a controller with that `decimation`; design or train on it."""
        return Plant._wrap(_core.plant_decimate(self._box, factor))

    def plot(self, path: Path | None = None) -> Figure:
        """Draw its paths over time and frequency. Without a `path`, that is left to pyplot."""
        return drawings.draw_plant(self, path)

    def stream(self) -> Stream:
        """This plant in motion, starting from silence."""
        return Stream(self)

    def _summary(self) -> str:
        about = self._about()
        taps = ", ".join(f"{count} {name}" for name, count in about["taps"].items() if count)
        drive = about["options"]
        extras = [
            f", {name} {drive[name]:g}"
            for name in ("delay", "saturation", "limit")
            if 0 < drive[name] < np.inf
        ]
        size = f"{self.references}x{self.speakers}x{self.mics}"
        return f"{size} at {self.rate} Hz, {taps} taps{''.join(extras)}"


def checked_rate(rate: float) -> int:
    """Refuses one that no plant can have."""
    return Plant(None, [1.0], rate).rate


class PlantHolder(Handle):
    """A handle that was made for a plant."""

    @property
    def plant(self) -> Plant:
        return Plant._wrap(_core.plant_of(self._box))

    @functools.cached_property
    def _channels(self) -> tuple[int, int, int]:
        plant = self.plant
        return plant.references, plant.speakers, plant.mics


class Stream(PlantHolder, kind="stream"):
    """A plant in motion. The result does not depend on how the audio is cut into calls."""

    block = Field[int]("The most frames that `reference` can see ahead")

    def __init__(self, plant: Plant) -> None:
        self._box = _core.stream_create(box(plant))

    def reference(self, noise: ArrayLike, *, out: Audio | None = None) -> Audio:
        """What the references hear over the next frames. This does not move the stream on."""
        noise = _convert.audio(noise, "the noise")
        if out is None:
            out = _convert.empty_like(noise, self._channels[0])
        _core.stream_reference(self._box, noise, out)
        return out

    def process(
        self, noise: ArrayLike | None, output: ArrayLike | None = None, *, out: Audio | None = None
    ) -> Audio:
        """Play the noise and the output, either of which may be None, and give the error."""
        heard = None if noise is None else _convert.audio(noise, "the noise")
        played = None if output is None else _convert.audio(output, "the output")
        if (given := played if heard is None else heard) is None:
            raise _core.Error("give the noise, the output or both")
        if out is None:
            out = _convert.empty_like(given, self._channels[2])
        _core.stream_process(self._box, heard, played, out)
        return out

    def reset(self) -> None:
        """Go back to silence."""
        _core.stream_reset(self._box)

    def _summary(self) -> str:
        return f"of {self.plant._summary()}"


@documented("call", "room")
class Room(Storable, kind="room"):
    """A shoebox room, by the image method. Its size and all points are (x, y, z) in metres."""

    size = Field[Doubles]("In metres")
    t60 = Field[float]("Sabine's reverberation time, in seconds")
    absorption = Field[Doubles]("Of the walls at x = 0, x = size, and likewise y and z")
    rate = Field[int]("In Hz")

    def __init__(
        self, size: ArrayLike, t60: float | None = None, rate: float | None = None, **options: Any
    ) -> None:
        self._box = _core.room_create(
            _convert.doubles(size, "size"), _convert.options(options, t60=t60, rate=rate)
        )

    @documented("call", "rir")
    def rir(
        self, source: ArrayLike, mics: ArrayLike, taps: int | None = None, **options: Any
    ) -> Audio:
        """The impulse responses (mics, taps) from a source to one microphone or a list."""
        points = _convert.doubles(source, "source"), _convert.doubles(mics, "mics")
        result = _core.room_rir(self._box, *points, _convert.options(options, taps=taps))
        responses: Audio = _convert.result(result)["responses"]
        return responses

    @documented("call", "room_plant")
    def plant(
        self,
        sources: ArrayLike,
        speakers: ArrayLike,
        mics: ArrayLike,
        taps: int | None = None,
        **options: Any,
    ) -> Plant:
        """The plant for these points, each one or a list. Each source has a reference at it."""
        named = {"sources": sources, "speakers": speakers, "mics": mics}
        points = [_convert.doubles(values, name) for name, values in named.items()]
        return Plant._wrap(
            _core.room_plant(self._box, *points, _convert.options(options, taps=taps))
        )

    def plot(
        self,
        path: Path | None = None,
        *,
        sources: ArrayLike | None = None,
        speakers: ArrayLike | None = None,
        mics: ArrayLike | None = None,
    ) -> Figure:
        """Draw it from above and from the side, with any of those points."""
        places = {"Noise": sources, "Loudspeakers": speakers, "Microphones": mics}
        return drawings.draw_room(self.size, places, path)

    def _summary(self) -> str:
        size = " x ".join(f"{side:g}" for side in self.size)
        return f"{size} m, t60 {self.t60:.3g} s, at {self.rate} Hz"


@documented("call", "sphere")
def sphere(
    centre: ArrayLike, radius: float, count: int, surface: bool = False, seed: int | None = None
) -> Doubles:
    """Points (count, 3) drawn uniformly from a sphere's volume, or from its surface."""
    options = {"surface": surface, "seed": seed}
    drawn = _core.sphere(_convert.doubles(centre, "centre"), radius, count, options)
    points: Doubles = _convert.result(drawn)["points"]
    return points
