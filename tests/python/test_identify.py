"""Measuring paths, and the report on what they allow."""

import numpy as np
import pytest
from scipy import signal
from support import RATE, coloured, difference_db, level, paper_plant, refused, through, white

import libanc as anc

PLANT = paper_plant(2, 2, feedback=True)
PLAYED = anc.excitation(2, 4)
NOISE = anc.noise("machine", 6, seed=2) + anc.noise("pink", 6, seed=3)


def heard(paths, played=PLAYED, snr=30, delay=0, seed=7):
    sound = through(paths, played, delay)
    hiss = np.random.default_rng(seed).standard_normal(sound.shape)
    return sound + hiss * sound.std() * 10 ** (-snr / 20)


RECORDED = heard(PLANT.secondary)


def error_db(found, paths):
    return difference_db(found.ravel(), paths.ravel())


@pytest.mark.parametrize(("gain", "offset"), [(1, 0), (1e-9, 0), (1e4, 1e3)])
def test_two_loudspeakers_are_measured_at_once_as_well_as_the_noise_allows(gain, offset):
    found = anc.identify(PLAYED, gain * RECORDED + offset, RATE, taps=512)
    assert error_db(found.paths / gain, PLANT.secondary) < -30 + 10 * np.log10(1024 / 64000) + 0.5
    assert (found.delay, found.warning, found.plant.limit) == (23, "", 1)
    assert found.fit_db == pytest.approx([-30, -30], abs=0.7)


def test_it_equals_a_dense_solution_on_coloured_signals_cut_from_a_stream():
    played = coloured(6000, 2)
    recorded = heard(PLANT.secondary[:, :1, :100], played)[1000:]
    rows = np.lib.stride_tricks.sliding_window_view(played[1000:], 100, axis=0)[1:, :, ::-1]
    dense = np.linalg.lstsq(rows.reshape(len(rows), -1), recorded[100:], rcond=None)[0]
    assert error_db(anc.identify(played[1000:], recorded, RATE, taps=100).paths, dense) < -45


def test_a_sweep_a_round_trip_and_a_longer_recording_are_fine():
    sweep = 0.1 * signal.chirp(np.arange(4 * RATE) / RATE, 0, 4, RATE / 2)
    recorded = heard(PLANT.secondary[:1], np.r_[sweep, np.zeros(900)], delay=300)
    found = anc.identify(sweep, recorded, RATE, taps=812)
    assert (found.delay, found.warning) == (323, "")
    assert found.fit_db.max() < -27


def test_the_fit_is_not_flattered_by_many_taps():
    found = anc.identify(PLAYED[:7000], heard(PLANT.secondary, snr=10)[:7000], RATE, taps=512)
    assert found.fit_db.min() > -10.2


def slipped(sound, at, frames):
    return np.r_[sound[:at], sound[at + frames :]]


GAP = np.where(np.abs(np.arange(len(PLAYED)) - 24000) < 160, 0, 1)[:, None]


@pytest.mark.parametrize(
    ("recorded", "named"),
    [
        (RECORDED.clip(-2 * RECORDED.std(), 2 * RECORDED.std()), "microphone 0 is clipped"),
        (RECORDED * GAP, "dropout or another sound at 1.49 s"),
        (slipped(RECORDED, 30000, 16), "dropout: its delay changed by -16 frames"),
        (slipped(RECORDED, 61000, 64), "dropout"),
        (heard(np.tile(PLANT.secondary, 2), snr=40), "more taps"),
        (slipped(RECORDED, 30000, 256), "dropout: its delay changed by -256 frames"),
        (np.r_[RECORDED[:30000], RECORDED[28976:]], "dropout: its delay changed by 1024 frames"),
        (signal.resample(RECORDED, len(RECORDED) + 1), "two clocks"),
        (np.tanh(RECORDED / RECORDED.std()), "clipped or distorted"),
        (
            signal.lfilter([1, -1], [1, -0.998], (RECORDED / RECORDED.std()).clip(-1.5, 1.5), 0),
            "clipped or distorted",
        ),
    ],
    ids=[
        "clipped",
        "gap",
        "slip",
        "late slip",
        "cut",
        "lost",
        "repeated",
        "drift",
        "soft",
        "filtered",
    ],
)
def test_a_fault_shows_in_the_fit_and_is_named(recorded, named):
    found = anc.identify(PLAYED, recorded, RATE, taps=512)
    assert found.fit_db.min() > -25
    assert named in found.warning
    assert named in repr(found)


def test_a_noisy_recording_is_not_taken_for_a_faulty_one():
    found = anc.identify(PLAYED[:, 0], heard(PLANT.secondary[:1], PLAYED[:, 0], -10), RATE, 1100)
    assert (found.delay, found.warning) == (23, "")


@pytest.mark.parametrize(("period", "warns"), [(255, True), (1023, False)])
def test_an_excitation_that_repeats_within_the_taps_is_named(period, warns):
    played = np.resize(white(period), 2 * RATE)
    found = anc.identify(played, heard(PLANT.secondary[:1], played), RATE, taps=512)
    assert ("repeats within the taps" in found.warning) == warns


@pytest.mark.parametrize(
    ("played", "recorded", "cause"),
    [
        (PLAYED[:2000], RECORDED, "too short"),
        (PLAYED, RECORDED[:0], "too short"),
        (PLAYED * [1, 0], RECORDED, "loudspeaker 1 played is silent"),
        (PLAYED[:, [0, 0]], RECORDED, "the same signal"),
        (np.c_[PLAYED[:, 0], -np.roll(PLAYED[:, 0], 9) / 2], RECORDED, "the same signal"),
        (PLAYED, white(len(PLAYED), seed=5), "no trace"),
        (PLAYED, np.sin(np.arange(len(PLAYED)) / 9), "no trace"),
        (PLAYED, RECORDED * [1, 0], "microphone 1 is silent"),
        (PLAYED, heard(PLANT.secondary * [[[1]], [[0]]]), "no trace of loudspeaker 1"),
        (PLAYED, heard(PLANT.secondary, delay=3000), "delay of about 302. frames.*512 taps"),
        (PLAYED, RECORDED[700:], "before it was played"),
        (PLAYED, slipped(RECORDED, 7000, 2000), "dropout: its delay changed by -2000"),
        (PLAYED, RECORDED * np.nan, "NaN"),
    ],
)
def test_what_cannot_be_measured_is_refused(played, recorded, cause):
    with refused(cause):
        anc.identify(played, recorded, RATE, taps=512)


def test_auto_does_as_well_on_measured_paths_with_feedback_as_on_true_ones_without():
    found = anc.identify(PLAYED, RECORDED, RATE, taps=512, reference=heard(PLANT.feedback, seed=8))
    assert error_db(found.feedback, PLANT.feedback) < -42
    run = anc.simulate(PLANT, anc.Controller("auto", found.plant), NOISE, sensor_noise=1e-4)
    plain = paper_plant(2, 2)
    ideal = anc.simulate(plain, anc.Controller("auto", plain), NOISE, sensor_noise=1e-4)
    assert level(run, 3, 6) < level(ideal, 3, 6) + 0.5


def test_a_reference_that_hears_no_loudspeaker_has_no_feedback():
    assert not anc.identify(PLAYED, RECORDED, RATE, 512, reference=white(64000)).feedback.any()


@pytest.mark.parametrize("snr", [60, 8])
def test_the_report_on_a_measured_plant_foretells_what_design_reaches(snr):
    error = heard(PLANT.primary, NOISE, snr)
    found = anc.identify(PLAYED, RECORDED, RATE, 512, noise_reference=NOISE, noise_error=error)
    report, unseen = anc.report(found, NOISE), NOISE[::-1]
    output = anc.design(found.plant, NOISE).process(unseen)
    before = heard(PLANT.primary, unseen, snr, seed=9)
    reached = 10 * np.log10((before + through(PLANT.secondary, output)).var() / before.var())
    assert report.nmse == pytest.approx(reached, abs=0.5)
    assert report.margin == round(np.hypot(2, 0.1) / 343 * RATE) - round(
        np.hypot(0.5, 0.1) / 343 * RATE
    )


def test_bands_that_the_noise_hardly_has_do_not_spoil_the_margin():
    plant, rumble = paper_plant(), signal.lfilter([1], [1, -1.94, 0.941], white(4 * RATE))
    played, error = PLAYED[:, 0], heard(plant.primary, rumble, 10)
    recorded = heard(plant.secondary, played)
    found = anc.identify(played, recorded, RATE, 512, noise_reference=rumble, noise_error=error)
    assert error_db(found.primary, plant.primary) < 0
    margin = anc.report(found, rumble, taps=64, milliseconds=0).margin
    assert margin == pytest.approx(1.5 / 343 * RATE, abs=2)


def test_the_report_gives_the_margin_the_bands_the_cost_of_delay_and_the_operations():
    report = anc.report(anc.Plant(np.eye(1, 41, 40)[0], [0, 1], RATE), white(3 * RATE), taps=100)
    assert report.margin == 39
    assert max(report.nmse, *report.delayed_nmse[:2], *report.band_nmse) < -50
    assert report.delayed_nmse[2:] == pytest.approx([0, 0, 0], abs=0.05)
    assert report.operations == {"fixed": 100 * RATE, "fxlms": (100 + 100 + 2) * RATE}
    assert "39 frames (2.44 ms)" in str(report)

    coherence = np.where(np.linspace(0, 8000, 801) < 707, 1, 0.9)[None]
    capped = anc.report(anc.Plant([0, 1], [1], RATE), white(3 * RATE), coherence=coherence)
    assert capped.band_nmse[capped.bands >= 1000] == pytest.approx(-10, abs=0.1)
    assert capped.band_nmse[capped.bands < 500].max() < -50
    with refused("primary"):
        anc.report(anc.Plant(None, [1], RATE), NOISE)


@pytest.mark.parametrize("shape", [(1, 9), (2,), (2, 9, 1)])
def test_a_coherence_of_another_shape_is_refused(shape):
    with refused("a row for each microphone"):
        anc.report(PLANT, NOISE, coherence=np.full(shape, 0.9))
