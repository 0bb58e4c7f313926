"""Narrowband control, where no broadband filter could be causal."""

import numpy as np
import pytest
from support import RATE, difference_db, level, paper_plant, refused

import libanc as anc

TIMES = np.arange(4 * RATE) / RATE


def engine(hertz, harmonics=5):
    phase = 2 * np.pi * np.cumsum(hertz + 0 * TIMES) / RATE
    return sum(np.sin(n * phase + n) / n**0.5 for n in range(1, harmonics + 1)) / 20


@pytest.mark.parametrize("size", [(1, 1), (2, 1), (2, 2)])
@pytest.mark.parametrize("start", [25, 53, 120])
def test_five_rising_harmonics_are_cancelled_through_10_ms_of_delay(size, start):
    """No harmonic crosses 146 Hz, where these loudspeakers have a null that nothing could fill."""
    plant, hertz = paper_plant(*size, t60=0.25, delay=160), start * 1.02**TIMES
    run = anc.simulate(plant, anc.Controller("tonal", plant), engine(hertz), reference=hertz)
    assert level(run, 0.5, 4) < -15


def test_a_tone_falls_at_the_response_time():
    plant = anc.Plant([1], [0, 0.5], RATE)
    controller = anc.Controller("tonal", plant, frequency=1000, response=0.2, harmonics=1)
    run = anc.simulate(plant, controller, engine(1000, 1))
    assert level(run, 1, 1.1) - level(run, 0.8, 0.9) == pytest.approx(-8.69, abs=0.4)


def test_two_machines_each_have_a_reference_and_only_the_asked_harmonics_go():
    plant = anc.Plant(np.ones((2, 1, 1)), [0, 0.5], RATE)
    hertz = np.full((len(TIMES), 2), [100, 130])
    noise = np.c_[engine(100, 3), engine(130, 3)]
    run = anc.simulate(
        plant, anc.Controller("tonal", plant, harmonics=2, response=0.1), noise, reference=hertz
    )
    before, after = (np.abs(np.fft.rfft(x[-RATE:])) for x in (run.disturbance, run.error))
    assert (after[[100, 200, 130, 260]] < 1e-2 * before[[100, 200, 130, 260]]).all()
    np.testing.assert_allclose(after[[300, 390]], before[[300, 390]], rtol=0.1)


@pytest.mark.parametrize("hertz", [0, -50, 8000, 1e9])
def test_a_frequency_that_cannot_be_played_gives_silence(hertz):
    controller = anc.Controller("tonal", paper_plant())
    assert not controller.process(np.full(len(TIMES), hertz, float), engine(100)).any()


def test_a_simulation_without_a_frequency_is_refused():
    with refused("needs the noise's frequency"):
        anc.simulate(paper_plant(), anc.Controller("tonal", paper_plant()), engine(100))


@pytest.mark.parametrize("kind", [np.int16, np.int32, np.uint16])
def test_a_tachometers_integers_are_hertz_and_not_pcm(kind):
    plant, hertz = paper_plant(), np.full(len(TIMES), 100, kind)
    run = anc.simulate(plant, anc.Controller("tonal", plant), engine(100), reference=hertz)
    assert (level(run, 1, 4) < -15, run.status) == (True, "running")
    np.testing.assert_array_equal(
        anc.Controller("tonal", plant).process(hertz, run.error), run.output
    )


def test_offered_paths_leave_nothing_of_the_earlier_ones():
    plant = paper_plant()
    loud = anc.Plant(plant.primary, 30 * plant.secondary, RATE)
    direct, offered = (anc.Controller("tonal", p, frequency=110, slack=0.01) for p in (plant, loud))
    offered.offer(plant)
    expected, run = (anc.simulate(plant, each, engine(110)) for each in (direct, offered))
    assert difference_db(run.output, expected.output) < -60
