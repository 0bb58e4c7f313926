"""Quiet zones: control over a sphere, and what it does around that."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from . import _convert, _core, _figures
from ._convert import Doubles, Path
from ._handle import box
from ._noises import Noise, conform
from .acoustics import Room, sphere
from .catalog import documented
from .control import Controller, design
from .simulation import Simulation, simulate

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_PLANES = {"xy": (0, 1), "xz": (0, 2), "yz": (1, 2)}


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class ZoneScore:
    """The mean `nmse` in dB at each of the `radii`, and the `mean` of those."""

    radii: Doubles
    nmse: Doubles
    mean: float
    lookahead: int

    def __repr__(self) -> str:
        pairs = zip(self.radii, self.nmse, strict=True)
        each = ", ".join(f"{100 * radius:.3g} cm {nmse:.1f}" for radius, nmse in pairs)
        return f"<libanc.ZoneScore: NMSE {self.mean:.2f} dB ({each}), look-ahead {self.lookahead}>"


class QuietZone:
    """A sphere to be kept quiet, with `count` virtual microphones drawn from it, or your `points`.

    `rooms` is one room, or several that a design must bear. `plants` has the plant in each, for
    `design` or an adaptive controller, and takes the options of `Room.plant`.

    The other methods take a controller, a copy of which is simulated on its own plant, or the
    `Simulation` of one. They measure in the first room, unless given another `room`, and through
    the zone's own delay and saturation.
    """

    def __init__(
        self,
        rooms: Room | Iterable[Room],
        sources: ArrayLike,
        speakers: ArrayLike,
        centre: ArrayLike,
        radius: float = 0.05,
        count: int = 100,
        *,
        seed: int | None = None,
        points: ArrayLike | None = None,
        **options: Any,
    ) -> None:
        self.rooms: list[Room] = _convert.listed(rooms)
        if not self.rooms or not all(isinstance(room, Room) for room in self.rooms):
            raise _core.Error("a quiet zone needs a room, or a list of rooms")
        drawn = sphere(centre, radius, count, seed=seed)
        self.centre, self.radius = _convert.doubles(centre, "centre").flatten(), radius
        self.sources = _convert.doubles(sources, "sources").copy()
        self.speakers = _convert.doubles(speakers, "speakers").copy()
        self.points = drawn if points is None else _convert.doubles(points, "points").copy()
        self.plants = [room.plant(sources, speakers, self.points, **options) for room in self.rooms]
        self._options = _convert.options(options, progress=None)

    def design(self, noise: Noise | Iterable[Noise], **options: Any) -> Controller:
        """The fixed controller that is best over the zone in all its rooms; see `libanc.design`."""
        return design(self.plants, noise, **options)

    def _room(self, room: Room | None) -> Room:
        if not isinstance(room, Room | None):
            raise _core.Error("a room is needed here")
        return self.rooms[0] if room is None else room

    def _field(
        self, control: Controller | Simulation, noise: Noise, room: Room | None
    ) -> tuple[object, int]:
        if isinstance(control, Controller):
            control = simulate(control.plant, control.copy(), noise, control.lookahead)
        if not isinstance(control, Simulation):
            raise _core.Error("give a controller, or its run from simulate")
        room = self._room(room)
        if room.rate != control.rate:
            raise _core.Error(f"the room is at {room.rate} Hz, but the output at {control.rate} Hz")
        signals = conform(self.plants[0], noise), _convert.audio(control.output, "the output")
        field = _core.field_create(box(room), self.sources, self.speakers, *signals, self._options)
        return field, control.lookahead

    @documented("call", "field_by_radius")
    def score(
        self,
        control: Controller | Simulation,
        noise: Noise,
        room: Room | None = None,
        **options: Any,
    ) -> ZoneScore:
        """The NMSE at the centre and on shells out to the radius, as Zhang and Wang score it."""
        field, lookahead = self._field(control, noise, room)
        scores = _core.field_by_radius(field, self.centre, self.radius, _convert.options(options))
        return ZoneScore(**_convert.result(scores), lookahead=lookahead)

    @documented("call", "field_at")
    def nmse_at(
        self,
        points: ArrayLike,
        control: Controller | Simulation,
        noise: Noise,
        room: Room | None = None,
        **options: Any,
    ) -> Doubles:
        """The NMSE in dB at each of the points, which may be anywhere in the room."""
        field, _ = self._field(control, noise, room)
        found = _core.field_at(field, _convert.doubles(points, "points"), _convert.options(options))
        nmse: Doubles = _convert.result(found)["nmse"]
        return nmse

    def plot(
        self,
        control: Controller | Simulation,
        noise: Noise,
        path: Path | None = None,
        *,
        room: Room | None = None,
        plane: str = "xy",
        reach: float | None = None,
        steps: int = 30,
    ) -> Figure:
        """Map the NMSE in a plane through the centre, out to `reach` metres: four radii by default.

        With a `path` the figure is saved there. Without one it is left to pyplot, to be shown.
        """
        reach = max(4 * self.radius, 0.1) if reach is None else reach
        if plane not in _PLANES or not reach > 0 or steps not in range(2, 1001):
            raise _core.Error('plane is "xy", "xz" or "yz", reach is above 0, and steps 2 to 1000')
        room, (across, up) = self._room(room), _PLANES[plane]
        steps = int(steps)
        low, high = np.maximum(self.centre - reach, 0), np.minimum(self.centre + reach, room.size)
        places = low + np.outer((np.arange(steps) + 0.5) / steps, high - low)
        points = np.tile(self.centre, (steps, steps, 1))
        points[..., across], points[..., up] = np.meshgrid(places[:, across], places[:, up])
        nmse = self.nmse_at(points.reshape(-1, 3), control, noise, room).reshape(steps, steps)

        sheet = _figures.new(path, (6.5, 5.4))
        axes, most = sheet.subplots(), max(np.abs(nmse).max(), 1)
        grid = points[..., across], points[..., up], nmse
        image = axes.pcolormesh(*grid, cmap="RdBu_r", vmin=-most, vmax=most)
        if levels := [level for level in (-20, -10, 0) if nmse.min() < level < nmse.max()]:
            axes.clabel(axes.contour(*grid, levels, colors="0.2", linewidths=0.8), fmt="%d dB")
        turn = self.radius * np.exp(1j * np.linspace(0, 2 * np.pi, 100))
        axes.plot(self.centre[across] + turn.real, self.centre[up] + turn.imag, "w--")
        title = f"Around the zone (dashed), look-ahead {control.lookahead}"
        axes.set(title=title, xlabel=f"{plane[0]} (m)", ylabel=f"{plane[1]} (m)", aspect=1)
        sheet.colorbar(image, label="NMSE in dB (below 0 is quieter)")
        return _figures.finished(sheet, path)

    def __repr__(self) -> str:
        place = ", ".join(f"{each:g}" for each in self.centre)
        size = f"{100 * self.radius:g} cm at ({place}), {self.plants[0].mics} points"
        return f"<libanc.QuietZone of {size}>"
