"""What every controller can do on a rig: feedback, playback, a lower rate, and changing paths."""

import pickle
import threading

import numpy as np
import pytest
from scipy import signal
from support import (
    MICS,
    RATE,
    SIZE,
    SOURCE,
    SPEAKERS,
    coloured,
    difference_db,
    level,
    paper_plant,
    refused,
    small_plant,
    through,
    white,
)

import libanc as anc

NOISE = anc.noise("machine", 16, seed=2) + anc.noise("pink", 16, seed=3)
SHORT = NOISE[: 4 * RATE]
PLANT = paper_plant()
TIMES = np.arange(len(SHORT)) / RATE
BROADBAND = ["auto", "fxlms", "modified_fxlms", "pml_fxlms", "thf_fxlms", "frequency_fxlms"]
FEATURES = {
    "neutralised": {},
    "internal model": {"internal_model": True},
    "playback": {"playback": True},
    "decimated": {"decimation": 2},
    "modelled": {"modelling": True},
    "all": {"playback": True, "decimation": 4, "modelling": True},
    "all, with no reference": {
        "playback": True,
        "decimation": 4,
        "modelling": True,
        "internal_model": True,
    },
}


def changed(gain=1, **options):
    return anc.Plant(PLANT.primary, gain * PLANT.secondary, RATE, **options)


def best(plant, noise, start, end):
    return level(anc.simulate(plant, anc.design(plant, noise), noise), start, end)


@pytest.mark.parametrize("name", ["auto", "fxlms", "fixed"])
def test_neutralised_feedback_is_as_none(name):
    options = {"coefficients": anc.design(PLANT, SHORT).coefficients} if name == "fixed" else {}
    leaky = changed(feedback=20 * paper_plant(feedback=True).feedback)
    runs = [anc.simulate(p, anc.Controller(name, p, **options), SHORT) for p in (leaky, PLANT)]
    assert difference_db(runs[0].error, runs[1].error) < -50
    bare = anc.Controller(name, leaky, neutralise=False, **options)
    assert level(anc.simulate(leaky, bare, SHORT), 2, 4) > level(runs[0], 2, 4) + 3


@pytest.mark.parametrize("name", ["auto", "fxlms"])
@pytest.mark.parametrize("size", [1, 2])
def test_an_internal_model_cancels_tones_with_no_reference(name, size):
    plant, hum = paper_plant(size, size, delay=100), np.sin(2 * np.pi * 220 * TIMES) / 10
    controller = anc.Controller(name, plant, internal_model=True, taps=256)
    run = anc.simulate(plant, controller, hum + white(len(hum)) / 30)
    assert level(run, 3, 4) < -10
    assert controller.coefficients.shape == (size, size, 256)


def test_an_internal_model_hears_the_disturbance_of_the_frame_before():
    controller = anc.Controller(
        "fixed", PLANT, internal_model=True, coefficients=[0.5], guard=False
    )
    run = anc.simulate(PLANT, controller.copy(), SHORT[:3000])
    assert difference_db(run.output[1:], run.disturbance[:-1] / 2) < -100
    np.testing.assert_array_equal(controller.process(None, run.error), run.output)


@pytest.mark.parametrize("options", [{}, {"internal_model": True}, {"decimation": 2}])
def test_playback_is_heard_as_it_is_and_changes_nothing_else(options):
    music = sum(np.sin(2 * np.pi * hertz * TIMES) for hertz in (220, 277, 330)) / 10
    runs = [
        anc.simulate(
            PLANT, anc.Controller("auto", PLANT, playback=True, **options), SHORT, playback=each
        )
        for each in (music, None)
    ]
    assert difference_db(runs[0].playback, through(PLANT.secondary, music)) < -100
    assert difference_db(runs[0].output - runs[1].output, music) < -40
    assert runs[0].nmse == pytest.approx(runs[1].nmse, abs=0.1)


@pytest.mark.parametrize("name", ["auto", "fxlms"])
def test_a_third_of_the_rate_does_as_well_on_low_noise(name):
    plant = anc.Room(SIZE, rate=48000).plant(SOURCE, SPEAKERS[0], MICS[0], taps=1536)
    noise = signal.sosfilt(signal.butter(8, 1000, fs=48000, output="sos"), white(6 * 48000))
    full, third = (
        anc.simulate(plant, anc.Controller(name, plant, decimation=n), noise) for n in (1, 3)
    )
    assert level(third, 3, 6) < level(full, 3, 6) + 1


def test_the_decimated_plant_is_what_the_algorithm_sees():
    plant = small_plant(1, 2, 2, rate=48000, delay=5)
    low, seen = plant.decimated(3), []

    class Listening:
        block = 50

        def render(self, reference):
            return np.c_[reference, -2 * reference]

        def adapt(self, error, output):
            seen.append(np.c_[error, output])

    controller = anc.Controller(Listening(), plant, decimation=3, guard=False)
    faint = anc.Plant(1e-9 * plant.primary, plant.secondary, 48000, delay=5)
    anc.simulate(faint, controller, white(3000))
    error, output = np.split(np.concatenate(seen), 2, axis=1)
    assert (low.rate, controller.block, len(error)) == (16000, 150, 1000)
    assert difference_db(error, through(low.secondary, output)) < -100


@pytest.mark.parametrize("options", [{}, {"decimation": 3}, {"decimation": 3, "playback": True}])
@pytest.mark.parametrize("failing", ["render", "adapt"])
def test_blocks_stay_whole_after_an_algorithm_has_failed(options, failing):
    calls = []

    class Failing:
        block = 8

        def note(self, name, samples):
            calls.append((name, len(samples)))
            if (name, [each for each, _ in calls].count(name)) == (failing, 3):
                raise KeyError

        def render(self, reference):
            assert len(reference)
            self.note("render", reference)
            return 0 * reference

        def adapt(self, error):
            self.note("adapt", error)

    plant = small_plant(rate=48000, feedback=0.05 * np.eye(1, 60, 50)[:, None])
    controller = anc.Controller(Failing(), plant, **options)
    controller.process(white(4), white(4))
    with pytest.raises(KeyError):
        controller.process(white(100), white(100))
    for _ in range(3):
        controller.render(white(controller.block))
        controller.adapt(white(controller.block))
    assert calls[-6:] == [("render", 8), ("adapt", 8)] * 3


def test_a_filter_designed_at_the_lower_rate_plays_at_the_higher():
    noise = signal.sosfilt(signal.butter(8, 800, fs=RATE, output="sos"), SHORT)
    filters = anc.design(PLANT.decimated(2), (noise, RATE)).coefficients
    run = anc.simulate(
        PLANT, anc.Controller("fixed", PLANT, decimation=2, coefficients=filters), noise
    )
    assert level(run, 1, 4) < best(PLANT, noise, 1, 4) + 1


@pytest.mark.parametrize(
    ("new", "options"),
    [
        ({"delay": 48}, {}),
        ({"delay": 0}, {}),
        ({"delay": 16, "gain": -1}, {}),
        ({"delay": 48}, {"decimation": 2}),
    ],
)
def test_modelling_follows_a_jump_of_the_delay_or_the_polarity(new, options):
    before, after = changed(delay=16), changed(**new)
    noise = signal.sosfilt(signal.butter(4, 2000, fs=RATE, output="sos"), NOISE[: 10 * RATE])
    controller = anc.Controller("auto", before, modelling=True, **options)
    run = anc.simulate(before, controller, noise, changes=[(3, after)])
    assert level(run, 2, 3) < best(before, noise, 2, 3) + 1.5
    assert level(run, 8, 10) < best(after, noise, 8, 10) + 1.5
    expected = np.pad(after.secondary.ravel(), (after.delay, 336 - after.delay))
    assert difference_db(controller.estimate.secondary.ravel(), expected) < -25
    controller.reset()
    assert np.argmax(np.abs(controller.estimate.secondary)) == 16 + 23


@pytest.mark.parametrize("name", [*BROADBAND[1:], "tonal"])
def test_every_algorithm_takes_up_the_new_paths(name):
    hum = sum(np.sin(2 * np.pi * 110 * n * np.arange(10 * RATE) / RATE) for n in (2, 3, 4)) / 20
    controller = anc.Controller(
        name, PLANT, modelling=True, **({"frequency": 110} if name == "tonal" else {})
    )
    assert (
        level(anc.simulate(PLANT, controller, hum, changes=[(2, changed(delay=32))]), 8, 10) < -15
    )


def test_modelling_mends_the_paths_of_a_loudspeaker_that_has_moved():
    moved = anc.Room(SIZE).plant(SOURCE, (1.62, 2.55, 1.1), MICS[0], taps=512)
    noise, controller = np.tile(NOISE, 4), anc.Controller("auto", PLANT, modelling=True, probe=-5)
    run = anc.simulate(moved, controller, noise)
    assert difference_db(controller.estimate.secondary[0, 0, :512], moved.secondary[0, 0]) < -12
    assert level(run, 54, 64) < best(moved, NOISE, 0, 16) + 4


def test_each_loudspeaker_gets_a_probe_of_its_own_at_the_same_level():
    plant = paper_plant(2, 2)
    played = anc.simulate(plant, anc.Controller("fixed", plant, modelling=True), SHORT).output
    assert played[RATE:, 1].std() == pytest.approx(played[RATE:, 0].std(), rel=0.2)
    assert abs(np.corrcoef(played[RATE:].T)[0, 1]) < 0.2


@pytest.mark.parametrize("probe", [-10, -20])
def test_the_probe_lies_below_the_residual_and_leaves_right_paths_alone(probe):
    controller = anc.Controller("fixed", PLANT, modelling=True, probe=probe)
    run = anc.simulate(PLANT, controller, np.r_[NOISE, np.zeros(RATE)])
    assert probe - 3 < difference_db(run.error[RATE:-RATE], run.disturbance[RATE:-RATE]) < probe
    assert np.abs(run.output[-RATE // 4 :]).max() < 1e-6
    assert difference_db(controller.estimate.secondary[0, 0, :512], PLANT.secondary[0, 0]) < -30


@pytest.mark.parametrize("name", ["auto", "fxlms", "fixed"])
@pytest.mark.parametrize("feature", FEATURES)
def test_any_cut_a_pickle_and_a_simulation_give_the_same(name, feature):
    paths = {"seed": 2, "feedback": 0.05 * np.eye(2, 30, 9)[:, None]}
    plant, noise = small_plant(1, 2, 2, **paths), coloured(2 * RATE)
    options = FEATURES[feature]
    music = white(len(noise), 2, seed=4) / 5 if "playback" in options else None
    controller = anc.Controller(name, plant, taps=64, limit=1, **options)
    real = small_plant(1, 2, 2, delay=7 * ("modelling" in options), **paths)
    run = anc.simulate(real, controller.copy(), noise, playback=music)
    reference = noise + through(real.feedback, run.output, real.delay)[:, 0]
    error = run.error + (0 if music is None else run.playback)
    expected = controller.copy().process(reference, error, playback=music)
    assert name == "fixed" or difference_db(expected[:5000], run.output[:5000]) < -40
    edges = np.r_[0, np.sort(np.random.default_rng(0).integers(0, len(noise), 100)), len(noise)]
    outputs = []
    for number, part in enumerate(map(slice, edges, edges[1:])):
        given = None if music is None else music[part]
        outputs.append(controller.process(reference[part], error[part], playback=given))
        controller = pickle.loads(pickle.dumps(controller)) if number % 10 == 0 else controller
    np.testing.assert_array_equal(np.concatenate(outputs), expected)


def test_modelled_paths_are_saved(tmp_path):
    controller = anc.Controller("auto", PLANT, modelling=True)
    anc.simulate(changed(delay=9), controller, SHORT)
    controller.save(tmp_path / "saved")
    assert np.argmax(np.abs(anc.load(tmp_path / "saved").estimate.secondary)) == 9 + 23


def test_an_offered_filter_fades_in_without_a_click():
    tone, filters = np.sin(2 * np.pi * 200 * TIMES), np.random.default_rng(0).normal(size=(2, 300))
    controller, outputs = anc.Controller("fixed", PLANT, coefficients=filters[0]), []
    for number, block in enumerate(tone[:RATE].reshape(-1, 100)):
        if number == 50:
            controller.offer(coefficients=filters[1])
            with refused("still taking over"):
                controller.offer(coefficients=filters[0])
        outputs.append(controller.process(block))
    output = np.concatenate(outputs)
    old, new = (np.convolve(tone, each)[:RATE] for each in filters)
    assert difference_db(output[:5300], old[:5300]) < -100
    assert difference_db(output[6400:], new[6400:]) < -100
    assert np.abs(np.diff(output[1000:], 4)).max() < 1e-4 * np.abs(old).max()
    assert not controller.changing


@pytest.mark.parametrize("name", BROADBAND)
def test_offered_paths_take_the_place_of_wrong_ones(name):
    real, controller = changed(-1, delay=20), anc.Controller(name, PLANT, slack=0.01)
    controller.offer(real)
    run = anc.simulate(real, controller, SHORT)
    assert (run.backoffs, controller.changing) == (0, False)
    assert level(run, 3, 4) < -3


def test_offers_come_from_another_thread_while_audio_runs():
    controller, gains = anc.Controller("fixed", PLANT, coefficients=[0.0]), []
    done = threading.Event()

    def stream():
        while not done.is_set():
            gains.append(controller.process(np.ones(512)))

    audio = threading.Thread(target=stream)
    audio.start()
    try:
        for gain in range(1, 6):
            controller.offer(coefficients=[float(gain)])
            while controller.changing and audio.is_alive():
                done.wait(0.001)
    finally:
        done.set()
        audio.join()
    steps = np.diff(np.concatenate(gains))
    assert gains[-1][-1] == 5
    assert -1e-5 < steps.min() <= steps.max() < 0.003


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"decimation": 3}, "does not suit 16000 Hz"),
        ({"modelling": True, "slack": 0}, "slack"),
        ({"decimation": 2, "lookahead": 5}, "look-ahead"),
    ],
)
def test_options_that_cannot_work_are_refused(options, cause):
    with refused(cause):
        anc.Controller("auto", PLANT, **options)


def test_what_a_controller_was_not_made_for_is_refused():
    plain, slack = anc.Controller("auto", PLANT), anc.Controller("auto", PLANT, slack=0.001)
    for call, cause in [
        (lambda: plain.process([0.0], [0.0], playback=[0.0]), "no playback"),
        (lambda: plain.process(None, [0.0]), "reference is missing"),
        (lambda: plain.offer(PLANT), "slack"),
        (lambda: plain.offer(), "needs a plant"),
        (lambda: slack.offer(changed(delay=17)), "529 frames.*528"),
        (lambda: slack.offer(paper_plant(2)), "channels"),
        (lambda: slack.offer(coefficients=[1.0]), "do not fit"),
    ]:
        with refused(cause):
            call()
    assert not slack.changing


def test_a_reset_takes_over_an_open_offer_and_keeps_its_paths():
    new = anc.Plant([1.0], [0, 0, -0.5], 16000)
    controller = anc.Controller("fxlms", anc.Plant([1.0], [0, 1.0], 16000), taps=2, slack=0.001)
    controller.process([1.0] * 5, [0.0] * 5)
    controller.offer(new, [0.25, 0.5])
    controller.reset(keep_learned=True)
    assert not controller.changing
    np.testing.assert_array_equal(controller.process([1, 0, 0], [0] * 3), [0.25, 0.5, 0])
    controller.reset()
    np.testing.assert_array_equal(controller.estimate.secondary[0, 0, :4], [0, 0, -0.5, 0])
    assert not controller.coefficients.any()
