"""What holds for every entry of the catalog, on drawn sizes and seeds."""

import functools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import coloured, difference_db, small_plant, white

import libanc as anc

RATE, FRAMES = 4000, 2000  # several blocks of those that learn in tenths of a second
few = settings(max_examples=8)
seeds = st.integers(0, 2**16)
sizes = st.tuples(*[st.integers(1, 2)] * 3)
cuts = st.lists(st.integers(0, FRAMES) | st.integers(0, 130), max_size=20).map(sorted)
FRONTS = {
    "plain": {},
    "lower rate": {"decimation": 2},
    "modelling": {"modelling": True},
    "internal model": {"internal_model": True},
}
CONTROLLERS = [(name, "plain") for name in anc.names("controller") if name != "custom"]
CONTROLLERS += [("fxlms", front) for front in FRONTS if front != "plain"]


def controller(name, front, size, seed, limit=1e6):
    """Gives a function that makes one, and the two inputs that it had in a closed loop."""
    own = {"taps": 30 + seed % 70}
    if name == "tonal":
        own = {"frequency": 200 + seed % 100}
    elif name == "fixed":
        own = {"coefficients": white(size[0] * size[1] * 9, seed=seed).reshape(*size[:2], 9)}
    elif name == "neural":
        shape = {"references": size[0], "speakers": size[1], "rate": RATE, "seed": seed}
        own = {"model": anc.Model("hybrid", **shape, taps=40, layer_taps=8)}
    plant = small_plant(*size, seed=seed, rate=RATE)
    make = functools.partial(anc.Controller, name, plant, **own, **FRONTS[front], limit=limit)
    noise = coloured(FRAMES, size[0], seed)
    return make, [noise, anc.simulate(plant, make(), noise).error]


def enhancer(name, size, seed):
    references = size[1] * anc.describe("enhancer", name)["takes_references"]
    signals = [coloured(FRAMES, size[0], seed), white(FRAMES, size[1], seed + 1)]
    make = functools.partial(anc.Enhancer, RATE, name, size[0], references)
    return make, signals[: 1 + bool(references)]


STREAMERS = {f"{name}, {f}": functools.partial(controller, name, f) for name, f in CONTROLLERS}
STREAMERS |= {name: functools.partial(enhancer, name) for name in anc.names("enhancer")}
each_streamer = pytest.mark.parametrize("name", STREAMERS)


@each_streamer
@few
@given(sizes, seeds, cuts)
def test_the_cut_of_a_stream_changes_no_bit(name, size, seed, edges):
    make, signals = STREAMERS[name](size, seed)
    cut, blocks = make(), zip(*(np.split(each, edges) for each in signals), strict=True)
    pieces = np.concatenate([cut.process(*block) for block in blocks])
    np.testing.assert_array_equal(pieces, make().process(*signals))
    assert pieces.any()


@each_streamer
@few
@given(sizes, seeds, st.integers(1, FRAMES - 1))
def test_no_output_depends_on_later_input(name, size, seed, moment):
    make, signals = STREAMERS[name](size, seed)
    whole, changed = make().process(*signals), [each.copy() for each in signals]
    for each in changed:
        each[moment:] *= -3
    if "," in name:  # nor does a controller's on the error of its own frame
        changed[1][moment - 1] += 1
    np.testing.assert_array_equal(make().process(*changed)[:moment], whole[:moment])


@pytest.mark.parametrize("name", sorted(STREAMERS.keys() - {"lms"}))  # its step has a unit
@few
@given(sizes, seeds, st.sampled_from([2.0**-7, 2.0**5]))
def test_the_output_scales_with_the_input(name, size, seed, gain):
    make, signals = STREAMERS[name](size, seed)
    scaled = make().process(*(np.float32(gain) * each for each in signals))
    assert difference_db(scaled / gain, make().process(*signals)) < -60


@each_streamer
@few
@given(sizes, seeds)
def test_what_is_loaded_runs_as_the_original_does_from_silence(name, tmp_path_factory, size, seed):
    make, signals = STREAMERS[name](size, seed)
    original, path = make(), tmp_path_factory.getbasetemp() / "thing"
    original.process(*signals)
    original.save(path)
    original.reset(keep_learned=True)
    np.testing.assert_array_equal(anc.load(path).process(*signals), original.process(*signals))


@pytest.mark.parametrize(("name", "front"), CONTROLLERS)
@few
@given(sizes, seeds, st.sampled_from([1e-3, 0.3]), st.sampled_from([1, 1e4, 1e9]))
def test_a_controller_never_passes_its_limit(name, front, size, seed, limit, gain):
    make, signals = controller(name, front, size, seed, limit=limit)
    output = np.zeros((FRAMES, size[1]), np.float32)
    try:
        make().process(*(np.float32(gain) * each for each in signals), out=output)
    except anc.Error as problem:
        assert problem.status == anc.Status.DIVERGED  # noqa: PT017, since it need not diverge
    assert np.abs(output).max() <= np.float32(limit)


ranges = st.tuples(st.floats(-1e9, 1e9), st.just(0) | st.floats(1e-9, 1e9))


@pytest.mark.parametrize("method", anc.names("optimizer"))
@few
@given(st.lists(ranges, min_size=1, max_size=5), seeds, st.integers(1, 300))
def test_a_search_keeps_its_bounds_and_budget_through_a_save(
    method, tmp_path_factory, spans, seed, budget
):
    low, high = np.array([(start, start + width) for start, width in spans]).T
    path, asked = tmp_path_factory.getbasetemp() / "thing", []
    search = anc.Optimizer(np.c_[low, high], method, evaluations=budget, seed=seed)
    unbroken = search.copy().run(sum)
    while len(points := search.ask()):
        search.tell(points, [sum(point) for point in points])
        asked += list(points)
        if len(asked) < 50:
            search.save(path)
            search = anc.load(path)
    assert 0 < len(asked) <= budget
    assert ((low <= asked) & (asked <= high)).all()
    assert search.fun == min(map(sum, asked)) == unbroken.fun
