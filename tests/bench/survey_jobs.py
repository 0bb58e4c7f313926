"""The survey's jobs. Each takes a size, makes its input, and gives the call to be timed."""

import pickle
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import setups

import libanc as anc

JOBS = {}
FOLDER = tempfile.TemporaryDirectory()
ADAPTIVE = ("auto", "fxlms", "modified_fxlms", "pml_fxlms", "thf_fxlms", "frequency_fxlms")
CANCELLERS = ("weighted_rls", "lms", "nlms", "rls")
RATE, CENTRE = setups.RATE, setups.MICS[0]


def job(name, tiny, usual, each=(None,)):
    """Lists a job, or one for each of several names, which it then takes first."""

    def add(make):
        for kind in each:
            JOBS[name.format(kind)] = (tiny, usual), partial(make, kind) if kind else make
        return make

    return add


def white(frames, channels=1):
    return np.random.default_rng(0).normal(0, 0.05, (round(frames), channels)).astype(np.float32)


def room(rate=RATE):
    return anc.Room(setups.SIZE, t60=setups.T60, rate=rate)


def array(speakers, mics, taps=509, rate=RATE, **options):
    points = anc.sphere(setups.SPEAKERS[0], 0.2, speakers), anc.sphere(CENTRE, 0.2, mics)
    return room(rate).plant(setups.SOURCE, *points, taps=taps, **options)


def path(name):
    return Path(FOLDER.name, name)


def closed_loop(plant, name, noise, **options):
    return lambda: anc.simulate(plant, anc.Controller(name, plant, **options), noise, threads=1)


@job("`rir`, by microphones", 1, 31)
def _(count):
    return partial(room().rir, setups.SOURCE, anc.sphere(CENTRE, 0.2, count), 2001, threads=1)


@job("`rir` at 44.1 kHz, by taps (its work is their cube)", 400, 2001)
def _(taps):
    return partial(room(44100).rir, setups.SOURCE, CENTRE, taps, threads=1)


@job("A plant's stream, 1×2×3, by seconds", 0.01, 3)
def _(seconds):
    plant, noise, output = array(2, 3), white(seconds * RATE), white(seconds * RATE, 2)
    return lambda: plant.stream().process(noise, output)


@job("`{}`, 1×2×3, by seconds", 0.02, 1.3, ADAPTIVE)
def _(name, seconds):
    return closed_loop(array(2, 3), name, setups.noise(seconds))


@job("`{}` at 48 kHz, by taps", 17, 1001, ADAPTIVE)
def _(name, taps):
    return closed_loop(array(1, 1, 1531, 48000), name, white(48000), taps=taps)


@job("`{}`, by microphones", 1, 7, ADAPTIVE)
def _(name, mics):
    return closed_loop(array(2, mics), name, setups.noise(0.5), taps=500)


@job("`{}`, by loudspeakers", 1, 3, ("auto", "fxlms", "frequency_fxlms"))
def _(name, speakers):
    return closed_loop(array(speakers, 3), name, setups.noise(0.5), taps=500)


@job("`tonal`, 1×2×3, by seconds", 0.02, 1.3)
def _(seconds):
    return closed_loop(array(2, 3), "tonal", setups.noise(seconds), frequency=50)


@job("`auto` with `{}`, by seconds", 0.02, 1.3, ("modelling", "internal_model", "playback"))
def _(option, seconds):
    plant = array(1, 1, feedback=True, delay=16)
    return closed_loop(plant, "auto", setups.noise(seconds), **{option: True})


@job("`design`, 1×2×3, by seconds", 0.1, 13)
def _(seconds):
    return partial(anc.design, array(2, 3), setups.noise(seconds), threads=1)


@job("`design` at 48 kHz, by taps", 17, 3001)
def _(taps):
    return partial(anc.design, array(2, 3, 1531, 48000), white(200000), taps, threads=1)


@job("`design`, by microphones", 1, 31)
def _(mics):
    return partial(anc.design, array(2, mics), setups.noise(3), threads=1)


@job("`design`, by loudspeakers (its work is their square)", 1, 3)
def _(speakers):
    return partial(anc.design, array(speakers, 7), setups.noise(3), 500, threads=1)


@job("A quiet zone's score, by points", 1, 31)
def _(count):
    zone = anc.QuietZone(room(), setups.SOURCE, setups.SPEAKERS[:2], CENTRE, count=9, taps=509)
    noise = setups.noise(3)
    points = anc.sphere(CENTRE, 0.1, count)
    return partial(zone.nmse_at, points, zone.design(noise), noise, threads=1)


def identification(seconds, mics=3, taps=600):
    played = anc.excitation(2, seconds)
    recorded = array(2, mics).stream().process(None, played)
    return partial(anc.identify, played, recorded, RATE, taps)


JOBS["`identify`, 2×3, by seconds"] = (0.7, 4), identification
JOBS["`identify`, by microphones"] = (1, 7), partial(identification, 4)
JOBS["`identify`, by taps"] = (300, 601), partial(identification, 8, 3)


@job("`report`, by seconds", 0.3, 4)
def _(seconds):
    return partial(anc.report, array(2, 3), setups.noise(seconds), threads=1)


@job("`{}`, run, by seconds", 0.02, 1.3, anc.names("model"))
def _(name, seconds):
    return partial(anc.Model(name).run, white(seconds * RATE))


@job("`{}`, width 4, one step of training, by clips", 1, 4, anc.names("model"))
def _(name, batch):
    given = array(1, 1, saturation=0.1), setups.noise(3)
    options = {"steps": 1, "batch": batch, "clip_seconds": 0.7, "threads": 1}
    return lambda: anc.train(anc.Model(name, width=4), *given, **options)


@job("`{}` at 22.05 kHz, by seconds", 0.02, 1.3, anc.names("enhancer"))
def _(name, seconds):
    noisy = setups.noisy_speech(seconds, 22050)[1]
    reference = white(len(noisy)) if name in CANCELLERS else None
    return partial(anc.enhance, noisy, 22050, name, reference)


@job("`enhance` at 48 kHz, by channels", 1, 3)
def _(channels):
    return partial(anc.enhance, white(48000, channels), 48000)


@job("`{}` at 44.1 kHz, by seconds", 1.2, 3.7, anc.names("metric"))
def _(name, seconds):
    return partial(anc.score, *setups.noisy_speech(seconds, 44100), 44100, name)


@job("`{}`, by channels", 1, 31, ("nmse", "band_reduction"))
def _(name, channels):
    return partial(anc.score, white(48000, channels), white(48000, channels) / 3, RATE, name)


@job("`{}`, 2,000 evaluations, by variables", 1, 7, anc.names("optimizer"))
def _(name, variables):
    bowl, bounds = (lambda x: np.einsum("ij,ij->i", x, x)), [(-3, 5)] * variables
    return partial(anc.minimize, bowl, bounds, name, 2000, vectorized=True)


@job("`tune`, by pairs", 1, 2)
def _(count):
    pairs = [setups.noisy_speech(2, 8000, seed) for seed in range(count)]
    return partial(anc.tune, pairs, 8000, evaluations=10, threads=1)


@job("`tune_controller`, by seconds", 0.1, 1.3)
def _(seconds):
    given = array(1, 1), "fxlms", setups.noise(seconds)
    return partial(anc.tune_controller, *given, evaluations=10, threads=1)


@job("`noise`, {}, by seconds", 0.01, 13, ("white", "pink", "machine"))
def _(kind, seconds):
    return partial(anc.noise, kind, seconds)


@job("`excitation`, by seconds", 0.1, 4)
def _(seconds):
    return partial(anc.excitation, 2, seconds)


@job("`mix`, by seconds", 1.2, 13)
def _(seconds):
    return partial(anc.mix, setups.noisy_speech(seconds, RATE)[0], setups.noise(3), 5)


@job("`resample`, 44.1 to 16 kHz, by seconds", 0.01, 13)
def _(seconds):
    return partial(anc.resample, white(seconds * 44100, 2), 44100, RATE)


@job("`write`, {}, by seconds", 0.01, 13, ("wav", "flac", "ogg"))
def _(kind, seconds):
    return partial(anc.write, path(f"a.{kind}"), white(seconds * RATE, 2), RATE)


@job("`read`, {}, by seconds", 0.01, 13, ("wav", "flac", "ogg"))
def _(kind, seconds):
    anc.write(path(f"a.{kind}"), white(seconds * RATE, 2), RATE)
    return partial(anc.read, path(f"a.{kind}"))


@job("Saving and loading a plant, by microphones", 1, 101)
def _(mics):
    plant = array(2, mics, 2001)
    return lambda: plant.save(path("plant")) or anc.load(path("plant"))


@job("Pickling `auto`, by taps", 17, 2001)
def _(taps):
    controller = anc.Controller("auto", array(2, 3), taps=taps)
    return lambda: pickle.loads(pickle.dumps(controller))


@job("`read_plant`, CSV, by taps", 17, 5001)
def _(taps):
    np.savetxt(path("paths.csv"), white(taps, 2), delimiter=",", header="P,S", comments="")
    return partial(anc.read_plant, path("paths.csv"), RATE)


@job("`export`, a header, by taps", 17, 5001)
def _(taps):
    return partial(anc.export, path("filter.h"), white(4 * taps).reshape(2, 2, -1), RATE)
