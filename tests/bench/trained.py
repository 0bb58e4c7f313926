"""The networks of scripts/train_networks.py, on babble that they have never heard.

ANC_MODELS names that script's folder. Without it, only the bundled model is scored.
"""

import itertools
import os
import time
from pathlib import Path

import numpy as np
from attenuation import RATE, plant
from scipy import special

import libanc as anc

LEVEL, CENTRE = 0.2, (1.5, 3, 1)
T60S = (0.15, 0.175, 0.2, 0.225, 0.25)
CRNS = {  # what it is, the loudspeakers and microphones, eta squared, and the paper's NMSE
    "crn": ("1×1×1", 1, 1, np.inf, "-12.1"),
    "crn-causal": ("1×1×1", 1, 1, np.inf, ""),
    "crn-1x2x2": ("1×2×2", 2, 2, np.inf, "-13.1"),
    "crn-zone": ("A zone of 5 cm, loss (4)", 1, 0, np.inf, "-9.5"),
    "crn-mixed": ("1×2×1, mixed η², tested at 0.5", 2, 1, 0.5, "-16.4"),
}


def clips(corpus, name="babble"):
    noise = anc.read(corpus / "noise" / f"{name}.flac")[0]
    cuts = [noise[start * RATE :][: 3 * RATE] for start in (10, 13, 16)]
    return [LEVEL * cut / cut.std() for cut in cuts]


def saturating(room, saturation):
    return anc.Plant(room.primary, room.secondary, RATE, saturation=saturation)


def mean_nmse(room, controller, noises, zone=None):
    runs = [anc.simulate(room, controller.copy(), x, controller.lookahead) for x in noises]
    if zone:
        return np.mean([zone.score(run, x).mean for run, x in zip(runs, noises, strict=True)])
    return np.mean([run.nmse for run in runs])


def crns(folder, noises, training):
    yield "| CRN | Width | Look-ahead | Ours | The paper's | FxLMS | `design` |"
    yield "| --- |" + " ---: |" * 6
    for name, (label, speakers, mics, saturation, paper) in CRNS.items():
        model, zone = anc.load(folder / f"{name}.safetensors"), None
        rooms = [plant(speakers, mics or 1, t60) for t60 in T60S]
        if not mics:
            places = [anc.Room((3, 4, 2), t60=t60) for t60 in (0.2, *T60S)]
            zone = anc.QuietZone(places, (1.5, 1, 1), (1.5, 2.5, 1), CENTRE, taps=512)
            rooms = zone.plants[1:]
        room = saturating(rooms[2], saturation)
        ours, *others = (
            f"{mean_nmse(room, controller, noises, zone):.1f}"
            for controller in (
                anc.Controller("neural", room, model=model),
                anc.Controller("fxlms", room),
                anc.design(rooms, training, lookahead=model.lookahead),
            )
        )
        cells = [label, model.width, model.lookahead, f"**{ours}**", paper, *others]
        yield f"| {' | '.join(map(str, cells))} |"


def best_linear(room, filters, noises, inverts):
    """Over those filters and a range of gains, chosen on the test noise itself."""
    ceiling, best = np.sqrt(0.05 * np.pi), np.inf
    before = [room.stream().process(x, 0 * x).var() for x in noises]
    for controller, gain in itertools.product(filters, np.arange(0.8, 1.61, 0.05)):
        outputs = [gain * controller.copy().process(x) for x in noises]
        if inverts:
            outputs = [
                0.2**0.5 * special.erfinv((y / ceiling).clip(-0.998, 0.998)) for y in outputs
            ]
        after = [room.stream().process(x, y).var() for x, y in zip(noises, outputs, strict=True)]
        best = min(best, np.mean(10 * np.log10(np.divide(after, before))))
    return best


def hybrid(corpus, training):
    names, room = ["babble", "engine", "factory1", "factory2"], saturating(plant(1, 1), 0.1)
    filters = [anc.design(room, training, effort=e) for e in (7e-5, 0.003, 0.01, 0.02, 0.04, 0.08)]
    bundled = anc.Controller("neural", room, model=anc.Model.bundled())
    rows = {
        "`design`": lambda x: mean_nmse(room, filters[0], x),
        "At its best effort and gain": lambda x: best_linear(room, filters, x, False),
        "With the inverse curve too": lambda x: best_linear(room, filters, x, True),
        "The bundled hybrid": lambda x: mean_nmse(room, bundled, x),
        "`design`, on a perfect loudspeaker": lambda x: mean_nmse(plant(1, 1), filters[0], x),
    }
    yield f"| NMSE in dB at η² = 0.1 and RMS 0.2, look-ahead 0 | {' | '.join(names)} |"
    yield "| --- |" + " ---: |" * len(names)
    for label, score in rows.items():
        yield f"| {label} | {' | '.join(f'{score(clips(corpus, n)):.1f}' for n in names)} |"
    start = time.perf_counter()
    for block in clips(corpus)[0].reshape(-1, 64):
        bundled.process(block)
    yield f"\nIn blocks of 64 it takes {(time.perf_counter() - start) / 3:.2%} of one core.\n"


def tables(corpus, _):
    training = [anc.read(path)[0] for path in sorted(corpus.glob("noise-train/*/*.flac"))]
    yield from hybrid(corpus, training)
    if "ANC_MODELS" in os.environ:
        yield from crns(Path(os.environ["ANC_MODELS"]), clips(corpus), training)
