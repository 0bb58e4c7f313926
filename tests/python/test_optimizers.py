"""Each optimiser's steps, against its published equations or another program."""

import itertools

import numpy as np
import pytest
from scipy import optimize

import libanc as anc


def bowl(points):
    return np.sum((points - 0.5) ** 2, axis=-1)


def generation(optimizer, objective=bowl):
    points = optimizer.ask()
    optimizer.tell(points, objective(points))
    return points


def huddle(method, count=400, **options):
    """A swarm so far from the walls that its first step meets none, and its best point."""
    starts = np.random.default_rng(0).uniform(0.48, 0.52, (count, 3))
    optimizer = anc.Optimizer([(0, 1)] * 3, method, start=starts, evaluations=10**6, **options)
    return optimizer, generation(optimizer), starts[bowl(starts).argmin()]


def parts_of_the_way(before, after, goal):
    away = (before != goal).all(axis=1)
    return (after - before)[away] / (goal - before)[away]


def test_a_particle_is_pulled_to_the_best_point_and_keeps_part_of_its_velocity():
    swarm, first, best = huddle("pso", social=1.2, inertia=0.4)
    swarm.social = swarm.cognitive = 0
    second = generation(swarm)
    parts = parts_of_the_way(first, second, best)
    assert (parts.min(), parts.mean(), parts.max()) == pytest.approx((0, 0.6, 1.2), abs=0.03)
    np.testing.assert_allclose(swarm.ask() - second, 0.4 * (second - first), atol=1e-15)


def test_a_particle_is_pulled_back_to_its_own_best_point():
    swarm, first, _ = huddle("pso", cognitive=0.8, inertia=0)
    swarm.social = 0
    second = generation(swarm, lambda points: np.ones(len(points)))
    parts = parts_of_the_way(second, swarm.ask(), first)
    assert (parts.min(), parts.mean(), parts.max()) == pytest.approx((0, 0.4, 0.8), abs=0.03)


def test_a_particles_speed_is_limited():
    swarm = anc.Optimizer([(0, 10)] * 3, "pso", speed=0.05)
    assert np.abs(generation(swarm) - swarm.ask()).max() == pytest.approx(0.5)


def test_a_gaussian_particle_is_pulled_by_the_size_of_a_normal_number():
    swarm, first, best = huddle("gpso", 4000)
    parts = parts_of_the_way(first, swarm.ask(), best)
    assert parts.min() >= 0
    assert (parts.mean(), np.mean(parts**2)) == pytest.approx((np.sqrt(2 / np.pi), 1), rel=0.07)


def test_an_accelerated_particle_has_noise_of_zero_mean_that_decays():
    swarm, points, _ = huddle("apso", noise=0.02, social=0.3, decay=0.5)
    for deviation in (0.02, 0.01, 0.005):
        noise = swarm.ask() - (0.7 * points + 0.3 * swarm.x)
        assert (noise.mean(), noise.std()) == pytest.approx((0, deviation), abs=deviation / 10)
        points = generation(swarm)


def test_the_lighter_mass_falls_towards_the_heavier():
    starts, falls = np.array([[0.5, 0.5], [0.8, 0.9]]), []
    for seed in range(400):
        options = {"population": 2, "gravity": 0.3, "decay": 4, "evaluations": 10}
        masses = anc.Optimizer([(0, 1)] * 2, "gsa", start=starts, seed=seed, **options)
        generation(masses)
        heavy, light = masses.ask() - starts
        assert not heavy.any()
        assert light[0] / light[1] == pytest.approx(3 / 4)
        falls.append(-light @ [0.6, 0.8] / (0.3 * np.exp(-4 * 2 / 10)))
    assert (min(falls), np.mean(falls), max(falls)) == pytest.approx((0, 0.5, 1), abs=0.04)


def test_a_bat_flies_by_its_frequency():
    bats, first, best = huddle("bat", pulse_rate=1, low_frequency=0.5, high_frequency=2)
    parts = -parts_of_the_way(first, bats.ask(), best)
    assert (parts.min(), parts.mean(), parts.max()) == pytest.approx((0.5, 1.25, 2), abs=0.06)


def test_a_bat_walks_from_the_best_point_less_far_as_it_grows_quiet():
    bats, _, _ = huddle("bat", pulse_rate=0, loudness=1, walk=0.1, decay=0, fade=0.25)
    for reach in (0.1, 0.025):
        steps = bats.ask() - bats.x
        assert (steps.min(), steps.max()) == pytest.approx((-reach, reach), rel=0.02)
        generation(bats, lambda points: bowl(points) - 1)


@pytest.mark.parametrize(
    ("method", "settings"),
    [
        ("pso", {"population": 20, "social": 1.5, "cognitive": 2}),
        ("apso", {"noise": 0.3, "social": 0.5}),
        ("gsa", {"population": 30, "gravity": 100, "decay": 20}),
        ("bat", {"population": 30, "loudness": 0.5, "pulse_rate": 0.5, "high_frequency": 2}),
    ],
)
def test_the_thesis_preset_has_its_settings_unless_others_are_given(method, settings):
    assert anc.Optimizer([(0, 1)], method, preset="thesis").options.items() >= settings.items()
    assert anc.Optimizer([(0, 1)], method, preset="thesis", population=7).population == 7


@pytest.mark.parametrize("size", [2, 6])
def test_the_simplex_takes_scipys_steps(size):
    def recorded(points):
        return lambda x: (points.append(x.copy()), optimize.rosen(x) + 30 * abs(np.sin(9 * x[0])))[
            1
        ]

    ours, theirs, start = [], [], np.full(size, -0.7)
    options = {"start": start, "size": 0.01, "shrinkage": 0}
    anc.minimize(recorded(ours), [(-50, 50)] * size, "nelder_mead", 90, **options)
    edges = np.array(ours[1 : size + 1]) - start
    np.testing.assert_allclose(edges @ edges.T, np.eye(size), atol=1e-12)
    options = {"initial_simplex": ours[: size + 1], "adaptive": True, "maxfev": 99}
    optimize.minimize(recorded(theirs), start, method="Nelder-Mead", options=options, tol=0)
    # A shrinking simplex's vertices come in another order.
    gaps = np.abs(np.array(ours)[:, None] - theirs).max(axis=2)
    assert gaps.min(axis=1).max() < 1e-9
    assert np.abs(gaps.argmin(axis=1) - np.arange(90)).max() < size


def test_cmaes_learns_a_rotated_ellipsoid_as_fast_as_the_literature():
    """Active CMA-ES takes about 4,500 evaluations in ten dimensions, and the plain one 6,000."""
    turn = np.linalg.qr(np.random.default_rng(0).standard_normal((10, 10)))[0]

    def ellipsoid(points):
        return ((points - 1.3) @ turn) ** 2 @ np.logspace(0, 6, 10)

    options = {"evaluations": 20000, "target": 1e-9, "vectorized": True}
    options |= {"start": np.zeros(10), "sigma": 0.002}  # as there, far from any wall
    runs = [anc.minimize(ellipsoid, [(-500, 500)] * 10, seed=seed, **options) for seed in range(5)]
    assert np.median([each.nfev for each in runs]) < 5000


@pytest.mark.parametrize("method", ["cmaes", "nelder_mead"])
def test_restarts_leave_a_local_minimum(method):
    def two_bowls(points):
        return np.minimum(np.sum((points - 0.9) ** 2, 1) * 9, np.sum((points - 0.1) ** 2, 1) + 0.1)

    size = {"sigma" if method == "cmaes" else "size": 0.02}
    found = anc.minimize(
        two_bowls, [(0, 1)] * 2, method, 40000, start=[0.1, 0.1], vectorized=True, **size
    )
    assert found.history[200] == 0.1
    assert found.fun < 1e-12


@pytest.mark.parametrize("method", ["cmaes", "nelder_mead"])
def test_a_minimum_on_the_walls_is_reached(method):
    found = anc.minimize(lambda x: np.sum((x - [-1, 0.3, 2, 0.999]) ** 2), [(0, 1)] * 4, method)
    np.testing.assert_allclose(found.x, [0, 0.3, 1, 0.999], atol=1e-3)


def test_a_grid_has_every_combination_of_its_levels():
    seen = []
    options = {"levels": [5, 4, 100], "log": [0, 1, 0, 0], "integer": [0, 0, 0, 1]}
    bounds = [(0, 1), (1e-3, 1), (7, 7), (1, 6)]
    found = anc.minimize(lambda x: seen.append(x.copy()) or 0, bounds, "grid", **options)
    expected = itertools.product(np.linspace(0, 1, 5), np.logspace(-3, 0, 4), [7], range(1, 7))
    np.testing.assert_allclose(seen, list(expected))
    assert found.stopped == "complete"


def test_a_grid_of_given_levels_is_finished_after_its_starts():
    found = anc.minimize(sum, [(0, 1)] * 2, "grid", levels=3, start=[(0.3, 0.4), (0.1, 0.2)])
    assert found.nfev == 2 + 3 * 3


def test_a_grid_is_as_fine_as_the_budget_allows():
    assert anc.minimize(sum, [(0, 1)] * 3, "grid", 1000).nfev == 10**3
    assert anc.minimize(sum, [(0, 1)] * 3, "grid", 999).nfev == 10 * 10 * 9


def test_a_logarithmic_grid_of_whole_numbers_has_each_once():
    seen = []
    anc.minimize(lambda x: seen.append(x[0]) or 0, [(1, 10)], "grid", integer=True, log=True)
    assert seen == list(range(1, 11))


@pytest.mark.parametrize("method", ["pso", "gpso"])
def test_a_swarm_does_not_stick_to_a_wall_near_the_minimum(method):
    for seed in range(10):
        found = anc.minimize(
            lambda x: bowl(x - 0.45), [(0, 1)] * 5, method, 5000, seed, vectorized=True
        )
        assert found.x.max() < 0.99
