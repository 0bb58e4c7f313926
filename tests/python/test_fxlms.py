"""FxLMS, against the textbook loop."""

import numpy as np
import pytest
from support import (
    RATE,
    coloured,
    columns,
    difference_db,
    nmse,
    paper_plant,
    refused,
    small_plant,
    through,
    white,
)

import libanc as anc


def textbook(plant, noise, taps, step, leak):
    """Normalised FxLMS in float64, one frame at a time. Gives the output and the last filter."""
    secondary = np.pad(plant.secondary.astype(float), ((0, 0), (0, 0), (plant.delay, 0)))
    speakers, _, reach = secondary.shape
    disturbance = through(plant.primary, noise)
    reference = np.pad(columns(noise).T, ((0, 0), (taps - 1, 0)))
    filtered = np.array(
        [[[np.convolve(x, s) for s in row] for row in secondary] for x in reference]
    )
    weights = np.zeros((len(reference), speakers, taps))  # oldest sample first
    output = np.zeros((speakers, reach - 1 + len(noise)))
    for n in range(len(noise)):
        output[:, n + reach - 1] = np.einsum("ijt,it->j", weights, reference[:, n : n + taps])
        heard = np.einsum("jkt,jt->k", secondary[..., ::-1], output[:, n : n + reach])
        window = filtered[..., n : n + taps]
        gradient = np.einsum("k,ijkt->ijt", disturbance[n] + heard, window)
        weights = (1 - leak) * weights - step / (np.sum(window**2) + 1e-300) * gradient
    return output[:, reach - 1 :].T, weights[..., ::-1]


@pytest.mark.parametrize(
    ("make", "taps", "leak"),
    [
        pytest.param(paper_plant, 512, 0, id="1x1x1"),
        pytest.param(lambda: paper_plant(4, 4), 512, 0, id="1x4x4"),
        pytest.param(lambda: paper_plant(2, 3), 100, 1e-3, id="1x2x3-leaky"),
        pytest.param(lambda: small_plant(3, 2, 2, delay=11), 37, 1e-4, id="3x2x2-delayed"),
    ],
)
def test_unguarded_fxlms_equals_a_float64_loop(make, taps, leak):
    plant = make()
    noise = coloured(4000, plant.references)
    controller = anc.Controller("fxlms", plant, taps=taps, step=0.02, leak=leak, guard=False)
    run = anc.simulate(plant, controller, noise)
    output, weights = textbook(plant, noise, taps, 0.02, leak)
    assert difference_db(run.output, output) < -80
    assert difference_db(controller.coefficients, weights) < -80


@pytest.mark.parametrize("level", [1e-8, 1e-3, 1e6])
def test_default_fxlms_does_the_same_at_any_level(level):
    plant, noise = paper_plant(), coloured(16000)
    usual, scaled = (
        anc.simulate(plant, anc.Controller("fxlms", plant), gain * noise) for gain in (1, level)
    )
    assert usual.nmse[0] < -1
    assert difference_db(scaled.error / level, usual.error) < -60


@pytest.mark.parametrize("frequency", [31, 60, 100, 250, 440, 637, 1000, 3100, 7900])
@pytest.mark.parametrize(("size", "delay"), [(1, 0), (2, 0), (1, 300)])
@pytest.mark.parametrize("level", [1e-6, 1e4])
def test_default_fxlms_reduces_a_pure_tone(frequency, size, delay, level):
    plant = paper_plant(size, size, delay=delay)
    tone = level * np.sin(2 * np.pi * frequency / RATE * np.arange(4 * RATE))
    run = anc.simulate(plant, anc.Controller("fxlms", plant), tone)
    assert nmse(run.error[-RATE:].ravel(), run.disturbance[-RATE:].ravel()) < 0
    assert np.abs(run.error).max() < 4 * np.abs(run.disturbance).max()


def test_a_pause_in_the_noise_does_not_undo_what_was_learned():
    plant, noise = paper_plant(), coloured(5 * RATE)
    noise[3 * RATE : 4 * RATE] *= 1e-5
    run = anc.simulate(plant, anc.Controller("fxlms", plant), noise, sensor_noise=1e-5)
    before, after = slice(int(2.5 * RATE), 3 * RATE), slice(4 * RATE, int(4.5 * RATE))
    learned, kept = (nmse(run.error[part], run.disturbance[part]) for part in (before, after))
    assert learned < -3
    assert kept < learned + 1


def test_a_step_set_to_zero_holds_the_filter(plant):
    controller = anc.Controller("fxlms", plant)
    anc.simulate(plant, controller, white(2000))
    learned = controller.coefficients
    assert learned.any()
    controller.step = 0
    anc.simulate(plant, controller, white(2000, seed=1))
    assert controller.step == controller.options["step"] == 0
    np.testing.assert_array_equal(controller.coefficients, learned)


def test_the_default_step_shrinks_with_the_delay():
    steps = [anc.Controller("fxlms", paper_plant(delay=delay)).step for delay in (0, 100, 1000)]
    assert steps[0] > steps[1] > steps[2] > 0


def test_reset_forgets_unless_told_to_keep(plant):
    controller = anc.Controller("fxlms", plant)
    anc.simulate(plant, controller, white(2000))
    learned = controller.coefficients
    controller.reset(keep_learned=True)
    np.testing.assert_array_equal(controller.coefficients, learned)
    controller.reset()
    assert not controller.coefficients.any()


def test_divergence_is_an_error_that_leaves_the_controller_as_it_was():
    plant = paper_plant()
    controller = anc.Controller("fxlms", plant, step=2, guard=False)
    with refused(r"diverged at [\d.]+ s.*step"):
        anc.simulate(plant, controller, coloured(10 * RATE))
    assert not controller.coefficients.any()


@pytest.mark.parametrize("delay", [0, 200])
@pytest.mark.parametrize(
    ("hertz", "swing", "pace"), [(700, 400, 2), (1100, 400, 3), (1600, 900, 0.7)]
)
def test_default_fxlms_reduces_a_siren(hertz, swing, pace, delay):
    plant = paper_plant(delay=delay)
    frequency = hertz + swing * np.sin(2 * np.pi * pace * np.arange(15 * RATE) / RATE)
    siren = 0.1 * np.sin(2 * np.pi * np.cumsum(frequency) / RATE)
    assert anc.simulate(plant, anc.Controller("fxlms", plant), siren).nmse[0] < 0


@pytest.mark.parametrize(("distance", "lookahead"), [(1500, 0), (40, 640)])
def test_the_default_filter_is_long_enough_to_wait_for_the_noise(distance, lookahead):
    plant = anc.Plant(np.r_[np.zeros(distance), 0.5], [0, 0, 1], RATE)
    noise = anc.noise("white", 10)
    for controller in (
        anc.Controller("fxlms", plant, lookahead=lookahead),
        anc.design(plant, noise, lookahead=lookahead),
    ):
        assert anc.simulate(plant, controller, noise, lookahead).nmse[0] < -8
