"""Sweeps, and the cells that they keep."""

import os
import sys
import types
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support import refused

import libanc as anc

GAIN = 1


def product(a, b):
    return a * b, os.getpid()


def scaled(file, factor):
    with open(Path(file).with_suffix(".log"), "a") as log:
        log.write(f"{factor} ")
    return GAIN * int(Path(file).read_text()) // factor


@pytest.fixture
def sweep(tmp_path):
    """Gives the results, and the factors that were really run."""
    (tmp_path / "in.txt").write_text("12")

    def run(*factors, **options):
        (tmp_path / "in.log").write_text("")
        grid = {"file": [tmp_path / "in.txt"], "factor": factors}
        with ThreadPoolExecutor(1) as pool:
            done = anc.sweep(scaled, grid, tmp_path / "cells", executor=pool, **options)
        return [case["result"] for case in done], (tmp_path / "in.log").read_text().split()

    return run


def test_every_combination_runs_in_other_processes():
    done = anc.sweep(product, {"a": [1, 2], "b": [3, 5]})
    assert [case["result"][0] for case in done] == [3, 5, 6, 10]
    assert os.getpid() not in [case["result"][1] for case in done]


def test_what_finished_beside_a_failure_is_kept(sweep):
    with pytest.raises(ZeroDivisionError):
        sweep(1, 0, 2)
    assert sweep(1, 2, 3) == ([12, 6, 4], ["3"])


def test_a_cancelled_sweep_resumes(sweep):
    with refused("cancelled"):
        sweep(1, 2, progress=lambda _: True)
    results, run = sweep(1, 2)
    assert (results, len(run)) == ([12, 6], 1)


def test_a_changed_file_or_constant_is_never_served_from_an_old_cell(sweep, tmp_path, monkeypatch):
    assert sweep(2) == ([6], ["2"])
    before = (tmp_path / "in.txt").stat()
    (tmp_path / "in.txt").write_text("24")
    os.utime(tmp_path / "in.txt", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert sweep(2) == ([12], ["2"])
    monkeypatch.setitem(globals(), "GAIN", 3)
    assert sweep(2) == ([36], ["2"])


def test_a_damaged_cell_is_run_again(sweep, tmp_path):
    sweep(2)
    (cell,) = (tmp_path / "cells").iterdir()
    cell.write_bytes(cell.read_bytes()[:2])
    assert sweep(2) == ([6], ["2"])


@pytest.mark.parametrize(
    "source",
    [
        "import functools\n@functools.cache\ndef f(): return N\ndef trial(): return f()",
        "class A:\n  def f(self): return N\nclass B(A): pass\ndef trial(): return B().f()",
        "import numpy\n@numpy.errstate(all='ignore')\ndef trial(): return N",
        "class A:\n  @staticmethod\n  def f(): return N\ndef trial(): return A.f()",
        "class A:\n  @classmethod\n  def f(cls): return N\ndef trial(): return A.f()",
        "class A:\n  @property\n  def f(self): return N\ndef trial(): return A().f",
        "class A:\n  text = 'N'\ndef trial(): return int(A.text)",
        "class A:\n  def f(self): return N\ntrial = A().f",
        "import dataclasses, pathlib\n@dataclasses.dataclass\nclass A:\n  file: pathlib.Path\n"
        "a = A(pathlib.Path('n.txt'))\ndef trial(): return int(a.file.read_text())",
        "import study\nstudy.gain = N\ndef trial(): return study.gain",
    ],
)
def test_a_change_within_a_class_wrapper_or_module_is_seen(tmp_path, monkeypatch, source):
    monkeypatch.chdir(tmp_path)
    for n in 1, 2, 1:
        Path("n.txt").write_text(str(n))
        monkeypatch.setitem(sys.modules, "study", module := types.ModuleType("study"))
        module.__file__ = str(tmp_path / "study.py")
        exec(source.replace("N", str(n)), vars(module))
        with ThreadPoolExecutor(1) as pool:
            assert anc.sweep(module.trial, [{}], "cells", executor=pool) == [{"result": n}]
    assert len(os.listdir("cells")) == 2


def test_an_installed_function_counts_by_its_closure_too(tmp_path, monkeypatch):
    monkeypatch.setattr("libanc._fingerprint._INSTALLED", (str(Path(__file__).parent),))

    def times(factor):
        return lambda value: factor * value

    with ThreadPoolExecutor(1) as pool:
        done = [anc.sweep(times(n), {"value": [2]}, tmp_path, executor=pool) for n in (3, 4)]
    assert [cases[0]["result"] for cases in done] == [6, 8]


def test_helpers_that_all_name_each_other_are_digested_once_each(tmp_path):
    helpers = []
    helpers += [lambda: len(helpers) for _ in range(30)]
    with ThreadPoolExecutor(1) as pool:
        assert anc.sweep(lambda: helpers[0](), [{}], tmp_path, executor=pool)[0]["result"] == 30
