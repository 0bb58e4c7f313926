"""Least-squares design against a dense Cholesky solve of the same equations."""

import functools

import numpy as np
import setups
from scipy import fft, linalg
from timing import Case

import libanc as anc

EFFORT, FLOOR = 1e-4, 1e-3


def normal_equations(plant, noise, taps):
    """Gives the correlations (J, J, lag) and the right-hand side (J, taps)."""
    reach = taps + plant.secondary.shape[-1]
    size, whole = (fft.next_fast_len(n + reach, real=True) for n in (reach, len(noise)))
    lags = fft.irfft(np.abs(fft.rfft(noise, whole)) ** 2, whole)[:reach].astype(float)
    spectrum = 2 * fft.rfft(lags, size).real - (1 - FLOOR) * lags[0]
    primary = fft.rfft(plant.primary[0].astype(float), size)
    secondary = fft.rfft(plant.secondary.astype(float), size)
    gram = np.einsum("jkf,lkf->jlf", secondary.conj(), secondary)
    gram += EFFORT * np.einsum("jjf->jf", gram).real.mean() * np.eye(len(gram))[..., None]
    cross = np.einsum("jkf,kf->jf", secondary.conj(), primary)
    return fft.irfft(gram * spectrum, size)[..., :taps], -fft.irfft(cross * spectrum, size)[
        :, :taps
    ]


def dense(plant, noise, taps):
    lags, target = normal_equations(plant, noise, taps)
    order = range(len(lags))
    matrix = np.block([[linalg.toeplitz(lags[a, b], lags[b, a]) for b in order] for a in order])
    factor = linalg.cho_factor(matrix.T, overwrite_a=True, check_finite=False)
    return linalg.cho_solve(factor, target.ravel(), check_finite=False).reshape(1, -1, taps)


def levinson(plant, noise, taps):
    lags, target = normal_equations(plant, noise, taps)
    return linalg.solve_toeplitz(lags[0, 0], target[0], check_finite=False).reshape(1, 1, taps)


def ours(plant, noise, taps):
    return anc.design(plant, noise, taps=taps, effort=EFFORT, threads=1).coefficients


def nmse_apart(plant, unseen, *filters):
    controllers = (anc.Controller("fixed", plant, coefficients=each) for each in filters)
    own, theirs = (anc.simulate(plant, each, unseen).nmse for each in controllers)
    return np.abs(own - theirs).max()


def cases(native):
    noise, unseen = np.split(setups.noise(20), 2)
    for speakers, mics, taps, peer in (
        (1, 1, 2048, levinson),
        (2, 2, 256, dense),
        (2, 2, 2048, dense),
        (2, 1, 2048, dense),
        (4, 4, 1500, dense),
    ):
        plant = setups.plant(speakers, mics)
        yield Case(
            f"`design`, 1×{speakers}×{mics}, {taps} taps, 10 s",
            "SciPy, Cholesky" if peer is dense else "SciPy, Levinson",
            functools.partial(ours, plant, noise, taps),
            functools.partial(peer, plant, noise, taps),
            most=0.3,
            difference=functools.partial(nmse_apart, plant, unseen),
        )
