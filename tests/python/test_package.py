"""Importing, help and the catalog."""

import doctest
import importlib.resources
import pydoc
import re
from pathlib import Path

import pytest
from support import refused, run_python

import libanc as anc

DOCUMENTED = {
    "controller": anc.Controller,
    "enhancer": anc.enhance,
    "optimizer": anc.minimize,
    "minimize": anc.minimize,
    "grid_search": anc.grid_search,
    "tune": anc.tune,
    "field_at": anc.QuietZone.nmse_at,
    "field_by_radius": anc.QuietZone.score,
    "model": anc.Model,
    "sampler": anc.Sampler,
    "gradients": anc.Sampler.gradients,
    "train": anc.train,
    "excitation": anc.excitation,
    "identify": anc.identify,
    "report": anc.report,
    "room": anc.Room,
    "rir": anc.Room.rir,
    "room_plant": anc.Room.plant,
    "sphere": anc.sphere,
    "plant": anc.Plant,
    "design": anc.design,
    "simulate": anc.simulate,
    "score": anc.score,
    "score_batch": anc.score_batch,
    "mix": anc.mix,
    "noise": anc.noise,
    "read": anc.read,
    "write": anc.write,
}


def test_importing_is_quiet_and_leaves_out_the_heavy_packages():
    script = """
        import sys
        import libanc
        print([name for name in ("matplotlib", "scipy", "torch", "tqdm") if name in sys.modules])
    """
    assert run_python(script) == "[]"


def test_calls_leave_denormal_numbers_working():
    script = """
        import sys
        import libanc as anc
        plant = anc.Plant([0, 1], [1], 16000)
        anc.simulate(plant, anc.Controller("fxlms", plant), anc.noise("pink", 0.1))
        anc.Controller("fixed", plant).process([1])
        print(sys.float_info.min / 2 * 2 == sys.float_info.min)
    """
    assert run_python(script) == "True"


def test_the_package_is_typed_and_versioned():
    for name in ("py.typed", "_core.pyi"):
        assert (importlib.resources.files(anc) / name).is_file()
    assert re.fullmatch(r"\d+\.\d+\.\d+", anc.__version__)


def test_the_example_in_the_package_docstring_runs():
    failed, attempted = doctest.testmod(anc)
    assert attempted > 0
    assert failed == 0


@pytest.mark.parametrize("name", anc.__all__)
def test_every_public_name_has_a_docstring(name):
    assert getattr(anc, name).__doc__


@pytest.mark.parametrize(
    ("group", "name"),
    [
        (group, name)
        for group in ("call", "controller", "enhancer", "model", "optimizer")
        for name in anc.names(group)
    ],
)
def test_help_describes_every_option(group, name):
    thing = DOCUMENTED[name if group == "call" else group]
    text = "".join(pydoc.plain(pydoc.render_doc(thing)).replace("|", "").split())
    options = anc.describe(group, name)["options"]
    assert options
    for option, spec in options.items():
        assert f"{option}({spec['type']}" in text
        assert "".join(spec["description"].split()) in text


def test_help_shows_short_names_for_types():
    assert "numpy._typing" not in pydoc.render_doc(anc)


def test_help_lists_the_values_of_a_choice():
    assert "pcm24" in anc.write.__doc__


def test_the_catalog_lists_the_algorithms_and_metrics():
    assert {"fxlms", "fixed", "custom"} <= set(anc.names("controller"))
    assert {"nmse", "snr", "band_reduction"} <= set(anc.names("metric"))
    assert anc.describe("metric", "nmse")["better"] == "lower"
    assert anc.describe("controller", "fxlms")["state"]["coefficients"]["learned"] is True


@pytest.mark.parametrize("name", ["fxlms", "fixed"])
def test_a_controller_does_what_the_catalog_says_of_its_options(plant, name):
    controller = anc.Controller(name, plant)
    for option, spec in anc.describe("controller", name)["options"].items():
        if spec["type"] == "array":
            continue
        value = getattr(controller, option)
        assert value == spec.get("default", value)
        if spec["live"]:
            setattr(controller, option, value)
        else:
            with refused("not live"):
                setattr(controller, option, value)
        if "min" in spec:
            with refused(f"{option} .* too small"):
                anc.Controller(name, plant, **{option: spec["min"] - 1})


def test_build_info_gives_the_documented_limits():
    limits = anc.build_info()["limits"]
    documented = {"references": 64, "speakers": 64, "mics": 4096, "taps": 2**20, "bytes": 2**33}
    assert documented.items() <= limits.items()


def test_the_statuses_are_those_of_the_header():
    header = (Path(__file__).parents[2] / "include/anc/status.h").read_text()
    declared = {name: int(code) for name, code in re.findall(r"ANC_ERR_(\w+) = (\d+)", header)}
    assert {status.name: status.value for status in anc.Status} == declared
