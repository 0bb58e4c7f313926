"""Rooms, against Habets's RIR generator and closed forms."""

import numpy as np
import pytest
import rir_generator
from scipy import stats
from support import MICS, SIZE, SOURCE, SPEAKERS, difference_db

import libanc as anc


def points_in(size, count, seed):
    return np.random.default_rng(seed).uniform(0.05, 0.95, (count, 3)) * size


def worst_db(actual, expected):
    return max(difference_db(*pair) for pair in zip(actual, expected.T, strict=True))


@pytest.mark.parametrize(
    ("size", "t60", "rate", "taps"),
    [
        ((3, 4, 2), 0.2, 16000, 512),
        ((4.1, 5.3, 2.6), 0.35, 16000, 2400),
        ((12, 2.2, 3), 0.6, 8000, 1500),
        ((5, 7.3, 2.9), 0.4, 44100, 4000),
        ((2.4, 1.5, 1.2), 0.08, 48000, 2000),
        ((6, 5, 3), 0.3, 22050, 1777),
        ((6, 5, 3), 0.3, 96000, 4096),
        ((8, 6, 4), 1.2, 2000, 400),
    ],
)
def test_responses_match_the_rir_generator(size, t60, rate, taps):
    source, *mics = points_in(size, 3, taps)
    expected = rir_generator.generate(343, rate, mics, source, size, None, t60, taps)
    assert worst_db(anc.Room(size, t60=t60, rate=rate).rir(source, mics, taps), expected) <= -80


@pytest.mark.parametrize("absorption", [0.3, 1, (0.1, 0.9, 0.3, 0.5, 0.2, 0.7), (0, 1, 1, 0, 1, 0)])
def test_absorption_by_wall_matches_the_rir_generator(absorption):
    size = (4.4, 3.1, 2.7)
    source, *mics = points_in(size, 3, 1)
    beta = np.sqrt(1 - np.broadcast_to(absorption, 6)).reshape(3, 2)
    expected = rir_generator.generate(343, 16000, mics, source, size, beta=beta, nsample=1200)
    assert worst_db(anc.Room(size, absorption=absorption).rir(source, mics, 1200), expected) <= -80


def test_speed_of_sound_and_no_high_pass_match_the_rir_generator():
    expected = rir_generator.generate(
        320, 16000, MICS, SOURCE, SIZE, reverberation_time=0.25, nsample=800, hp_filter=False
    )
    room = anc.Room(SIZE, t60=0.25, speed_of_sound=320, high_pass=False)
    assert worst_db(room.rir(SOURCE, MICS, taps=800), expected) <= -80


def test_free_field_sound_falls_with_distance_and_arrives_on_time():
    distance = 100 * 343 / 16000
    room = anc.Room((9, 9, 9), absorption=1, high_pass=False)
    expected = np.zeros((1, 256))
    expected[0, 100] = 1 / (4 * np.pi * distance)
    np.testing.assert_allclose(room.rir((1, 1, 1), (1 + distance, 1, 1), 256), expected, atol=1e-6)


def test_t60_follows_sabine():
    volume, surface = 24, 52
    sabine = 24 * np.log(10) * volume / (343 * surface * 0.4)
    assert anc.Room(SIZE, absorption=0.4).t60 == pytest.approx(sabine)
    np.testing.assert_allclose(anc.Room(SIZE, t60=sabine).absorption, [0.4] * 6)


def test_a_plant_holds_the_response_between_each_pair_of_points():
    sources, speakers, mics = [SOURCE, (0.5, 0.7, 1.2)], SPEAKERS[:3], MICS
    plant = anc.Room(SIZE).plant(sources, speakers, mics, taps=400, feedback=True)
    assert (plant.references, plant.speakers, plant.mics, plant.rate) == (2, 3, 4, 16000)
    for paths, starts, ends in [
        (plant.primary, sources, mics),
        (plant.secondary, speakers, mics),
        (plant.feedback, speakers, sources),
    ]:
        for responses, start in zip(paths, starts, strict=True):
            expected = rir_generator.generate(343, 16000, ends, start, SIZE, None, 0.2, 400)
            assert worst_db(responses, expected) <= -80


def test_responses_do_not_depend_on_the_thread_count():
    room = anc.Room(SIZE, t60=0.4)
    one, three = (room.rir(SOURCE, MICS, threads=threads) for threads in (1, 3))
    np.testing.assert_array_equal(one, three)


def test_sphere_fills_its_volume_uniformly():
    offsets = anc.sphere((1, 2, 3), 0.05, 2000, seed=4) - (1, 2, 3)
    radii = np.linalg.norm(offsets, axis=1)
    assert radii.max() <= 0.05
    assert stats.kstest((radii / 0.05) ** 3, "uniform").pvalue > 0.001


def test_sphere_covers_its_surface_uniformly():
    points = anc.sphere((0, 0, 0), 2, 2000, surface=True, seed=5)
    np.testing.assert_allclose(np.linalg.norm(points, axis=1), 2)
    for coordinate in points.T:  # Archimedes: each is uniform along the diameter
        assert stats.kstest(coordinate, "uniform", (-2, 4)).pvalue > 0.001


def test_sphere_depends_only_on_its_seed():
    first, again, other = (anc.sphere((0, 0, 0), 1, 5, seed=seed) for seed in (1, 1, 2))
    np.testing.assert_array_equal(first, again)
    assert not np.array_equal(first, other)
