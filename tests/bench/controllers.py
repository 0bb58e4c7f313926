"""The adaptive controllers side by side: what they reach, how soon, and at what cost."""

import functools
import time

import attenuation
import numpy as np
import setups
from scipy import fft, linalg, signal
from setups import RATE
from timing import Case

import libanc as anc

BROADBAND = ["auto", "frequency_fxlms", "modified_fxlms", "fxlms", "pml_fxlms", "thf_fxlms"]
NOISES = ["babble", "engine", "factory1", "factory2", "pink"]
BLOCK = 64
DEEPEST = -40  # in dB; past it, a gap only shows how the two are regularised


def level(run, start, end):
    part = slice(round(start * run.rate), round(end * run.rate))
    energies = [np.sum(each[part] ** 2, dtype=float) for each in (run.error, run.disturbance)]
    return 10 * np.log10(energies[0] / energies[1])


def cases(native):
    sources = [np.add(setups.SOURCE, (0, 0.4 * n, 0.1 * n)) for n in range(4)]
    room = anc.Room(setups.SIZE, t60=setups.T60)
    plant = room.plant(sources, setups.SPEAKERS, setups.MICS, taps=512)
    noise = np.stack([setups.noise(6, seed) for seed in range(4)], 1)
    runs, streams = {}, {}
    for name in ("frequency_fxlms", "fxlms"):
        runs[name] = anc.simulate(plant, anc.Controller(name, plant, taps=2048), noise)
        fresh = anc.Controller(name, plant, taps=2048)
        streams[name] = native.in_blocks(fresh, noise, runs[name].error, BLOCK)
    yield Case(
        "`frequency_fxlms`, 4×4×4, 2048 taps, in blocks of 64",
        "libanc's `fxlms`",
        *streams.values(),
        most=0,
        difference=lambda *_: np.subtract(*(level(run, 3, 6) for run in runs.values())),
        per=len(noise),
    )
    yield lower_rate(native, "auto")
    yield lower_rate(native, "fxlms")
    yield identification()


def lower_rate(native, name):
    plant = anc.Room((3, 4, 2), rate=48000).plant(
        (1.5, 1, 1), (1.5, 2.5, 1), (1.5, 3, 1), taps=1536
    )
    white = anc.noise("white", 6, rate=48000)
    noise = signal.sosfilt(signal.butter(8, 1000, fs=48000, output="sos"), white).astype(np.float32)
    makers = [functools.partial(anc.Controller, name, plant, decimation=n) for n in (3, 1)]
    runs = [anc.simulate(plant, make(), noise) for make in makers]
    streams = [
        native.in_blocks(m(), noise, r.error, 192) for m, r in zip(makers, runs, strict=True)
    ]
    return Case(
        f"`{name}` at a third of 48 kHz, in blocks of 192",
        "libanc at 48 kHz",
        *streams,
        most=2,
        difference=lambda *_: np.subtract(*(level(run, 3, 6) for run in runs)),
        per=len(noise),
    )


def identification():
    """The peer solves the same normal equations once, with no check of its fit."""
    plant, played, taps = setups.plant(2, 2), anc.excitation(2, 4), 512
    recorded = plant.stream().process(None, played)
    recorded += recorded.std() * anc.excitation(2, 4, level=10**-1.5, seed=1)

    def dense():
        x, y = (fft.rfft(each, len(played) + taps, axis=0) for each in (played, recorded))
        own, cross = (fft.irfft(x.conj()[:, :, None] * z[:, None], axis=0) for z in (x, y))
        lags = np.subtract.outer(np.arange(taps), np.arange(taps))
        matrix = own[lags].transpose(2, 0, 3, 1).reshape(2 * taps, -1)
        found = linalg.solve(matrix, np.vstack(cross[:taps].transpose(1, 0, 2)), assume_a="pos")
        return found.reshape(2, taps, 2).transpose(0, 2, 1)

    def ours():
        return anc.identify(played, recorded, RATE, taps).paths

    return Case("`identify`, 2×2, 512 taps, 4 s", "SciPy, Cholesky", ours, dense, -35)


def call_shares(controller, reference, error):
    """Each call's time, as a percentage of its block's."""
    times = []
    for at in range(0, len(reference), BLOCK):
        block = reference[at : at + BLOCK], error[at : at + BLOCK]
        start = time.perf_counter()
        controller.process(*block)
        times.append(time.perf_counter() - start)
    return 100 * np.array(times) * RATE / BLOCK


def seconds_to(run, goal):
    """The end of the first quarter of a second that reaches the goal."""
    ends = np.arange(0.25, len(run.error) / RATE, 0.05)
    return next((end for end in ends if level(run, end - 0.25, end) < goal), np.inf)


def recordings(corpus, names):
    return [anc.read(corpus / "noise" / f"{name}.flac")[0][: 19 * RATE] for name in names]


def choice(corpus):
    noises = recordings(corpus, NOISES)
    yield (
        "| Controller | Set-up | Seconds 3 to 6 | 16 to 19 | To -6 dB "
        "| Mean cost | 99.9 % of calls |"
    )
    yield "| --- | --- |" + " ---: |" * 5
    for size in (1, 2):
        plant = attenuation.plant(size, size)
        for name in [*BROADBAND, "design"]:
            make = functools.partial(anc.Controller, name, plant, taps=2048)
            controllers = [anc.design(plant, x) if name == "design" else make() for x in noises]
            pairs = list(zip(controllers, noises, strict=True))
            runs = [anc.simulate(plant, each.copy(), noise) for each, noise in pairs]
            shares = np.concatenate(
                [call_shares(*pair, run.error) for pair, run in zip(pairs, runs, strict=True)]
            )
            cells = [
                f"`{name}`",
                f"1×{size}×{size}",
                *(f"{np.mean([level(r, t, t + 3) for r in runs]):.1f} dB" for t in (3, 16)),
                f"{np.median([seconds_to(run, -6) for run in runs]):.2g} s".replace("inf", "> 19"),
                f"{shares.mean():.2f} %",
                f"{np.quantile(shares, 0.999):.1f} %",
            ]
            yield f"| {' | '.join(cells)} |"


def random_scene(generator, size):
    """A plant, and the same with its source half a metre away."""
    sides = generator.uniform((3.5, 4, 2.3), (5, 6, 3))
    room = anc.Room(sides, t60=generator.uniform(0.18, 0.35))
    source = sides * generator.uniform((0.25, 0.15, 0.3), (0.75, 0.25, 0.6))
    mic = sides * generator.uniform((0.3, 0.7, 0.4), (0.7, 0.85, 0.6))
    mics = [mic + generator.uniform(-0.1, 0.1, 3) for _ in range(size)]
    speakers = [mic - (0, 0.5, 0) + generator.uniform(-0.25, 0.25, 3) for _ in range(size)]
    return [room.plant(np.add(source, (move, 0, 0)), speakers, mics, taps=512) for move in (0, 0.5)]


def trial(generator, size, noise):
    plant, moved = random_scene(generator, size)
    paths, times = plant.secondary, np.arange(len(noise)) / RATE
    wrong = generator.standard_normal(paths.shape) * paths.std(2, keepdims=True) / 10

    def gap(run, real, start, end):
        best = anc.simulate(real, anc.design(real, noise[: end * RATE]), noise)
        return max(level(run, start, end), DEEPEST) - max(level(best, start, end), DEEPEST)

    def auto(real=plant, estimate=plant, sound=noise, **options):
        return anc.simulate(real, anc.Controller("auto", estimate), sound, **options)

    returning = noise * np.select([times < 3, times < 4], [10**-1.5, 0], 1)
    return {
        "From cold, seconds 3 to 6, over the best filter": gap(auto(), plant, 3, 6),
        "The same, with 10 % of error in its paths": (
            gap(auto(estimate=anc.Plant(None, paths + wrong, RATE)), plant, 3, 6)
        ),
        "The fourth second after the source moves 0.5 m, over the new best": (
            gap(auto(changes=[(4, moved)]), moved, 7, 8)
        ),
        "The first second of noise that returns 30 dB louder, over no control": (
            level(auto(sound=returning), 4, 5)
        ),
        "A reversed loudspeaker, seconds 3 to 6, over no control": (
            level(auto(real=anc.Plant(plant.primary, -paths, RATE)), 3, 6)
        ),
    }


def robustness(corpus):
    generator, noises = np.random.default_rng(0), recordings(corpus, NOISES) * 4
    sizes = [[trial(generator, size, noise[: 8 * RATE]) for noise in noises] for size in (1, 2)]
    yield "| `auto`, in dB: the median and the worst of 20 rooms | 1×1×1 | 1×2×2 |"
    yield "| --- | ---: | ---: |"
    for name in sizes[0][0]:
        columns = ([each[name] for each in trials] for trials in sizes)
        yield f"| {name} | {' | '.join(f'{np.median(c):.1f}, {max(c):.1f}' for c in columns)} |"


def tables(corpus, _):
    return [*choice(corpus), "", *robustness(corpus)]
