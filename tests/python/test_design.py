"""Least-squares design, against a dense solve of the same cost."""

import sys

import numpy as np
import pytest
from scipy import linalg, signal
from support import (
    RATE,
    coloured,
    columns,
    difference_db,
    nmse,
    paper_plant,
    run_python,
    small_plant,
    through,
    white,
)

import libanc as anc

BINS = 8192


def noise_spectra(recordings, floor):
    """conj(X[i]) X[i'] as (I, I, bin): the mean over the recordings, each at unit power."""
    total = 0
    for recording in recordings:
        samples = columns(recording).T / np.sqrt(np.mean(columns(recording) ** 2))
        welch = {"nperseg": 2048, "nfft": BINS, "detrend": False, "return_onesided": False}
        total = total + signal.csd(samples[:, None], samples[None, :], **welch)[1]
    return total / len(recordings) + floor * np.eye(len(total))[:, :, None]


def dense_design(plants, recordings, taps, lookahead=0, effort=7e-5, noise_floor=1e-3):
    """The filter (I, J, taps) from the normal equations, written out in full."""
    noise = noise_spectra(recordings, noise_floor)
    gram = cross = 0
    for plant in plants:
        primary = np.fft.fft(np.pad(plant.primary, ((0, 0), (0, 0), (lookahead, 0))), BINS)
        secondary = np.fft.fft(np.pad(plant.secondary, ((0, 0), (0, 0), (plant.delay, 0))), BINS)
        gram = gram + np.einsum("jkf,lkf->jlf", secondary.conj(), secondary)
        cross = cross + np.einsum("jkf,ikf->jif", secondary.conj(), primary)
    references, speakers = len(noise), len(gram)
    gram = gram + effort * np.trace(gram).real.mean() / speakers * np.eye(speakers)[:, :, None]
    correlation = np.fft.ifft(np.einsum("imf,jlf->ijmlf", noise, gram)).real
    lags = np.subtract.outer(np.arange(taps), np.arange(taps))
    size = references * speakers * taps
    matrix = correlation[..., lags].transpose(0, 1, 4, 2, 3, 5).reshape(size, size)
    target = np.fft.ifft(np.einsum("imf,jmf->ijf", noise, cross)).real[..., :taps]
    solution = linalg.solve(matrix, -target.ravel(), assume_a="pos")
    return solution.reshape(references, speakers, taps)


def nmse_of(coefficients, plant, noise, lookahead=0):
    output = through(coefficients, noise)[lookahead:]
    disturbance = through(plant.primary, noise)[: len(output)]
    return nmse(disturbance + through(plant.secondary, output, plant.delay), disturbance)


def assert_matches_dense(plants, recordings, unseen, taps, **options):
    designed = anc.design(plants, recordings, taps=taps, **options).coefficients
    dense = dense_design(plants, recordings, taps, **options)
    for plant in plants:
        ours, theirs = (
            nmse_of(each, plant, unseen, options.get("lookahead", 0)) for each in (designed, dense)
        )
        assert theirs.mean() < -1
        np.testing.assert_allclose(ours, theirs, atol=0.3)


@pytest.mark.parametrize(
    ("speakers", "mics", "taps", "drive", "options"),
    [
        (1, 1, 1024, {}, {}),
        (2, 1, 512, {}, {}),
        (2, 2, 600, {}, {}),
        (1, 3, 333, {}, {}),
        (3, 3, 384, {}, {"lookahead": 100}),
        (2, 2, 400, {"delay": 37}, {}),
        (2, 2, 400, {}, {"effort": 0.1, "noise_floor": 0.3}),
    ],
)
def test_design_matches_a_dense_solve(speakers, mics, taps, drive, options):
    plant = paper_plant(speakers, mics, t60=0.27, **drive)
    assert_matches_dense([plant], [coloured(48000)], coloured(16000, seed=1), taps, **options)


def test_design_matches_a_dense_solve_for_two_correlated_references():
    mixing = np.array([[[1, 0, 0], [0, 0.6, 0.3]], [[0, 0, 0], [0.5, 0, 0]]])
    seen, unseen = (through(mixing, coloured(32000, 2, seed)) for seed in (0, 1))
    assert_matches_dense([small_plant(2, 3, 2)], [seen], unseen, 128)


def test_design_matches_a_dense_solve_over_several_plants_and_recordings():
    plants = [paper_plant(2, 2, t60) for t60 in (0.15, 0.2, 0.3)]
    recordings = [100 * coloured(40000), 0.01 * white(12000, seed=2)]
    assert_matches_dense(plants, recordings, coloured(16000, seed=1), 400)


def test_design_inverts_a_pure_delay_and_gain():
    plant = anc.Plant(0.8 * signal.unit_impulse(32, 20), 0.5 * signal.unit_impulse(8, 5), RATE)
    coefficients = anc.design(plant, white(16000), taps=64, effort=0).coefficients
    np.testing.assert_allclose(coefficients[0, 0], -1.6 * signal.unit_impulse(64, 15), atol=2e-3)


def test_design_cannot_cancel_white_noise_that_arrives_first_unless_it_looks_ahead():
    plant = anc.Plant(signal.unit_impulse(8, 2), signal.unit_impulse(32, 30), RATE)
    for lookahead, (low, high) in {0: (-0.1, 0.1), 28: (-np.inf, -40)}.items():
        controller = anc.design(plant, white(64000), taps=64, lookahead=lookahead)
        run = anc.simulate(plant, controller, white(8000, seed=1), lookahead)
        # Nothing that is played reaches the microphone in the first 30 frames.
        assert low < nmse(run.error[30:], run.disturbance[30:]) < high


@pytest.mark.parametrize("level", [1e-9, 1e9])
def test_design_does_not_depend_on_the_level(plant, level):
    usual, scaled = (anc.design(plant, gain * coloured(8000), 64) for gain in (1, level))
    assert difference_db(scaled.coefficients[0].T, usual.coefficients[0].T) < -50


def test_design_does_not_depend_on_the_thread_count():
    plant, noise = paper_plant(2, 2), coloured(400000)
    one, three = (anc.design(plant, noise, 512, threads=n).coefficients for n in (1, 3))
    np.testing.assert_array_equal(one, three)


def peak_growth(taps):
    """Bytes that a 1x2x2 design adds to the peak memory of a new process."""
    script = """
        import re, sys
        import libanc as anc

        def peak():
            with open("/proc/self/status") as status:
                return 1024 * int(re.search(r"VmHWM:\\s*(\\d+)", status.read())[1])

        points = [(1.5, 2.5, 1), (1.6, 2.5, 1)], [(1.5, 3, 1), (1.5, 3, 1.1)]
        plant = anc.Room((3, 4, 2)).plant((1.5, 1, 1), *points, taps=512)
        noise = anc.noise("pink", 1)
        anc.design(plant, noise, taps=64)
        before = peak()
        anc.design(plant, noise, taps=int(sys.argv[1]))
        print(peak() - before)
    """
    return int(run_python(script, taps))


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak memory from /proc")
def test_design_takes_memory_linear_in_taps():
    short, long = peak_growth(16384), peak_growth(65536)
    assert 0 < short < long < 6 * short  # quadratic growth would give 16
    assert long < 2048 * 65536  # the dense matrix takes 1 MiB for each tap


@pytest.mark.parametrize(("taps", "delay"), [(64, 0), (256, 0), (256, 2100)])
def test_design_on_tones_equals_a_regression_on_the_samples(taps, delay):
    """Long paths need the tones' correlation at lags far beyond any segment of a spectrum."""
    room = anc.Room((7, 5, 3), t60=0.5)
    plant = room.plant((1, 1, 1), (4, 3, 1.2), (4.5, 3.2, 1.2), taps=6000, delay=delay)
    time = np.arange(6 * RATE) / RATE
    tones = 0.1 * np.sin(2 * np.pi * 120 * time) + 0.05 * np.sin(2 * np.pi * 247 * time)
    noise = tones + np.random.default_rng(1).normal(0, 0.01, len(time))
    seen, unseen = np.split(noise, 2)
    filtered = signal.fftconvolve(seen, np.r_[np.zeros(delay), plant.secondary[0, 0]])
    matrix = linalg.convolution_matrix(filtered, taps)
    target = np.zeros(len(matrix))
    target[: len(seen) + 5999] = signal.fftconvolve(seen, plant.primary[0, 0].astype(float))
    best = np.linalg.solve(matrix.T @ matrix, -matrix.T @ target)
    expected = anc.simulate(plant, anc.Controller("fixed", plant, coefficients=best), unseen).nmse
    assert expected[0] < -5
    assert anc.simulate(plant, anc.design(plant, seen, taps=taps), unseen).nmse <= expected + 0.3


def test_design_without_regularisation_is_not_lost_in_rounding():
    plant = paper_plant(2, 1)
    seen, unseen = np.split(anc.noise("pink", 8, level=0.01) + 0.1, 2)
    usual, bare = (
        anc.simulate(plant, anc.design(plant, seen, taps=1024, **options), unseen).nmse[0]
        for options in ({}, {"effort": 0, "noise_floor": 0})
    )
    assert bare < usual < -10
