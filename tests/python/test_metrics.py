"""Scores, against SciPy and closed forms."""

import numpy as np
import pytest
from scipy import integrate, signal
from support import RATE, coloured, nmse, white

import libanc as anc


def band_powers(samples, rate, centres):
    frequencies, density = signal.welch(
        samples.astype(float), rate, nperseg=rate // 2, nfft=8 * rate
    )
    below = integrate.cumulative_trapezoid(density, frequencies, initial=0)
    low, high = (np.interp(centres * 10**side, frequencies, below) for side in (-0.05, 0.05))
    return high - low


def test_nmse_and_snr_of_a_scaled_signal():
    scores = anc.score(white(1000), 0.1 * white(1000), RATE, ["nmse", "snr"])
    assert scores == pytest.approx({"nmse": -20, "snr": -20 * np.log10(0.9)}, abs=1e-4)
    assert all(type(value) is float for value in scores.values())


def test_each_channel_has_its_own_score():
    clean, degraded = white(3000, 3), coloured(3000, 3, seed=1) * [1, 0.1, 5]
    scores = anc.score(clean, degraded, RATE, "nmse, snr")
    np.testing.assert_allclose(scores["nmse"], nmse(degraded, clean), atol=1e-4)
    np.testing.assert_allclose(scores["snr"], -nmse(degraded - clean, clean), atol=1e-4)


def test_nmse_over_time_follows_a_changing_gain():
    gains = np.array([1, 0.5, 0.1, 2])
    degraded = white(RATE) * np.repeat(gains, RATE // 4)
    scores = anc.score(white(RATE), degraded, RATE, "nmse_over_time", window=0.25)
    np.testing.assert_allclose(scores["times"], [0.125, 0.375, 0.625, 0.875])
    np.testing.assert_allclose(scores["nmse_over_time"], 20 * np.log10(gains), atol=1e-4)


@pytest.mark.parametrize("rate", [8000, 16000, 44100])
def test_band_reduction_matches_scipys_welch_estimate(rate):
    disturbance = coloured(10 * rate)
    error = signal.lfilter([1.5, -1.4], [1, -0.5], disturbance)
    scores = anc.score(disturbance, error, rate, "band_reduction worst_amplification")
    before, after = (band_powers(each, rate, scores["bands"]) for each in (disturbance, error))
    expected = 10 * np.log10(before / after)
    np.testing.assert_allclose(scores["band_reduction"], expected, atol=0.1)
    assert scores["worst_amplification"] == pytest.approx(-expected.min(), abs=0.1)


def test_bands_are_the_base_ten_third_octaves_below_nyquist():
    bands = anc.score(white(RATE), white(RATE), RATE, "band_reduction")["bands"]
    np.testing.assert_allclose(bands, 10 ** (np.arange(13, 39) / 10))


def test_worst_amplification_is_zero_when_every_band_is_quieter():
    scores = anc.score(white(RATE), white(RATE) / 2, RATE, "worst_amplification")
    assert scores == {"worst_amplification": 0}


def test_a_scorer_keeps_its_own_copy_and_can_be_used_again():
    clean = white(1000)
    scorer = anc.Scorer(clean, RATE, "nmse")
    clean[:] = 0
    for gain in (10, 0.01):
        assert scorer.score(gain * white(1000))["nmse"] == pytest.approx(20 * np.log10(gain), 1e-5)


@pytest.mark.parametrize("hertz", [5, 7600])
def test_a_howl_beyond_the_bands_counts_as_amplification(hertz):
    disturbance = anc.noise("white", 2)
    error = disturbance + np.sin(2 * np.pi * hertz * np.arange(len(disturbance)) / RATE)
    assert anc.score(disturbance, error, RATE, "worst_amplification")["worst_amplification"] > 20


def test_a_burst_counts_the_same_wherever_it_is():
    disturbance = anc.noise("white", 1, level=0.001)
    burst = np.hanning(200) * np.sin(2 * np.pi * 1000 * np.arange(200) / RATE)
    worst = []
    for start in (0, 7000, RATE - 200):
        error = disturbance.copy()
        error[start : start + 200] += burst
        worst.append(anc.score(disturbance, error, RATE, "worst_amplification").popitem()[1])
    assert min(worst) > 40
    assert np.ptp(worst) < 0.1
