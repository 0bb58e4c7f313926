"""The life cycle that all objects share."""

import contextlib
import copy
import gc
import multiprocessing
import pickle
import re
import sys
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support import MICS, RATE, SIZE, SOURCE, refused, small_plant, white

import libanc as anc

NOISE, ERROR = white(777), white(777, 2, seed=1)

# How to make each object, how to use it, and what its repr must show.
OBJECTS = {
    "Room": (lambda: anc.Room(SIZE, 0.3), lambda x: x.rir(SOURCE, MICS, 200), "3 x 4 x 2 m.*0.3 s"),
    "Plant": (
        lambda: small_plant(1, 3, 2, delay=4),
        lambda x: x.stream().process(NOISE, white(777, 3)),
        "1x3x2 at 16000 Hz.*delay 4",
    ),
    "Stream": (
        lambda: small_plant(1, 1, 2, feedback=[0, 0, 0.5], saturation=0.1).stream(),
        lambda x: np.append(x.reference(NOISE[:2]), x.process(NOISE, NOISE)),
        "1x1x2 at 16000 Hz",
    ),
    "Controller fxlms": (
        lambda: anc.Controller("fxlms", small_plant(1, 2, 2), step=0.01),
        lambda x: x.process(NOISE, ERROR),
        "fxlms for 1x2x2.*step=0.01",
    ),
    "Controller fixed": (
        lambda: anc.design(small_plant(), NOISE, taps=900, lookahead=3),
        lambda x: x.process(NOISE),
        "fixed for 1x1x1.*taps=900.*lookahead=3",
    ),
    "Scorer": (
        lambda: anc.Scorer(NOISE, RATE, "nmse_over_time", window=0.01),
        lambda x: x.score(ERROR[:, 0])["nmse_over_time"],
        "nmse_over_time.*777 frames",
    ),
}
COPIERS = {
    "method": lambda x: x.copy(),
    "copy": copy.copy,
    "deepcopy": copy.deepcopy,
    "pickle": lambda x: pickle.loads(pickle.dumps(x)),
}


@pytest.mark.parametrize("name", OBJECTS)
def test_repr_describes_the_object(name):
    make, _, shown = OBJECTS[name]
    assert re.fullmatch(f"<libanc.{name.split()[0]} .*{shown}.*>", repr(make()))


@pytest.mark.parametrize("copier", COPIERS)
@pytest.mark.parametrize("name", OBJECTS)
def test_a_copy_made_mid_stream_carries_on_alone_and_alike(name, copier):
    make, use, _ = OBJECTS[name]
    original = make()
    use(original)
    twin = COPIERS[copier](original)
    assert (type(twin), repr(twin)) == (type(original), repr(original))
    expected = use(original)
    original.close()
    np.testing.assert_array_equal(use(twin), expected)


@pytest.mark.parametrize("copier", COPIERS)
def test_a_copy_made_between_render_and_adapt_awaits_the_same_error(plant, copier):
    original = anc.Controller("fxlms", plant)
    original.process(NOISE, NOISE)
    original.render([0.1])
    both = original, COPIERS[copier](original)
    for controller in both:
        controller.adapt([0.2])
    np.testing.assert_array_equal(*(controller.process(NOISE, NOISE) for controller in both))


def test_a_simulation_shows_its_lookahead_and_pickles(plant):
    run = anc.simulate(plant, anc.design(plant, NOISE, lookahead=7), NOISE, lookahead=7)
    assert f"NMSE {run.nmse[0]:.2f} dB, look-ahead 7" in repr(run)
    twin = pickle.loads(pickle.dumps(run))
    assert repr(twin) == repr(run)
    np.testing.assert_array_equal(twin.error, run.error)


def test_open_files_describe_themselves_and_refuse_to_be_copied(tmp_path):
    anc.write(tmp_path / "a.wav", ERROR, 8000)
    for file in (anc.Reader(tmp_path / "a.wav"), anc.Writer(tmp_path / "b.wav", 8000, 2)):
        assert "2 channels at 8000 Hz" in repr(file)
        for copier in COPIERS.values():
            with refused(type(file).__name__.lower()):
                copier(file)


@pytest.mark.parametrize("name", OBJECTS)
def test_a_closed_object_refuses_every_use(name):
    make, use, _ = OBJECTS[name]
    with make() as thing:
        use(thing)
    thing.close()
    assert "closed" in repr(thing)
    for attempt in (use, *COPIERS.values()):
        with refused("is closed"):
            attempt(thing)


def test_a_closed_controller_can_still_be_inspected(plant):
    with anc.Controller("fxlms", plant) as controller:
        assert "step" in dir(controller)
    assert not hasattr(controller, "shape")
    assert "process" in dir(controller)
    with refused("is closed"):
        _ = controller.step


def test_a_closed_plant_is_refused_in_a_list(plant):
    with small_plant() as closed:
        pass
    with refused("plant is closed"):
        anc.design([plant, closed], NOISE)
    with refused("plant is closed"):
        anc.simulate(plant, anc.Controller("fxlms", plant), NOISE, changes=[(0.01, closed)])


def test_controllers_streams_and_arrays_outlive_what_they_came_from(plant):
    controller, stream = anc.Controller("fxlms", plant), plant.stream()
    part = anc.simulate(plant, controller, NOISE).disturbance[100:]
    plant.close()
    gc.collect()
    np.testing.assert_array_equal(controller.plant.secondary, small_plant().secondary)
    np.testing.assert_array_equal(stream.process(NOISE)[100:], part)


def test_what_cannot_change_refuses_to_be_changed(plant):
    with pytest.raises(AttributeError, match="make a new Plant"):
        plant.delay = 3
    for values in (plant.primary, anc.Controller("fxlms", plant).coefficients):
        with pytest.raises(ValueError, match="read-only"):
            values[0, 0, 0] = 1


def test_a_controller_is_busy_for_other_threads_while_its_plant_is_shared(plant):
    controller = anc.Controller("fxlms", plant)
    inside, leave = threading.Event(), threading.Event()

    def hold(fraction):
        inside.set()
        leave.wait()

    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(anc.simulate, plant, controller, NOISE, progress=hold)
        try:
            assert inside.wait(60)
            assert "busy" in repr(controller)
            for attempt in (controller.reset, controller.close, controller.copy, plant.close):
                with refused("busy"):
                    attempt()
            beside = anc.simulate(plant, anc.Controller("fxlms", plant), NOISE)
        finally:
            leave.set()
    np.testing.assert_array_equal(running.result().error, beside.error)
    controller.close()


def main_job(seed):
    plant = anc.Room(SIZE).plant(SOURCE, (1.5, 2.5, 1), MICS, taps=2000, threads=2)
    noise = white(20000, seed=seed)
    return anc.simulate(plant, anc.design(plant, noise, 100 + seed, threads=2), noise).nmse


def test_threads_with_their_own_handles_get_the_results_of_one_thread():
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(main_job, range(8)))
    np.testing.assert_array_equal(together, [main_job(seed) for seed in range(8)])


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_process_can_use_the_library(plant):
    expected, controller = main_job(0), anc.Controller("fxlms", plant)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        forked = pool.apply_async(main_job, [0]).get(120)
        run = pool.apply_async(anc.simulate, [plant, controller, NOISE]).get(120)
    np.testing.assert_array_equal(forked, expected)
    np.testing.assert_array_equal(run.error, anc.simulate(plant, controller, NOISE).error)


class Silent:
    block = 256

    def render(self, reference):
        self.output = np.zeros_like(reference)
        return self.output

    def adapt(self, error, output, disturbance):
        return error


def test_calls_that_succeed_or_fail_leak_no_references_or_objects(plant):
    def progress(fraction):
        return []

    def work():
        controller = anc.design([plant], [NOISE], taps=8, progress=progress)
        controller.copy().process(NOISE, NOISE)
        anc.simulate(plant, algorithm, NOISE, reference=NOISE, changes=[(0.01, plant)])
        anc.score(NOISE, NOISE, RATE, "nmse band_reduction")
        pickle.loads(pickle.dumps(controller))
        for bad in ([NOISE, ERROR], [NOISE, np.zeros(4)]):
            with contextlib.suppress(anc.Error):
                anc.design(plant, bad, progress=progress)

    def measure(repeats):
        for _ in range(repeats):
            work()
        gc.collect()
        watched = NOISE, ERROR, plant, progress, algorithm, anc.Error
        return [sys.getrefcount(each) for each in watched], sys.getallocatedblocks()

    algorithm = Silent()
    (counts, before), (later_counts, after) = measure(200), measure(1000)
    assert later_counts == counts
    assert after - before < 500  # one object for each repeat would give 1000


def test_a_controller_in_a_cycle_with_its_algorithm_is_collected(plant):
    algorithm = Silent()
    algorithm.controller = anc.Controller(algorithm, plant)
    watcher = weakref.ref(algorithm)
    del algorithm
    gc.collect()
    assert watcher() is None
