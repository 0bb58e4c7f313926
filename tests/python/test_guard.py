"""Whatever goes wrong, no controller gives NaN or howls on."""

import pickle

import numpy as np
import pytest
from support import MICS, RATE, SIZE, SOURCE, coloured, level, paper_plant, small_plant, white

import libanc as anc

ADAPTIVE = [name for name in anc.names("controller") if name not in ("fixed", "neural", "custom")]
PLANT = paper_plant()
TIMES = np.arange(6 * RATE) / RATE
HUM = sum(np.sin(2 * np.pi * 110 * n * TIMES) / n for n in range(1, 9)) / 15
NOISE = (HUM + coloured(len(TIMES)) / 3).astype(np.float32)
every_adaptive = pytest.mark.parametrize("name", ADAPTIVE)
every_controller = pytest.mark.parametrize("name", [*ADAPTIVE, "fixed"])


def make(name, plant=PLANT, **options):
    if name == "fixed":
        options["coefficients"] = anc.design(plant, NOISE).coefficients
    return anc.Controller(name, plant, **options, **({"frequency": 110} if name == "tonal" else {}))


def changed(gain=1, **options):
    return anc.Plant(PLANT.primary, gain * PLANT.secondary, RATE, **options)


def by_hand(controller, plant, noise, hear=lambda error: error):
    """A sound card's loop, whose buffer of 32 frames is the delay of the controller's plant."""
    stream, output, errors = plant.stream(), np.zeros(32), []
    for block in noise.reshape(-1, 32):
        errors.append(stream.process(block, output))
        output = controller.process(block, hear(errors[-1]))
    return np.concatenate(errors)


@every_controller
@pytest.mark.parametrize("when", [0, 2])
def test_a_reversed_loudspeaker_is_silenced_and_named(name, when):
    controller = make(name)
    plant, changes = (PLANT, [(when, changed(-1))]) if when else (changed(-1), [])
    run = anc.simulate(plant, controller, NOISE, changes=changes)
    assert level(run, 3, 6) < 1
    assert run.backoffs == controller.backoffs > 0
    assert "polarity" in controller.reason
    assert "polarity" in repr(run)
    controller.reset()
    assert (controller.status, controller.reason) == ("running", "")


@every_controller
def test_it_comes_back_when_the_fault_is_mended(name):
    controller = make(name)
    run = anc.simulate(changed(-1), controller, NOISE, changes=[(1.2, PLANT)])
    assert (run.backoffs, controller.status) == (1, "running")
    assert level(run, 5, 6) < -3


SOUNDS = {
    "a jump in level": NOISE * np.where(TIMES < 3, 1e-3, 1),
    "a fall in level": NOISE * np.where(TIMES < 2, 1, 1e-3),
    "silence first": NOISE * (TIMES > 2),
    "gaps": NOISE * (TIMES % 1 < 0.5),
    "a pure tone": np.sin(2 * np.pi * 440 * TIMES) / 10,
    "an offset": NOISE + 0.5,
    "hum": NOISE,
}


@every_controller
@pytest.mark.parametrize("sound", SOUNDS)
def test_awkward_sound_is_made_no_louder_and_the_guard_stays_out_of_it(name, sound):
    run = anc.simulate(PLANT, make(name), SOUNDS[sound])
    assert level(run, 3, 6) < 0.1
    assert run.backoffs == 0


@pytest.mark.parametrize("name", ["auto", "tonal", "frequency_fxlms", "fixed"])
@pytest.mark.parametrize("sound", SOUNDS)
def test_a_healthy_controllers_output_is_untouched(name, sound):
    guarded, bare = (
        anc.simulate(PLANT, make(name, guard=on), SOUNDS[sound]) for on in (True, False)
    )
    np.testing.assert_array_equal(guarded.output, bare.output)


@every_controller
def test_silence_gives_silence(name):
    assert not make(name).process(0 * NOISE, 0 * NOISE).any()


@every_adaptive
@pytest.mark.parametrize(
    "estimate", [changed(delay=3), changed(delay=9), changed(0.25)], ids=["late", "later", "weak"]
)
def test_a_wrong_estimate_gives_no_sustained_howl(name, estimate):
    noise = np.tile(HUM + white(len(HUM)) / 2, 2)
    assert level(anc.simulate(PLANT, make(name, estimate), noise), 3, 12) < 1.5


@every_adaptive
def test_a_howl_through_the_reference_is_stopped(name):
    plant = anc.Plant(PLANT.primary, PLANT.secondary, RATE, feedback=np.eye(1, 30, 20)[None])
    assert level(anc.simulate(plant, make(name, plant, neutralise=False), NOISE), 2, 6) < 3


@every_adaptive
def test_paths_that_are_wrong_all_over_give_no_sustained_howl(name):
    moved = anc.Room(SIZE).plant(SOURCE, (1.62, 2.55, 1.1), MICS[0], taps=512)
    noise = anc.noise("machine", 12, seed=2) + anc.noise("pink", 12, seed=3)
    assert level(anc.simulate(moved, make(name), noise), 3, 12) < 1.5


def test_without_the_guard_the_textbook_algorithm_diverges():
    with pytest.raises(anc.Error, match="diverged"):
        anc.simulate(changed(-1), make("fxlms", guard=False), NOISE)


@every_adaptive
@pytest.mark.parametrize("gain", [1, -1], ids=["right", "reversed"])
@pytest.mark.parametrize(
    "hear",
    [lambda e: np.clip(e, -0.005, 0.005), lambda e: 0 * e, lambda e: e + 0.3],
    ids=["clipped", "dead", "offset"],
)
def test_a_bad_microphone_gives_no_sustained_howl(name, gain, hear):
    error = by_hand(make(name, changed(delay=32)), changed(gain), NOISE, hear)
    before = PLANT.stream().process(NOISE, 0 * NOISE)
    assert error[3 * RATE :].std() < 1.3 * before[3 * RATE :].std()


@every_adaptive
def test_adaptation_does_not_wind_up_against_the_limit(name):
    plant = changed(limit=0.05)
    run = anc.simulate(plant, make(name, plant), NOISE * np.where(TIMES < 5, 3, 0.05))
    assert np.abs(run.output).max() == np.float32(0.05)
    assert level(run, 2, 5) < 0
    assert level(run, 5.2, 5.4) < -0.5


def test_the_textbook_algorithm_does_wind_up():
    plant = changed(limit=0.05)
    run = anc.simulate(
        plant, make("fxlms", plant, guard=False), NOISE * np.where(TIMES < 5, 3, 0.05)
    )
    assert level(run, 5.02, 5.1) > 3


@every_adaptive
def test_adaptation_is_frozen_and_resumed(name):
    controller = make(name, guard=False)
    anc.simulate(PLANT, controller, NOISE[:8000])
    controller.frozen = True
    twin = controller.copy()
    outputs = [
        each.process(NOISE, white(len(NOISE), seed=n) / 50)
        for n, each in enumerate([controller, twin])
    ]
    np.testing.assert_array_equal(*outputs)
    assert controller.status == "frozen"
    controller.frozen = False
    twin.frozen = False
    outputs = [
        each.process(NOISE[:9000], gain * NOISE[:9000])
        for gain, each in ((0.01, controller), (0.02, twin))
    ]
    assert not np.array_equal(*outputs)


def test_a_frozen_filter_outlasts_a_fault():
    controller = make("auto")
    anc.simulate(PLANT, controller, NOISE[: 2 * RATE])
    controller.frozen = True
    run = anc.simulate(PLANT, controller, NOISE, changes=[(0.5, changed(-1)), (1, PLANT)])
    assert run.backoffs == 1
    assert level(run, 5, 6) < -10


@pytest.mark.parametrize("gain", [1, 1.5, 2])
def test_talk_at_the_microphone_is_no_fault(gain):
    both = anc.Plant(np.r_[PLANT.primary, np.eye(1, 512)[None]], PLANT.secondary, RATE)
    size = gain * PLANT.stream().process(NOISE, 0 * NOISE).std() / 0.1
    talk = size * white(len(NOISE), seed=3) * (TIMES > 2) * (TIMES % 1.3 < 0.45)
    assert anc.simulate(both, make("fixed"), np.c_[NOISE, talk], reference=NOISE).backoffs == 0


@every_controller
def test_any_cut_and_a_pickle_give_the_same_through_a_back_off(name):
    plant = small_plant(2, 2, 2)
    noise = np.c_[NOISE, coloured(len(NOISE), seed=1)][: 3 * RATE]
    options = {
        "fixed": {"coefficients": anc.design(plant, noise, 200).coefficients},
        "tonal": {"frequency": 110},
    }
    controller = anc.Controller(name, plant, limit=0.5, **options.get(name, {"taps": 1100}))
    reversed_plant = anc.Plant(plant.primary, -plant.secondary, RATE)
    run = anc.simulate(reversed_plant, controller.copy(), noise)
    expected = controller.copy().process(noise, run.error)
    edges, outputs = np.sort(np.random.default_rng(0).integers(0, len(noise), 300)), []
    for number, block in enumerate(
        zip(np.split(noise, edges), np.split(run.error, edges), strict=True)
    ):
        outputs.append(controller.process(*block))
        controller = pickle.loads(pickle.dumps(controller)) if number % 10 == 0 else controller
    np.testing.assert_array_equal(np.concatenate(outputs), expected)
    assert controller.backoffs > 0


@pytest.mark.parametrize("name", [name for name in ADAPTIVE if name != "tonal"])
def test_a_saved_controller_plays_what_it_had_learned(name, tmp_path):
    controller = make(name)
    learned = level(anc.simulate(PLANT, controller, NOISE[: 3 * RATE]), 2.5, 3)
    controller.save(tmp_path / "saved")
    loaded = anc.load(tmp_path / "saved")
    assert loaded.options == controller.options
    assert level(anc.simulate(PLANT, loaded, NOISE[:RATE]), 0.1, 0.4) < learned + 1.5


def test_ones_own_algorithm_is_guarded_too():
    class Shouting:
        block = 100

        def render(self, reference):
            return 30 * reference

        def adapt(self, error):
            pass

    run = anc.simulate(PLANT, Shouting(), NOISE)
    assert level(run, 2, 6) < 1
    assert "its own plant" in run.reason


@pytest.mark.parametrize("when", [0, 1])
@pytest.mark.parametrize("hertz", [1000, 1030, 1100])
def test_a_howl_is_silenced_where_the_plant_claims_a_notch(when, hertz):
    """By its plant the output is harmless, since the loudspeaker is faint at that tone."""
    tone = 0.1 * np.sin(2 * np.pi * hertz * TIMES)
    primary, plain, notched = np.eye(64)[40], np.eye(64)[10], np.eye(64)[10] + np.eye(64)[18]
    believed, real = (anc.Plant(primary, path, RATE) for path in (notched, plain))
    controller = anc.Controller("fixed", believed, coefficients=[10.0])
    run = anc.simulate(believed, controller, tone, changes=[(when, real)])
    assert run.backoffs > 0
    assert level(run, 3, 5) < 1
