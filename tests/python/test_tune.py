"""Tuning, checked by running and scoring what it gives with the ordinary calls."""

import functools

import numpy as np
import pytest
from scipy import signal
from speech import needs_pesq, noisy, one, speech
from support import coloured, random_paths, refused, run_python, small_plant, through, white

import libanc as anc

RATE = 8000
PAIRS = [(clean, noisy(clean, 5, n)) for n in range(4) for clean in [speech(1.5, RATE, n)]]
CLEAN, NOISY = PAIRS[0]
tune = functools.partial(anc.tune, metrics="snr")


def scores(name, pairs, method, **options):
    return [
        one(name, c, anc.enhance(n, RATE, method, **options), RATE, align=False) for c, n in pairs
    ]


@needs_pesq
@pytest.mark.parametrize("method", [None, *anc.names("optimizer")])
@pytest.mark.parametrize("design", ["butterworth", "elliptic"])
def test_the_thesiss_system_finds_a_stable_filter_with_a_better_fitness(method, design):
    found = anc.tune(PAIRS[:1], RATE, anc.Enhancer(RATE, "iir", design=design), method, 100)
    assert found.baseline == scores("fitness", PAIRS[:1], "iir", design=design)[0]
    assert found.fitness == scores("fitness", PAIRS[:1], "iir", **found.options)[0] < found.baseline
    assert np.abs(np.roots(found.options["sos"][0, 3:])).max() < 1
    assert anc.enhance(NOISY, RATE, "iir", **found.options).std() == pytest.approx(
        NOISY.std(), rel=0.1
    )
    assert found.nfev == len(found.history) <= 100
    assert (found.history[0], found.history[-1]) == (found.baseline, found.fitness)


@pytest.mark.parametrize("order", [2, 3])
def test_a_known_filter_is_found_with_its_gain(order):
    wanted, noise = signal.cheby1(order, 3, 0.3, "highpass", output="sos"), white(2000)
    pairs = [(0.5 * signal.sosfilt(wanted, noise), noise)]
    found = tune(pairs, RATE, anc.Enhancer(RATE, "iir", order=order), "cmaes", 6000, align=False)
    assert found.fitness < -40
    assert np.count_nonzero(found.options["sos"][:, 5]) == order // 2


@pytest.mark.parametrize("method", ["gsa", "grid"])
def test_every_candidate_filter_is_stable(method):
    peaks = []

    def objective(enhanced, clean):
        peaks.append(np.abs(enhanced).max())
        return -peaks[-1]

    start = anc.Enhancer(RATE, "iir", order=4)
    found = anc.tune([(None, NOISY)], RATE, start, method, 600, objective=objective)
    assert len(peaks) == found.nfev <= 600
    assert max(peaks) < 1000 * np.abs(NOISY).max()


def test_a_start_that_cannot_be_beaten_is_given_back():
    start = anc.Enhancer(RATE, "iir", b=[0.2, 1, 0.1])  # which no filter of least delay equals
    found = tune([(start.process(NOISY), NOISY)], RATE, start, evaluations=60, align=False)
    assert found.fitness == found.baseline
    np.testing.assert_array_equal(found.tuned.sos, start.sos)


@pytest.mark.parametrize("enhancer", [None, "log_mmse", "multiband"])
def test_an_enhancers_options_are_tuned_over_many_pairs_and_validated(enhancer, tmp_path):
    weights = {"si_sdr": 0.1, "llr": 2}
    found = anc.tune(
        PAIRS[:2], RATE, enhancer, evaluations=30, metrics=weights, validation=PAIRS[2:]
    )

    def fitness(pairs, **options):
        llr, si_sdr = (
            np.array(scores(name, pairs, enhancer, **options)) for name in ("llr", "si_sdr")
        )
        return 2 * llr - 0.1 * si_sdr

    assert found.baseline == pytest.approx(fitness(PAIRS[:2]).mean())
    assert found.fitness == pytest.approx(fitness(PAIRS[:2], **found.options).mean())
    assert found.fitness < found.baseline
    for column, options in enumerate([{}, found.options]):
        np.testing.assert_allclose(
            found.validation["fitness"][:, column], fitness(PAIRS[2:], **options)
        )
        for name in ("stoi", "si_sdr"):
            expected = scores(name, PAIRS[2:], enhancer, **options)
            np.testing.assert_allclose(found.validation[name][:, column], expected)
    found.save(tmp_path / "tuned")
    assert anc.load(tmp_path / "tuned").options == found.options
    assert len(found.plot(tmp_path / "plot.png").axes) == 2
    assert "stoi" in repr(found)


def test_only_the_named_options_are_searched_and_within_their_ranges():
    start = anc.Enhancer(RATE, "iir", band="highpass")
    search = {"cutoff": (500, 3000), "order": (1, 3), "design": None}
    found = tune(PAIRS[:1], RATE, start, "grid", search=search, levels=[2, 3, 6], metrics="lsd")
    cells = [
        {"band": "highpass", "design": design, "order": order, "cutoff": cutoff}
        for design in ("butterworth", "elliptic")
        for order in (1, 2, 3)
        for cutoff in range(500, 3001, 500)
    ]
    best = min(cells, key=lambda cell: scores("lsd", PAIRS[:1], "iir", **cell))
    assert found.options.items() >= best.items()
    assert found.stopped == "complete"


@pytest.mark.parametrize("start", [None, np.zeros(6)], ids=["learned", "nothing"])
def test_a_cancellers_taps_are_tuned_to_the_path(start):
    path, noise = random_paths(1, 1, 6, 0, 0), white(len(CLEAN))
    pairs = [(CLEAN, CLEAN + through(path, noise)[:, 0], noise)]
    canceller = anc.Enhancer(RATE, "nlms", references=1, taps=6)
    found = tune(pairs, RATE, canceller, search="coefficients", start=start)
    np.testing.assert_allclose(found.tuned.coefficients, path, atol=1e-3)
    assert one("snr", CLEAN, anc.enhance(pairs[0][1], RATE, "nlms", noise, **found.options)) > 50


def test_taps_that_are_held_are_refined_from_where_they_are():
    path, noise = random_paths(1, 1, 30, 0, 0), white(len(CLEAN))
    pairs = [(CLEAN, CLEAN + through(path, noise)[:, 0], noise)]
    held = anc.Enhancer(RATE, "nlms", references=1, coefficients=path + 0.01, delay=0, step=0)
    found = tune(pairs, RATE, held, search="coefficients")
    assert found.history[1] == found.baseline > found.fitness + 6


def test_a_grid_reaches_its_last_point_within_the_budget():
    pairs = [(anc.enhance(NOISY, RATE, "iir", cutoff=3000), NOISY)]
    assert (
        tune(pairs, RATE, "iir", "grid", 5, search={"cutoff": (500, 3000)}).options["cutoff"]
        == 3000
    )
    assert tune(pairs, RATE, "iir", evaluations=1).nfev == 1
    assert tune(pairs, RATE, "iir", search="order design").nfev == 2 + 8 * 2


def test_a_controllers_options_are_tuned_on_every_plant_and_noise():
    plants, noises = (
        [small_plant(1, 2, 2), small_plant(1, 2, 2, delay=1)],
        [coloured(3000, seed=n) for n in range(3)],
    )
    start = anc.Controller("fxlms", plants[0], taps=64, step=1e-4)
    found = anc.tune_controller(plants, start, noises[:2], evaluations=30, validation=noises[2])

    def nmses(noises, **options):
        make = functools.partial(anc.Controller, "fxlms", plants[0], **options)
        return [
            anc.simulate(plant, make(), each).nmse.mean() for plant in plants for each in noises
        ]

    assert found.baseline == pytest.approx(np.mean(nmses(noises[:2], taps=64, step=1e-4)))
    assert found.fitness == pytest.approx(np.mean(nmses(noises[:2], **found.options)))
    assert found.fitness < found.baseline - 1
    np.testing.assert_allclose(
        found.validation["fitness"][:, 1], nmses(noises[2:], **found.options)
    )
    assert (found.tuned.taps, found.tuned.step) == (64, found.options["step"])


def test_a_start_that_diverges_is_tuned_into_one_that_does_not():
    noise = 10 * white(len(CLEAN))
    start = anc.Enhancer(RATE, "lms", references=1, step=1)
    found = tune([(CLEAN, CLEAN + noise, noise)], RATE, start, "pso", 40, align=False)
    assert found.baseline == np.inf > found.fitness


def test_an_objective_of_ones_own_needs_no_clean_signal():
    def distance_from_half(enhanced, clean):
        assert clean is None
        return abs(enhanced.std() / NOISY.std() - 0.5)

    pairs = [(None, NOISY)]
    found = anc.tune(
        pairs, RATE, "iir", evaluations=200, objective=distance_from_half, validation=pairs
    )
    assert distance_from_half(found.tuned.process(NOISY), None) == found.fitness < 1e-3
    assert list(found.validation) == ["fitness"]


@pytest.mark.parametrize("method", ["pso", "nelder_mead"])
@pytest.mark.parametrize("count", [1, 4])
def test_the_result_is_the_same_on_any_number_of_threads(method, count):
    search = functools.partial(
        anc.tune, PAIRS[:count], RATE, "wiener", method, 45, metrics="wss stoi"
    )
    first, *others = (search(threads=threads) for threads in (1, 2, 5))
    for other in others:
        np.testing.assert_array_equal(other.history, first.history)
    assert not np.array_equal(search(seed=1).history, first.history)


def test_cancelling_gives_the_best_so_far():
    found = tune(
        PAIRS, RATE, "iir", evaluations=10**6, progress=lambda part: part > 1e-4, validation=PAIRS
    )
    assert (found.stopped, found.validation) == ("cancelled", {})
    assert found.fitness == pytest.approx(-np.mean(scores("snr", PAIRS, "iir", **found.options)))


def test_an_exception_in_the_objective_reaches_the_caller():
    error, calls = LookupError("mine"), []

    def failing(enhanced, clean):
        calls.append(clean)
        if len(calls) == 9:
            raise error
        return 0

    with pytest.raises(LookupError) as raised:
        anc.tune(PAIRS, RATE, "iir", objective=failing)
    assert raised.value is error
    assert len(calls) == 9


def test_ctrl_c_stops_a_run():
    script = """
        import signal, libanc as anc

        signal.signal(signal.SIGALRM, signal.default_int_handler)
        signal.setitimer(signal.ITIMER_REAL, 0.3)
        noise = anc.noise("pink", 1)
        try:
            anc.tune([(noise, noise)], 16000, "iir", "pso", 10**8, metrics="snr")
        except KeyboardInterrupt:
            print("stopped")
    """
    assert run_python(script) == "stopped"


@pytest.mark.parametrize(
    ("cause", "arguments"),
    [
        ("nothing to tune on", {"pairs": []}),
        (r"list of \(clean, noisy\)", {"pairs": PAIRS[0]}),
        (
            "training pair 1: the noisy signal holds NaN",
            {"pairs": [PAIRS[0], (CLEAN, np.nan * NOISY)]},
        ),
        ("12000 frames, but the clean one has 6000", {"pairs": [(CLEAN[:6000], NOISY)]}),
        ("validation case 0.*silent", {"validation": [(0 * CLEAN, NOISY)]}),
        ("snr needs the clean signal", {"pairs": [(None, NOISY)]}),
        ("later than the clean", {"pairs": [(CLEAN, np.roll(NOISY, 300))], "metrics": "llr"}),
        ("takes no reference", {"pairs": [PAIRS[0], (CLEAN, NOISY, NOISY)]}),
        ("has 2 channels, but", {"pairs": [PAIRS[0], (CLEAN, np.c_[NOISY, NOISY])]}),
        ("is for 16000 Hz", {"enhancer": anc.Enhancer(16000)}),
        ("as sos", {"enhancer": anc.Enhancer(RATE, "iir", b=np.ones(5))}),
        ('nearest is "order"', {"search": "ordr"}),
        ("no usual range", {"search": "ripple"}),
        ("no design to search", {"enhancer": anc.Enhancer(RATE, "iir", b=[1]), "search": "order"}),
        ("must lie within 1 to 128", {"search": {"order": (0, 4)}}),
        ("must be finite, and as", {"search": {"order": (4, 1)}}),
        ("searched alone", {"search": {"coefficients": None, "order": (1, 2)}}),
        ("weight -1 of stoi", {"metrics": {"stoi": -1}}),
        ("gives one number", {"metrics": "nmse_over_time"}),
        ("must be a function", {"objective": "stoi"}),
        ("no candidate.*Nyquist", {"search": {"cutoff": (5000, 6000)}}),
        ("no candidate had a finite", {"objective": lambda enhanced, clean: np.nan}),
    ],
)
def test_what_cannot_be_tuned_is_refused_by_name(cause, arguments):
    with refused(cause):
        tune(**{"pairs": PAIRS[:1], "rate": RATE, "enhancer": "iir", "evaluations": 9, **arguments})


@pytest.mark.parametrize("front", [{"decimation": 2}, {"slack": 0.01}, {"internal_model": True}])
def test_a_tuned_controller_has_the_plant_and_the_baseline_of_its_start(front):
    plant, noise = small_plant(1, 1, 2), coloured(3000)
    start = anc.Controller("fxlms", plant, taps=32, **front)
    found = anc.tune_controller(plant, start, noise, evaluations=3)
    assert repr(found.tuned.plant) == repr(plant)
    assert found.baseline == pytest.approx(anc.simulate(plant, start, noise).nmse.mean(), abs=1e-6)
