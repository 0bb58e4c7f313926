"""Each row of doc/limits.md refuses what is just past it, with little memory and processor time."""

import re
from pathlib import Path

from support import run_python

SET_UP = """
import re, resource, sys
import numpy as np
import libanc as anc

one, noise, point = np.ones((1, 1, 1)), anc.noise("white", 0.1), (1, 1, 1)
plant, room, model = anc.Plant(one, one, 16000), anc.Room((3, 4, 2)), anc.Model("hybrid")
wide = anc.Plant(np.ones((64, 64, 1)), np.ones((64, 64, 1)), 16000)

def fixed(plant=plant, **options):
    return anc.Controller("fixed", plant, **options)

def vast(*shape):
    return np.broadcast_to(np.float32(0.1), shape)

used = int(re.search(r"VmSize:\\s*(\\d+)", open("/proc/self/status").read())[1]) << 10
resource.setrlimit(resource.RLIMIT_AS, (used + (400 << 20),) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
for call in sys.argv[1:]:
    try:
        eval(call)
        print("taken")
    except anc.Error as problem:
        print(problem)
"""

# The start of a row, and calls that pass it.
PAST = {
    "References; loudspeakers": [
        "anc.Plant(np.ones((65, 1, 1)), one, 16000)",
        "anc.Plant(one, np.ones((65, 1, 1)), 16000)",
        "anc.Enhancer(16000, references=65)",
        "anc.excitation(65)",
    ],
    "Microphones": [
        "room.rir(point, [(2, 2, 1)] * 4097)",
        "anc.Enhancer(16000, channels=4097)",
        "anc.sphere(point, 0.1, 4097)",
    ],
    "Taps of a path": [
        "fixed(taps=2**20 + 1)",
        "fixed(lookahead=2**20 + 1)",
        "anc.Plant(one, one, 16000, delay=2**20)",
        "anc.read_plant('paths.npz', 16000, taps=2**31)",
        "anc.identify(noise, noise, 16000, 2**20 + 1)",
    ],
    "Taps of an RLS": ["anc.Enhancer(16000, 'rls', references=2, taps=2049)"],
    "Order of": [
        "anc.Enhancer(16000, 'iir', order=129)",
        "anc.Enhancer(16000, 'iir', sos=[[1, 0, 0, 1, 0, 0]] * 129)",
        "anc.Enhancer(16000, 'iir', b=[1] * 4097)",
    ],
    "Rate": ["anc.resample(noise, 16000, 768001)", "anc.Enhancer(999)"],
    "Images": ["anc.Room((3, 4, 2), t60=60).rir(point, (2, 2, 1), taps=2**20)"],
    "Memory": [
        "fixed(wide, taps=2**20)",
        "anc.Controller('auto', wide, taps=2**20)",
        "fixed(wide, slack=10)",
        "anc.design(wide, vast(400, 64), taps=2**20)",
        "anc.Enhancer(16000, 'nlms', 4096, 64, taps=2**20)",
        "anc.Model('hybrid', speakers=64, width=64, layer_taps=2**20)",
        "anc.train(anc.Model('crn'), plant, noise, clip_seconds=3600)",
        "anc.Sampler(plant, noise, batch=4096, clip_seconds=3600).draw(0)",
        "anc.simulate(plant, fixed(), vast(2**31 + 1))",
        "anc.noise('pink', 1e6)",
        "anc.resample(vast(2**23), 1000, 768000)",
        "room.plant([point] * 64, (2, 1, 1), [(2, 2, 1)] * 4096, taps=2**14)",
    ],
    "Plants, recordings": ["anc.design([plant] * (2**20 + 1), noise)"],
    "A model's width": [
        "anc.Model('crn', width=65)",
        "anc.Model('hybrid', layers=33)",
        "anc.Sampler(plant, noise, batch=4097)",
        "anc.train(model, plant, noise, 10**7 + 1)",
    ],
    "Decimation": ["fixed(decimation=17)", "fixed(slack=10.1)"],
    "Metrics in": ["anc.Scorer(noise, 16000, ['snr'] * 65)"],
    "Variables": ["anc.Optimizer([(0, 1)] * 4097)", "anc.Optimizer([(0, 1)], population=4097)"],
    "Evaluations": [
        "anc.Optimizer([(0, 1)], evaluations=10**8 + 1)",
        "anc.grid_search(print, {'a': range(1025), 'b': range(1024)}, seeds=1)",
    ],
    "Threads": ["anc.design(plant, noise, threads=257)"],
    "Seed": ["anc.noise('white', 1, seed=2**53)"],
    "A sample or tap": ["fixed().process([2e12])"],
}


def test_every_documented_limit_is_tried():
    page = (Path(__file__).parents[2] / "doc/limits.md").read_text()
    rows = re.findall(r"^\| (.*?) \|", page, re.MULTILINE)[2:]
    assert len(rows) == len(PAST)
    assert all(row.startswith(start) for row, start in zip(rows, PAST, strict=True))


def test_each_is_refused_as_a_limit_under_a_cap_on_memory_and_time():
    calls = [call for calls in PAST.values() for call in calls]
    answers = dict(zip(calls, run_python(SET_UP, *calls).splitlines(), strict=True))
    assert {
        call: text for call, text in answers.items() if not re.search("limit|within", text)
    } == {}
