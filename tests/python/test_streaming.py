"""Controllers and plants, block by block."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import RATE, difference_db, random_paths, refused, small_plant, through, white

import libanc as anc

FRAMES = 3000
cuts = st.lists(st.integers(0, FRAMES) | st.integers(0, 130), max_size=40).map(sorted)
sizes = st.tuples(*[st.integers(1, 3)] * 3)


def in_blocks(process, edges, *signals):
    blocks = zip(*(np.split(each, edges) for each in signals), strict=True)
    return np.concatenate([process(*block) for block in blocks])


@pytest.mark.parametrize("name", ["fxlms", "fixed"])
@given(cuts, sizes, st.sampled_from([1, 7, 64, 513, 2500]))
def test_a_controller_gives_the_same_output_for_any_block_sizes(name, edges, size, taps):
    coefficients = random_paths(*size[:2], taps, 0, 2)
    whole, cut = (anc.Controller(name, small_plant(*size), coefficients=coefficients) for _ in "ab")
    signals = white(FRAMES, size[0]), white(FRAMES, size[2], seed=1)
    np.testing.assert_array_equal(in_blocks(cut.process, edges, *signals), whole.process(*signals))
    np.testing.assert_array_equal(cut.coefficients, whole.coefficients)


@given(cuts, sizes, st.sampled_from([1, 65, 2500]), st.sampled_from([0, 1, 200]))
def test_a_plant_gives_the_convolution_for_any_block_sizes(edges, size, taps, delay):
    primary, secondary = (random_paths(size[n], size[2], taps, 0, n) for n in (0, 1))
    plant = anc.Plant(primary, secondary, RATE, delay=delay)
    noise, output = white(FRAMES, size[0]), white(FRAMES, size[1], seed=1)
    error = in_blocks(plant.stream().process, edges, noise, output)
    np.testing.assert_array_equal(error, plant.stream().process(noise, output))
    assert difference_db(error, through(primary, noise) + through(secondary, output, delay)) < -110


def test_a_fixed_controller_convolves_and_needs_no_error():
    coefficients, reference = random_paths(2, 3, 700, 0, 1), white(FRAMES, 2)
    controller = anc.Controller("fixed", small_plant(2, 3), coefficients=coefficients)
    assert difference_db(controller.process(reference), through(coefficients, reference)) < -110


def test_render_and_adapt_are_the_halves_of_process(plant):
    halves, whole = anc.Controller("fxlms", plant), anc.Controller("fxlms", plant)
    reference, error, outputs = white(300), white(300, seed=1), []
    for n in range(300):
        outputs.append(halves.render(reference[n : n + 1]))
        halves.adapt(error[n : n + 1])
    np.testing.assert_array_equal(np.concatenate(outputs), whole.process(reference, error))


def test_the_halves_must_take_turns(plant):
    controller = anc.Controller("fxlms", plant)
    with refused("call render first"):
        controller.adapt([0.1])
    with refused("block is 1"):
        controller.render([0.1, 0.2])


@pytest.mark.parametrize("name", ["fxlms", "fixed"])
def test_new_coefficients_hold_from_the_next_frame(plant, name):
    controller, reference = anc.Controller(name, plant, taps=300), white(1000)
    controller.process(reference[:437], np.zeros(437))
    controller.coefficients = coefficients = random_paths(1, 1, 300, 0, 1)
    output = controller.process(reference[437:], np.zeros(563))
    assert difference_db(output, through(coefficients, reference)[437:]) < -100


def test_reading_the_coefficients_leaves_the_stream_as_it_was(plant):
    watched, alone = anc.Controller("fxlms", plant), anc.Controller("fxlms", plant)

    def watch(reference, error):
        assert watched.coefficients.shape == (1, 1, 512)
        return watched.process(reference, error)

    signals = white(FRAMES), white(FRAMES, seed=1)
    output = in_blocks(watch, range(37, FRAMES, 37), *signals)
    np.testing.assert_array_equal(output, alone.process(*signals))


@pytest.mark.parametrize("bad", [np.nan, np.inf, 1e30])
@pytest.mark.parametrize(("which", "name"), [(0, "reference"), (1, "error")])
def test_a_block_that_is_not_finite_leaves_no_trace(plant, bad, which, name):
    hit, spared = anc.Controller("fxlms", plant), anc.Controller("fxlms", plant)
    signals = np.array([white(500), white(500, seed=1)])
    hit.process(*signals)
    spared.process(*signals)
    damaged = signals.copy()
    damaged[which, 250] = bad
    with refused(f"the {name} holds .* at frame 250"):
        hit.process(*damaged)
    np.testing.assert_array_equal(hit.process(*signals), spared.process(*signals))


def test_a_real_rig_is_limited_to_full_scale():
    rig = anc.Plant(None, [0, 1.0], RATE)
    controller = anc.Controller("fixed", rig, coefficients=[[[10.0]]])
    np.testing.assert_allclose(controller.process([0.5, -0.5, 0.0625]), [1, -1, 0.625], 1e-6)
    controller.limit = 0.25
    np.testing.assert_array_equal(controller.process([0.5]), [0.25])


def test_the_output_can_go_into_given_memory_even_the_inputs(plant):
    first, second = anc.Controller("fxlms", plant), anc.Controller("fxlms", plant)
    block, error = white(500), white(500, seed=1)
    expected = first.process(block, error)
    assert second.process(block, error, out=block) is block
    np.testing.assert_array_equal(block, expected)


def test_a_streams_reference_goes_into_given_memory_of_the_right_size(plant):
    noise, memory = white(10), np.zeros(10, np.float32)
    assert plant.stream().reference(noise, out=memory) is memory
    np.testing.assert_array_equal(memory, noise.ravel())
    with refused("9 frames"):
        plant.stream().reference(noise, out=memory[:9])


def test_unfit_memory_for_the_output_is_refused(plant):
    controller, memory = anc.Controller("fixed", plant), white(20)
    for out in (np.zeros(10), memory[::2], np.broadcast_to(white(10), 10), [0.0] * 10):
        with refused("writable, contiguous array of float32"):
            controller.process(white(10), out=out)
    with refused("20 frames"):
        controller.process(white(10), out=memory)
    with refused("overlaps"):
        controller.process(memory[:10], out=memory[5:15])


def test_a_stream_that_is_reset_starts_from_silence(plant):
    stream = plant.stream()
    stream.process(white(100), white(100))
    stream.reset()
    assert (
        difference_db(stream.process(None, white(200)), through(plant.secondary, white(200))) < -110
    )
