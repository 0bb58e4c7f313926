"""The process around the library: threads, forks, locales, folders, and caps on its resources."""

import contextlib
import os
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from support import RATE, run_python, small_plant, white

import libanc as anc

NOISE = white(2000)


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def a_reader():
    anc.write("in.wav", np.tile(NOISE, 500), RATE)
    return anc.Reader("in.wav")


HANDLES = {
    "controller": (
        lambda: anc.Controller("auto", small_plant()),
        lambda x: x.process(NOISE, NOISE),
    ),
    "plant": (small_plant, lambda x: x.stream().process(NOISE)),
    "stream": (lambda: small_plant().stream(), lambda x: x.process(NOISE)),
    "enhancer": (lambda: anc.Enhancer(RATE), lambda x: x.process(NOISE)),
    "scorer": (lambda: anc.Scorer(NOISE, RATE, "llr"), lambda x: x.score(NOISE)),
    "model": (anc.Model.bundled, lambda x: anc.Controller("neural", small_plant(), model=x)),
    "optimizer": (lambda: anc.Optimizer([(0, 1)], evaluations=10**6), lambda x: x.ask()),
    "sampler": (lambda: anc.Sampler(small_plant(), NOISE, batch=1), lambda x: x.draw(0)),
    "reader": (a_reader, lambda x: x.read(100)),
    "writer": (lambda: anc.Writer("out.wav", RATE), lambda x: x.write(NOISE)),
}


@pytest.mark.parametrize("kind", HANDLES)
def test_a_handle_that_threads_share_and_close_works_or_says_why_not(kind):
    make, use = HANDLES[kind]
    shared, start = make(), threading.Barrier(3)

    def work(closes):
        start.wait()
        outcomes, rounds = set(), 0
        while "closed" not in outcomes:
            rounds += 1
            if rounds > 20 and not closes:  # two that never pause could keep it busy for ever
                time.sleep(rounds * 1e-4)
            try:
                use(shared)
                outcomes.add("done")
                if closes:
                    shared.close()
            except anc.Error as problem:
                outcomes.add(next(w for w in ("busy", "closed", "finished") if w in str(problem)))
                with contextlib.suppress(anc.Error):
                    if closes and "done" in outcomes:
                        shared.close()
        return outcomes

    with ThreadPoolExecutor(3) as pool:
        assert "done" in set.union(*pool.map(work, [False, False, True]))


def test_a_child_that_is_forked_while_a_thread_plans_and_opens_can_do_so_too():
    script = """
        import os, signal, threading, warnings
        import libanc as anc

        warnings.simplefilter("ignore", DeprecationWarning)
        anc.write("a.wav", [0.0], 8000)

        def work():
            anc.Enhancer(96000)
            anc.read("a.wav")

        def keep_working():
            while True:
                work()

        threading.Thread(target=keep_working, daemon=True).start()
        endings = set()
        for _ in range(100):
            if not (child := os.fork()):
                signal.alarm(20)
                work()
                os._exit(0)
            endings.add(os.waitpid(child, 0)[1])
            if endings != {0}:
                break
        print(endings, flush=True)
        os._exit(0)
    """
    assert run_python(script) == "{0}"


def test_a_child_that_drops_its_parents_writer_leaves_the_recording_whole():
    script = """
        import os, warnings
        import libanc as anc

        warnings.simplefilter("ignore", DeprecationWarning)
        with anc.Writer("a.flac", 8000) as writer:
            writer.write([0.5] * 9000)
            if not (child := os.fork()):
                writer.discard()
                os._exit(0)
            os.waitpid(child, 0)
            writer.write([0.25] * 9000)
    """
    run_python(script)
    np.testing.assert_array_equal(anc.read("a.flac")[0], np.repeat([0.5, 0.25], 9000))


def test_a_writer_keeps_its_place_when_the_working_folder_changes(tmp_path):
    with anc.Writer("a.wav", RATE) as writer:
        os.mkdir("below")
        os.chdir("below")
        writer.write(NOISE)
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["a.wav", "below"]
    np.testing.assert_array_equal(anc.read(tmp_path / "a.wav")[0], NOISE)


def test_a_pipe_that_waits_for_its_writer_holds_up_no_other_file():
    script = """
        import os, signal, time
        from concurrent.futures import ThreadPoolExecutor
        import libanc as anc

        signal.alarm(60)
        anc.write("a.wav", [0.5] * 10, 8000)
        os.mkfifo("pipe")
        with ThreadPoolExecutor(1) as pool:
            piped = pool.submit(anc.read, "pipe")
            with open("pipe", "wb") as pipe, open("a.wav", "rb") as file:
                time.sleep(0.2)
                anc.read("a.wav")
                pipe.write(file.read())
            print(len(piped.result()[0]))
    """
    assert run_python(script) == "10"


LOCALISED = """
    import locale, pathlib, sys
    import libanc as anc
    from libanc import cli

    locale.setlocale(locale.LC_ALL, sys.argv[1])
    print(locale.localeconv()["decimal_point"])
    room = anc.Room((3, 4.5, 2), t60=0.15)
    plant, noise = room.plant((1.5, 1, 1), (1.5, 2.5, 1), (1.5, 3, 1), 256), anc.noise("pink", 1)
    anc.Controller("fxlms", plant, step=0.125).save("controller")
    anc.export("paths.h", plant.secondary, plant.rate)
    anc.write("A.AIFF", noise, plant.rate)
    pathlib.Path("paths.csv").write_text("primary,secondary\\n0.5,1.5\\n0.25,1e-3\\n")
    print(anc.load("controller"), anc.read_plant("paths.csv", 8000).secondary)
    print(pathlib.Path("controller").read_bytes(), pathlib.Path("paths.h").read_text())
    print(anc.report(plant, noise, milliseconds=1))
    cli.main("simulate room pink -c fxlms --set step=0.01 --csv".split())
    for call in lambda: room.rir((9.5, 1, 1), (1, 1, 1)), lambda: anc.sphere((0, 0, 0), 1, 1.5):
        try:
            call()
        except anc.Error as problem:
            print(problem)
"""


@pytest.mark.parametrize("language", ["de_DE", "tr_TR"])
def test_a_decimal_comma_in_the_locale_changes_no_file_and_no_text(language, tmp_path, monkeypatch):
    subprocess.run(["localedef", "-i", language, "-f", "UTF-8", tmp_path / language], check=True)
    monkeypatch.setenv("LOCPATH", str(tmp_path))
    plain, local = (run_python(LOCALISED, name) for name in ("C", language))
    assert (plain[0], local[0]) == (".", ",")
    assert local[1:] == plain[1:]


SAVES = {
    "a.safetensors": "plant.save(path)",
    "a.wav": "anc.write(path, plant.secondary.ravel(), 8000)",
    "a.h": "anc.export(path, plant.secondary, 8000)",
    "a.png": "plant.plot(path)",
    "a.checkpoint": "anc.train(anc.Model('hybrid'), plant, noise, 1, checkpoint=path + 'x')",
}


@pytest.mark.parametrize("name", SAVES)
def test_a_full_disk_is_named_and_leaves_only_the_old_file(name):
    script = f"""
        import resource, signal, sys
        import matplotlib.figure
        import libanc as anc

        path, noise = sys.argv[1], anc.noise("pink", 0.5)
        plant = anc.Plant(noise, noise, 16000)
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))
        try:
            {SAVES[name]}
        except anc.Error as problem:
            print(problem)
    """
    Path(name).write_text("old")
    message = run_python(script, name)
    assert name in message
    assert "File too large" in message
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [(name, "old")]


def test_a_header_is_written_through_a_link_with_its_permissions_kept(plant):
    Path("real.h").touch(0o600)
    Path("link.h").symlink_to("real.h")
    anc.export("link.h", plant.secondary, RATE)
    assert Path("link.h").is_symlink()
    assert Path("real.h").stat().st_mode & 0o777 == 0o600
    assert "#define" in Path("real.h").read_text()
