"""Each command of `anc`, as a process of its own, beside the same job in a running Python."""

import subprocess
import sys

import setups
from timing import Case

import libanc as anc

RATE = setups.RATE


def command(folder, line):
    words = [sys.executable, "-m", "libanc", *line.split()]
    return lambda: subprocess.run(words, cwd=folder, check=True, capture_output=True)


def cases(native):
    folder = native.folder / "commands"
    for name in ("clean", "noisy"):
        (folder / name).mkdir(parents=True, exist_ok=True)
    pairs = [setups.noisy_speech(3, RATE, seed) for seed in range(300)]
    for n, pair in enumerate(pairs):
        for name, samples in zip(("clean", "noisy"), pair, strict=True):
            anc.write(folder / name / f"{n:03}.wav", samples, RATE)
    plant, noise, long = setups.plant(2, 2), setups.noise(60), setups.noisy_speech(1800, RATE)[1]
    plant.save(folder / "plant.safetensors")
    anc.write(folder / "noise.wav", noise, RATE)
    anc.write(folder / "long.wav", long, RATE)
    metrics = "pesq_wb,covl,stoi"

    for work, line, call in (
        (
            "`anc enhance`, 3 s",
            "enhance noisy/000.wav out.wav",
            lambda: anc.enhance(pairs[0][1], RATE),
        ),
        ("`anc enhance`, 30 min", "enhance long.wav out.wav", lambda: anc.enhance(long, RATE)),
        (
            "`anc score`, 300 pairs of 3 s",
            f"score clean noisy --metrics {metrics}",
            lambda: anc.score_batch(pairs, RATE, metrics),
        ),
        (
            "`anc simulate`, 1×2×2, 60 s",
            "simulate plant.safetensors noise.wav",
            lambda: anc.simulate(plant, anc.Controller("auto", plant), noise),
        ),
    ):
        yield Case(work, "the call, on arrays", command(folder, line), call, difference=None)
