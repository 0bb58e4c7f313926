"""Active noise control and speech enhancement, from the room to the score.

>>> import libanc as anc
>>> room = anc.Room((3, 4, 2), t60=0.2)
>>> plant = room.plant((1.5, 1, 1), (1.5, 2.5, 1), (1.5, 3, 1), taps=512)
>>> run = anc.simulate(plant, anc.Controller("auto", plant), anc.noise("machine", 3))
>>> bool(run.nmse[0] < -3)
True

Audio has the shape (frames, channels), or (frames,) for one channel, with full scale at 1. Arrays
of int16 and int32 are PCM, and are scaled to that. An option that is None keeps its default. Long
calls take ``progress``, a function of the fraction done that cancels by returning True. Every
refusal is an `Error`. Only the names in ``__all__`` are public, and `libanc.torch`.
"""

from ._core import Error
from ._handle import load
from .acoustics import Plant, Room, Stream, sphere
from .catalog import build_info, describe, names
from .control import Controller, design
from .convergence import plot_convergence
from .custom import Algorithm
from .enhancement import Enhancer, enhance, mix
from .exports import export
from .measured import read_plant
from .metrics import Scorer, score, score_batch
from .models import Model
from .optimizers import GridSearch, Minimum, Optimizer, grid_search, minimize
from .plots import plot
from .rig import Identification, Report, excitation, identify, report
from .simulation import Simulation, simulate
from .sound import Reader, Writer, noise, read, resample, write
from .spectrograms import plot_spectrograms
from .status import Status
from .sweeps import sweep
from .training import History, Sampler, train
from .tuning import Tuning, tune, tune_controller
from .zones import QuietZone, ZoneScore

__version__: str = build_info()["version"]

__all__ = [
    "Algorithm",
    "Controller",
    "Enhancer",
    "Error",
    "GridSearch",
    "History",
    "Identification",
    "Minimum",
    "Model",
    "Optimizer",
    "Plant",
    "QuietZone",
    "Reader",
    "Report",
    "Room",
    "Sampler",
    "Scorer",
    "Simulation",
    "Status",
    "Stream",
    "Tuning",
    "Writer",
    "ZoneScore",
    "build_info",
    "describe",
    "design",
    "enhance",
    "excitation",
    "export",
    "grid_search",
    "identify",
    "load",
    "minimize",
    "mix",
    "names",
    "noise",
    "plot",
    "plot_convergence",
    "plot_spectrograms",
    "read",
    "read_plant",
    "report",
    "resample",
    "score",
    "score_batch",
    "simulate",
    "sphere",
    "sweep",
    "train",
    "tune",
    "tune_controller",
    "write",
]
