"""Watching and stopping long calls."""

import threading

import numpy as np
import pytest
from support import MICS, SIZE, SOURCE, SPEAKERS, paper_plant, refused, run_python, white

import libanc as anc

PLANT, NOISE = paper_plant(2, 2), white(100000)

LONG_CALLS = {
    "rir": lambda **options: anc.Room(SIZE, 0.5).rir(SOURCE, MICS, **options),
    "plant": lambda **options: anc.Room(SIZE, 0.4).plant(SOURCE, SPEAKERS, MICS, **options),
    "design": lambda **options: anc.design(PLANT, NOISE, **options),
    "simulate": lambda **options: anc.simulate(
        PLANT, anc.Controller("fxlms", PLANT), NOISE, **options
    ),
}
each_call = pytest.mark.parametrize("call", LONG_CALLS.values(), ids=LONG_CALLS)


@each_call
def test_progress_rises_to_one_on_the_calling_thread(call):
    reports = []
    call(progress=lambda done: reports.append((done, threading.get_ident())), threads=3)
    fractions, threads = zip(*reports, strict=True)
    assert list(fractions) == sorted(fractions)
    assert 0 <= fractions[0] < fractions[-1] == 1
    assert set(threads) == {threading.get_ident()}


@each_call
def test_returning_true_cancels_at_once(call):
    reports = []
    with refused("cancelled"):
        call(progress=lambda done: reports.append(done) or True, threads=3)
    assert len(reports) == 1


@each_call
def test_an_exception_in_progress_reaches_the_caller(call):
    with pytest.raises(ZeroDivisionError):
        call(progress=lambda done: done / 0, threads=3)


def test_a_cancelled_simulation_leaves_the_controller_as_it_was():
    controller = anc.Controller("fxlms", PLANT)
    with refused("cancelled"):
        anc.simulate(PLANT, controller, NOISE, progress=lambda done: done > 0.5)
    assert not controller.coefficients.any()


def test_ctrl_c_stops_a_long_call():
    # Left alone, the call would run for many minutes, and it would change the coefficients.
    script = """
        import os, signal, threading
        import numpy as np
        import libanc as anc

        signal.signal(signal.SIGINT, signal.default_int_handler)
        plant = anc.Plant(np.ones((1, 4, 2)), np.ones((4, 4, 2)), 16000)
        controller = anc.Controller("fxlms", plant, taps=2**18)
        noise = anc.noise("white", 100)
        try:
            threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
            anc.simulate(plant, controller, noise)
        except KeyboardInterrupt:
            print("interrupted; learned:", controller.coefficients.any())
    """
    assert run_python(script) == "interrupted; learned: False"


def test_only_true_cancels_and_not_the_count_that_a_write_gives():
    assert anc.minimize(sum, [(0, 1)], "pso", 100, progress=lambda done: 7).nfev == 100
    assert (
        anc.minimize(sum, [(0, 1)], "pso", 10**7, progress=lambda d: np.float64(d) > 0).nfev < 1e7
    )
