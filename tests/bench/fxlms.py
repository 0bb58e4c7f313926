"""FxLMS against the same loop on OpenBLAS and on adafilt. Times are per frame."""

import functools

import adafilt
import numpy as np
import setups
from scipy import signal
from timing import Case

import libanc as anc

STEP = 0.02


def textbook(plant):
    return anc.Controller("fxlms", plant, taps=plant.secondary.shape[-1], step=STEP, guard=False)


def recording(plant, seconds):
    """A reference, and the error that the closed loop gave for it."""
    reference = setups.noise(seconds)
    return reference, anc.simulate(plant, textbook(plant), reference).error


def simulate(plant, reference):
    return anc.simulate(plant, textbook(plant), reference, threads=1).output


def process(plant, reference, error):
    return textbook(plant).process(reference, error)


def adafilt_single(plant, reference, error):
    path = plant.secondary[0, 0]
    lms = adafilt.LMSFilter(len(path), stepsize=STEP, epsilon_power=1e-30)
    filtered = signal.oaconvolve(reference.astype(float), path.astype(float))
    output = np.empty(len(reference))
    for n, sample in enumerate(reference.tolist()):
        output[n] = lms.filt(sample)
        lms.adapt(filtered[n], -error[n])
    return output


def adafilt_multichannel(plant, reference, error, block=32):
    """Its only multichannel form adapts once a block, which is less work and nearly the same."""
    speakers, mics, taps = plant.secondary.shape
    step = STEP * block / taps  # its gradient is that much larger
    lms = adafilt.MultiChannelBlockLMS(speakers, 1, mics, taps, block, step, normalized=False)
    filtered = signal.oaconvolve(reference[:, None, None], plant.secondary.T.astype(float), axes=0)
    energy = np.convolve(np.sum(filtered**2, axis=(1, 2)), np.ones(taps))[: len(error), None]
    scaled, output = -error / np.maximum(energy, 1e-30), []
    for n in range(0, len(reference), block):
        output.append(lms.filt(reference[n : n + block, None]))
        lms.adapt(filtered[n : n + block, ..., None], scaled[n : n + block])
    return np.concatenate(output)


def cases(native):
    for channels, taps in ((1, 512), (4, 512), (1, 97), (2, 3001)):
        plant = setups.plant(channels, channels, max(taps, 160))
        if taps < 160:
            plant = anc.Plant(plant.primary[..., -taps:], plant.secondary[..., :taps], plant.rate)
        reference, error = recording(plant, 10 if channels == 1 else 2)
        work = f"FxLMS, 1×{channels}×{channels}, {taps} taps"
        case = functools.partial(Case, peer="OpenBLAS loop", most=-60, per=len(reference))

        def blas(heard, plant=plant, reference=reference):
            return [native.blas_fxlms(plant, STEP, reference, heard, way) for way in (0, 1)]

        for block in (64, 1) if taps == 512 else (64,):
            ours = native.in_blocks(textbook(plant), reference, error, block)
            yield case(f"{work}, from C in blocks of {block}", ours=ours, theirs=blas(error))
        ours = functools.partial(simulate, plant, reference)
        yield case(f"{work}, `simulate`", ours=ours, theirs=blas(None))
        if taps != 512:
            continue
        signals = plant, reference[:16000], error[:16000]
        own = Case(
            f"{work}, from Python",
            "adafilt",
            functools.partial(process, *signals),
            [],
            -60,
            per=16000,
        )
        if channels == 1:
            own.theirs = functools.partial(adafilt_single, *signals)
        else:
            own.peer, own.most = "adafilt, block form", -20
            own.theirs = functools.partial(adafilt_multichannel, *signals)
        yield own
