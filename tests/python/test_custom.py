"""A user's own algorithm, in the library's shell."""

import copy
import pickle
from types import SimpleNamespace

import numpy as np
import pytest
from support import coloured, difference_db, refused, small_plant, through, white

import libanc as anc


class Fxlms:
    """Normalised FxLMS for one channel."""

    block = 1

    def __init__(self, plant, taps=48, step=0.05):
        self.path, self.step = plant.secondary[0, 0].astype(float), step
        self.weights, self.heard, self.filtered = np.zeros((3, taps))

    def render(self, reference):
        self.heard = np.append(reference, self.heard[:-1])
        self.filtered = np.append(self.path @ self.heard[: len(self.path)], self.filtered[:-1])
        return self.weights @ self.heard

    def adapt(self, error):
        energy = self.filtered @ self.filtered + 1e-300
        self.weights = self.weights - self.step / energy * error[0] * self.filtered


class Recorder:
    """Mixes the references into the outputs, and keeps all that it is given."""

    def __init__(self, gains, block):
        self.gains, self.block, self.seen = np.array(gains), block, []

    def render(self, reference):
        self.reference = reference
        return reference @ self.gains

    def adapt(self, error, disturbance, output):
        self.seen.append((self.reference, error, output, disturbance))


def algorithm(render=lambda reference: 0 * reference, adapt=lambda error: None, block=16, **more):
    return SimpleNamespace(render=render, adapt=adapt, block=block, **more)


def test_fxlms_written_in_python_equals_the_built_in(plant):
    built_in = anc.Controller("fxlms", plant, taps=48, step=0.05, guard=False)
    expected, run = (anc.simulate(plant, each, coloured(2000)) for each in (built_in, Fxlms(plant)))
    assert expected.nmse[0] < -1
    assert difference_db(run.output, expected.output) < -80


@pytest.mark.parametrize("block", [1, 50, 1000])
def test_it_sees_the_played_output_and_the_rebuilt_disturbance(block):
    plant, noise = small_plant(2, 3, 2, limit=0.1, delay=4), white(730, 2)
    recorder = Recorder([[1, 0, 2], [0, -1, 2]], block)
    run = anc.simulate(plant, recorder, noise)
    reference, error, output, disturbance = map(np.concatenate, zip(*recorder.seen, strict=True))
    assert max(len(signals[0]) for signals in recorder.seen) == min(block, 730)
    np.testing.assert_array_equal(reference, noise)
    np.testing.assert_array_equal(error, run.error)
    np.testing.assert_allclose(output, np.clip(noise @ recorder.gains, -0.1, 0.1), atol=1e-7)
    assert difference_db(disturbance, through(plant.primary, noise)) < -100


def test_one_frame_may_be_a_value_for_each_loudspeaker():
    own = algorithm(lambda reference: [reference[0], 2.0], block=1)
    output = anc.Controller(own, small_plant(1, 2)).process([0.5, 0.25], [0, 0])
    assert output.tolist() == [[0.5, 2], [0.25, 2]]


def test_it_is_held_to_the_lookahead_that_it_states(plant):
    own = algorithm(lambda reference: reference, lookahead=5)
    for controller in (own, anc.Controller(own, plant)):
        run = anc.simulate(plant, controller, white(300), lookahead=5)
        np.testing.assert_array_equal(run.output[:-5], white(300)[5:])
        with refused("made for a look-ahead of 5"):
            anc.simulate(plant, controller, white(300))


@pytest.mark.parametrize("method", ["render", "adapt"])
@pytest.mark.parametrize("problem", [KeyError("mine"), KeyboardInterrupt(), StopIteration()])
def test_its_exception_reaches_the_caller_unchanged(plant, method, problem):
    def fail(samples):
        raise problem

    controller = anc.Controller(algorithm(**{method: fail}), plant)
    with pytest.raises(type(problem)) as in_simulate:
        anc.simulate(plant, controller, white(300))
    with pytest.raises(type(problem)) as in_process:
        controller.process(white(300), white(300))
    assert in_simulate.value is in_process.value is problem
    assert in_process.traceback[-1].name == "fail"
    controller.close()


@pytest.mark.parametrize(
    ("render", "cause"),
    [
        (lambda x: None, "render returned None"),
        (lambda x: x[1:], "render returned has 15 frames"),
        (lambda x: np.c_[x, x], "render returned has 16 frames of 2 channels"),
        (lambda x: x * np.nan, "render returned holds NaN"),
        (lambda x: "loud", "render returned must be"),
    ],
)
def test_a_bad_output_is_refused(plant, render, cause):
    with refused(cause):
        anc.simulate(plant, algorithm(render), white(300))


@pytest.mark.parametrize(
    ("own", "cause"),
    [
        (SimpleNamespace(render=len), "lacks adapt, block"),
        (algorithm(adapt=None), "lacks adapt"),
        (algorithm(block=0), "block 0"),
        (Fxlms, "instance"),
        ("custom", "render, adapt and block"),
    ],
)
def test_an_incomplete_algorithm_is_refused(plant, own, cause):
    with refused(cause):
        anc.Controller(own, plant)


@pytest.mark.parametrize(
    "reenter", [lambda c: c.process([0], [0]), lambda c: c.close(), lambda c: c.reset(), copy.copy]
)
def test_it_cannot_call_into_its_own_controller(plant, reenter):
    controller = anc.Controller(algorithm(lambda reference: reenter(controller)), plant)
    with refused("controller is busy"):
        controller.process(white(16), white(16))


def test_it_can_use_another_controller(plant):
    inner, alone = anc.Controller("fxlms", plant), anc.Controller("fxlms", plant)
    wrapped = anc.simulate(plant, algorithm(inner.render, inner.adapt, 1), white(500))
    np.testing.assert_array_equal(wrapped.output, anc.simulate(plant, alone, white(500)).output)


@pytest.mark.parametrize(
    "copier", [copy.copy, copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))]
)
@pytest.mark.parametrize("knows_its_controller", [False, True])
def test_it_is_copied_with_its_controller(plant, copier, knows_its_controller):
    own, signals = Fxlms(plant), (white(200), white(200, seed=1))
    original = anc.Controller(own, plant)
    own.controller = original if knows_its_controller else None
    original.process(*signals)
    twin = copier(original)
    np.testing.assert_array_equal(original.process(*signals), twin.process(*signals))


def test_it_cannot_be_saved_and_has_no_coefficients(plant, tmp_path):
    controller = anc.Controller(algorithm(), plant)
    with refused("cannot be saved"):
        controller.save(tmp_path / "own.safetensors")
    with refused("no coefficients"):
        _ = controller.coefficients
