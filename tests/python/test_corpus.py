"""Real recordings and measured paths, against published and independently computed results."""

import csv
import functools

import numpy as np
import pytest
import soundfile
from scipy import io
from support import RATE, nmse, paper_plant

import libanc as anc

NOISES = ["babble", "engine", "factory1", "factory2", "pink", "volvo"]


@pytest.fixture(scope="module")
def noises(corpus):
    return {name: anc.read(corpus / "noise" / f"{name}.flac")[0] for name in NOISES}


@pytest.fixture(scope="module")
def training(corpus):
    return [anc.read(path)[0] for path in sorted(corpus.glob("noise-train/*/*.flac"))]


@functools.cache
def measured_rig(corpus):
    def path(name):
        return io.loadmat(corpus / "paths" / "ntu-1x4x4" / f"{name}.mat")[name].ravel()

    primary = [[path(f"P{mic}") for mic in "1234"]]
    return anc.Plant(primary, [[path(f"S{j}{mic}") for mic in "1234"] for j in "1234"], RATE)


@pytest.mark.parametrize("lookahead", [0, 320])
@pytest.mark.parametrize("mics", [1, 2, 3])
@pytest.mark.parametrize("speakers", [1, 2, 3])
def test_design_reaches_the_reference_table(corpus, noises, training, speakers, mics, lookahead):
    with (corpus / "reference" / "multipoint.tsv").open() as table:
        rows = {
            (row["setup"], row["lookahead"]): row for row in csv.DictReader(table, delimiter="\t")
        }
    row = rows[f"1x{speakers}x{mics}", str(lookahead)]
    plants = [paper_plant(speakers, mics, t60) for t60 in (0.15, 0.175, 0.2, 0.225, 0.25)]
    controller = anc.design(plants, training, taps=int(row["taps"]), lookahead=lookahead)
    for name in ("babble", "factory2", "factory1", "engine"):
        clips = [noises[name][start : start + 48000] for start in (160000, 208000, 256000)]
        ours = np.mean([anc.simulate(plants[2], controller, x, lookahead).nmse for x in clips], 0)
        assert (ours <= np.array(row[name].split(), float) + 0.3).all(), name


def test_default_fxlms_reaches_the_papers_figure_on_babble(noises):
    plant = paper_plant()
    run = anc.simulate(plant, anc.Controller("fxlms", plant), noises["babble"][: 3 * RATE])
    assert run.nmse[0] <= -5.8


SET_UPS = {
    "1x1x1": lambda corpus: paper_plant(),
    "1x2x1": lambda corpus: paper_plant(2, 1),
    "1x3x3": lambda corpus: paper_plant(3, 3),
    "delayed": lambda corpus: paper_plant(delay=60),
    "hall": lambda corpus: anc.Room((7, 9, 3.2), t60=0.5).plant(
        (1, 2, 1.5), [(4, 6, 1.2), (4.6, 5.5, 1.4)], [(4.5, 6.6, 1.3), (5, 6.4, 1.3)], taps=2048
    ),
    "measured": measured_rig,
}


@pytest.mark.parametrize("name", NOISES)
@pytest.mark.parametrize("set_up", SET_UPS)
def test_default_fxlms_never_diverges(corpus, noises, set_up, name):
    plant = SET_UPS[set_up](corpus)
    run = anc.simulate(plant, anc.Controller("fxlms", plant), noises[name])
    whole = len(run.error) // RATE * RATE
    error, disturbance = (
        x[:whole].reshape(whole // RATE, -1).T for x in (run.error, run.disturbance)
    )
    by_second = nmse(error, disturbance)
    assert by_second.max() < 1
    assert by_second[-5:].mean() < 0


def test_every_unusual_container_reads_as_soundfile_reads_it(corpus):
    paths = sorted(corpus.glob("containers/*.wav"))
    assert len(paths) >= 14
    for path in paths:
        expected, expected_rate = soundfile.read(path, dtype="float32")
        samples, rate = anc.read(path)
        assert rate == expected_rate, path.name
        np.testing.assert_array_equal(samples, expected, path.name, strict=True)
