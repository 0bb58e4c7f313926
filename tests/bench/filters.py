"""Fixed filters against SciPy, which takes the whole signal at once. Times are per frame."""

import functools

import numpy as np
import setups
from scipy import signal
from timing import Case

import libanc as anc


def stream(controller, noise):
    controller.reset()
    return controller.process(noise)


def convolved(signals, paths):
    """From (frames, inputs) through (inputs, outputs, taps) to (frames, outputs)."""
    return signal.oaconvolve(signals.T[:, None], paths, axes=2).sum(0)[:, : len(signals)].T


def scipy_simulation(paths, noise):
    primary, secondary, coefficients = paths
    disturbance = convolved(noise[:, None], primary)
    error = disturbance + convolved(convolved(noise[:, None], coefficients), secondary)
    return error, 10 * np.log10(np.sum(error**2, 0) / np.sum(disturbance**2, 0))


def cases(native):
    noise = setups.noise(10)
    for taps in (512, 48000):
        response = anc.noise("white", taps / setups.RATE)[None, None]
        controller = anc.Controller("fixed", setups.plant(1, 1), coefficients=response, guard=False)
        yield Case(
            f"Fixed filter, {taps} taps, streamed",
            "SciPy `oaconvolve`",
            functools.partial(stream, controller, noise),
            functools.partial(convolved, noise[:, None], response),
            per=len(noise),
        )
    for channels in (1, 4):
        plant = setups.plant(channels, channels)
        controller = anc.design(plant, noise, taps=2048)
        paths = plant.primary, plant.secondary, controller.coefficients
        yield Case(
            f"`simulate`, fixed, 1×{channels}×{channels}, 2048 taps",
            "SciPy `oaconvolve`",
            lambda plant=plant, own=controller: anc.simulate(plant, own, noise, threads=1).error,
            lambda paths=paths: scipy_simulation(paths, noise)[0],
            per=len(noise),
        )
