"""Every public call, with each of its arguments and options replaced by odd values in turn."""

import contextlib
import fractions
import functools
import inspect
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support import MICS, RATE, SIZE, SOURCE, SPEAKERS, small_plant, white

import libanc as anc

ROOM, PLANT, NOISE, LONG = anc.Room(SIZE, t60=0.08), small_plant(), white(400), white(1200)
MIC, SPEAKER, BOUNDS = MICS[0], SPEAKERS[0], [(0, 1)]

ODD_VALUES = [
    *(None, True, -1, 0, 0.5, 2**31, 2**63, 10**400, -(10**400), np.nan, np.inf, 1j),
    *(fractions.Fraction(1, 3), np.float16(2), np.datetime64("2020"), np.array(3), np.array("x")),
    *("", "x", "\udc80\ud800", b"\xff", bytearray(3), (), [], [[]], [None], ["x"], [10**400]),
    *([[1], [1, 2]], ([], 0), (NOISE, None), (None, RATE), {}, {"a": 1}, {1}, range(3)),
    *(np.zeros((0, 0)), np.zeros((3, 0)), np.ones((1,) * 5), np.ones(3, bool), np.arange(2)),
    *(object(), len, anc.Plant, ROOM, PLANT, [PLANT, None], [ROOM]),
]


def fxlms(**options):
    return anc.Controller("fxlms", PLANT, **{"taps": 8, **options})


def model():
    return anc.Model("hybrid", width=1, layers=1, taps=4, layer_taps=4)


def reader():
    anc.write("in.wav", NOISE, RATE)
    return anc.Reader("in.wav")


def told(points, values):
    optimizer = anc.Optimizer(BOUNDS, "grid", levels=2)
    optimizer.tell(optimizer.ask() if isinstance(points, slice) else points, values)


def rendered():
    controller = fxlms()
    controller.render([0.1])
    return controller


def on_new(make, name):
    return lambda **given: getattr(make(), name)(**given)


def setting(make):
    def assign(**values):
        thing = make()
        for name, value in values.items():
            setattr(thing, name, value)

    return assign


def read_plant(**given):
    np.savez("paths.npz", primary=NOISE, secondary=NOISE)
    return anc.read_plant(**given)


AUDIO = {"samples": NOISE, "rate": RATE}
POINTS = {"sources": SOURCE, "speakers": SPEAKER, "mics": MIC}
CLIPS = {"plants": PLANT, "noises": NOISE, "batch": 1, "clip_seconds": 0.01}
SEARCH = {"method": "pso", "evaluations": 2, "seed": 0, "search": None, "validation": None}
ZONE = {"rooms": ROOM, "sources": SOURCE, "speakers": SPEAKER, "centre": MIC, "radius": 0.05}
SAMPLER, QUIET = anc.Sampler(**CLIPS), anc.QuietZone(**ZONE, count=1, taps=200)
CONTROL = {"control": QUIET.design(NOISE, taps=8), "noise": NOISE, "room": None}
SCORING = {"rate": RATE, "names": "nmse", "align": None}

# Each call, with good values for its arguments. None leaves an option at its default.
CALLS = {
    "Room": (anc.Room, {"size": SIZE, "t60": None, "rate": None, "absorption": None}),
    "Room.rir": (ROOM.rir, {"source": SOURCE, "mics": MIC, "taps": 200, "threads": None}),
    "Room.plant": (ROOM.plant, {**POINTS, "taps": 200, "feedback": None, "saturation": None}),
    "sphere": (anc.sphere, {"centre": MIC, "radius": 1, "count": 2, "surface": True, "seed": 1}),
    "Plant": (anc.Plant, {"primary": [1.0], "secondary": [1.0], "rate": RATE, "feedback": None}),
    "Plant.decimated": (PLANT.decimated, {"factor": 2}),
    "Stream": (anc.Stream, {"plant": PLANT}),
    "Stream.process": (PLANT.stream().process, {"noise": NOISE, "output": NOISE, "out": None}),
    "Stream.reference": (PLANT.stream().reference, {"noise": NOISE}),
    "Controller": (
        anc.Controller,
        {"name": "fixed", "plant": PLANT, "coefficients": None, "model": None},
    ),
    "Controller.process": (
        fxlms().process,
        {"reference": NOISE, "error": NOISE, "playback": None, "out": None},
    ),
    "Controller.render": (anc.Controller("fixed", PLANT).render, {"reference": NOISE, "out": None}),
    "Controller.adapt": (on_new(rendered, "adapt"), {"error": [0.1]}),
    "Controller.offer": (
        on_new(functools.partial(fxlms, slack=0.01), "offer"),
        {"plant": PLANT, "coefficients": NOISE[:8]},
    ),
    "Controller.reset": (fxlms().reset, {"keep_learned": True}),
    "Controller, set": (setting(fxlms), {"step": 0.1, "coefficients": NOISE[:8]}),
    "design": (anc.design, {"plants": PLANT, "noise": NOISE, "taps": 8, "lookahead": 0}),
    "simulate": (
        anc.simulate,
        {"plant": PLANT, "controller": fxlms(), "noise": NOISE, "lookahead": 0}
        | dict.fromkeys(["reference", "playback", "changes"]),
    ),
    "QuietZone": (anc.QuietZone, {**ZONE, "count": 1, "points": None, "seed": 0, "taps": 200}),
    "QuietZone.design": (QUIET.design, {"noise": NOISE, "taps": 8}),
    "QuietZone.score": (QUIET.score, {**CONTROL, "shells": 1, "count": 1}),
    "QuietZone.nmse_at": (QUIET.nmse_at, {"points": MIC, **CONTROL}),
    "excitation": (anc.excitation, {"speakers": 1, "seconds": 0.1}),
    "identify": (
        anc.identify,
        {"played": LONG, "recorded": LONG, "rate": RATE, "taps": 4}
        | dict.fromkeys(["reference", "noise_reference", "noise_error"]),
    ),
    "report": (anc.report, {"plant": PLANT, "noise": LONG, "taps": 8, "coherence": None}),
    "Model": (anc.Model, {"name": "hybrid", "width": 1, "references": None}),
    "Model.run": (model().run, {"reference": NOISE}),
    "Model, set": (setting(model), {"weights": {"gain": [1.0]}}),
    "Sampler": (anc.Sampler, {**CLIPS, "saturations": None}),
    "Sampler.draw": (SAMPLER.draw, {"step": 0}),
    "Sampler.gradients": (SAMPLER.gradients, {"model": model(), "step": 0}),
    "train": (
        functools.partial(anc.train, steps=1),
        {"model": model(), **CLIPS, "validation": None, "checkpoint": None},
    ),
    "score": (anc.score, {"clean": NOISE, "degraded": NOISE, **SCORING}),
    "Scorer": (anc.Scorer, {"clean": NOISE, **SCORING}),
    "Scorer.score": (anc.Scorer(NOISE, RATE, "snr").score, {"degraded": NOISE}),
    "score_batch": (anc.score_batch, {"pairs": [(NOISE, NOISE)], **SCORING}),
    "mix": (anc.mix, {"speech": NOISE, "noise": NOISE, "snr": 0, "level": None}),
    "enhance": (anc.enhance, {"noisy": NOISE, "rate": RATE, "method": None, "reference": None}),
    "Enhancer": (
        anc.Enhancer,
        {"rate": RATE, "method": "iir", "channels": 1, "references": 0, "sos": None, "b": None},
    ),
    "Enhancer.process": (
        anc.Enhancer(RATE, "nlms", 1, 1).process,
        {"noisy": NOISE, "reference": NOISE, "out": None},
    ),
    "Enhancer.reset": (anc.Enhancer(RATE).reset, {"keep_learned": True}),
    "Enhancer, set": (setting(lambda: anc.Enhancer(RATE)), {"reduction": 10}),
    "minimize": (
        functools.partial(anc.minimize, sum),
        {"bounds": BOUNDS, "method": "pso", "evaluations": 2, "seed": 0}
        | dict.fromkeys(["executor", "threads", "start", "integer"]),
    ),
    "Optimizer": (anc.Optimizer, {"bounds": BOUNDS, "method": None, "log": None}),
    "Optimizer.tell": (told, {"points": slice(None), "values": [0, 1]}),
    "Optimizer.run": (
        lambda f: anc.Optimizer(BOUNDS, evaluations=2).run(lambda x: f),
        {"f": 0},
    ),
    "grid_search": (
        functools.partial(anc.grid_search, lambda **settings: 0),
        {"grid": {"social": [1]}, "seeds": 1},
    ),
    "tune": (
        anc.tune,
        {"pairs": [(NOISE, NOISE)], "rate": RATE, "enhancer": "iir", "metrics": "snr", **SEARCH},
    ),
    "tune_controller": (
        anc.tune_controller,
        {"plants": PLANT, "controller": fxlms(), "noise": NOISE, "metrics": None, **SEARCH},
    ),
    "sweep": (
        functools.partial(anc.sweep, dict, executor=ThreadPoolExecutor(1)),
        {"grid": {"a": [1]}, "keep": None},
    ),
    "resample": (anc.resample, {**AUDIO, "new_rate": 8000}),
    "noise": (anc.noise, {"kind": "pink", "seconds": 0.1, "level": None}),
    "write": (anc.write, {"path": "a.wav", **AUDIO, "encoding": None}),
    "read": (lambda **given: reader() and anc.read(**given), {"path": "in.wav", "rate": None}),
    "Reader": (lambda **given: reader() and anc.Reader(**given), {"path": "in.wav", "mono": None}),
    "Reader.read": (on_new(reader, "read"), {"frames": 1}),
    "Reader.blocks": (lambda frames: list(reader().blocks(frames)), {"frames": 100}),
    "Writer": (anc.Writer, {"path": "a.wav", "rate": RATE, "channels": 1}),
    "Writer.write": (on_new(lambda: anc.Writer("a.wav", RATE), "write"), {"samples": NOISE}),
    "load": (lambda to, of: (PLANT.save(to), anc.load(of)), {"to": "p", "of": "p"}),
    "export": (anc.export, {"path": "a.h", "filters": PLANT.secondary, "rate": RATE}),
    "read_plant": (
        read_plant,
        {"source": "paths.npz", "rate": RATE}
        | dict.fromkeys(["secondary", "mics", "order", "taps", "decimal"]),
    ),
    "describe": (anc.describe, {"group": "metric", "name": "nmse"}),
    "names": (anc.names, {"group": "metric"}),
}
# These take no argument, draw with Matplotlib, or are only ever given out.
NO_CALLS = "Algorithm Error Status build_info plot save close copy"


def test_no_public_call_is_left_out():
    public = {name: getattr(anc, name) for name in anc.__all__}
    for name, thing in list(public.items()):
        public |= {f"{name}.{key}": f for key, f in inspect.getmembers(thing, inspect.isfunction)}
    left_out = [
        name
        for name, thing in public.items()
        if name not in CALLS
        and not any(part.startswith(("_", *NO_CALLS.split())) for part in name.split("."))
        and not hasattr(thing, "__dataclass_fields__")
        and set(inspect.signature(thing).parameters) - {"self"}
    ]
    assert left_out == []


@pytest.mark.filterwarnings("error", "ignore:.* its Writer was never closed")
@pytest.mark.parametrize("name", CALLS)
def test_any_value_for_any_argument_works_or_is_an_anc_error(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    call, good = CALLS[name]
    call(**good)
    escaped = []
    for argument in good:
        for value in ODD_VALUES:
            try:
                with contextlib.suppress(anc.Error):
                    call(**{**good, argument: value})
            except Exception as problem:
                escaped.append(f"{argument}={value!r:.40}: {problem!r:.150}")
    assert not escaped, "\n".join(escaped)
