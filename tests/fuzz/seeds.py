"""Usage: seeds.py FOLDER. Writes where the fuzzer starts: inputs, and a dictionary of names."""

import shutil
import sys
from pathlib import Path

import numpy as np
import soundfile

import libanc as anc

GROUPS = "controller", "enhancer", "optimizer", "model", "metric", "call"
ARGUMENTS = "rate", "frames", "inputs", "speakers", "mics", "level", "number"
NUMBERS = "0", "-1", "1e-9", "1e-300", "0.999999", "1e12", "1e300", "inf", "nan", "48000", "1,2"
SMALL = {"crn": "width=1", "auto": "taps=32", "train": "steps=2", "report": "taps=32"}
SMALL |= {
    "identify": "taps=32",
    "sampler": "batch=2 clip_seconds=0.1",
    "field_by_radius": "count=1 shells=1",
}
CONTAINERS = "wav", "rf64", "w64", "aiff", "caf", "au", "flac", "ogg", "mp3"


def values_of(spec):
    ends = [spec[key] for key in ("min", "max", "default") if key in spec]
    lists = ["0.5,1", ",0.5,1"] if spec["type"] == "array" else []
    return [*spec.get("choices", "").split(), *lists, *ends, *([1] * (spec["type"] == "flag"))]


def option_lines():
    for group in GROUPS:
        for name in anc.names(group):
            start = f"{group} {name} {SMALL.get(name, '')}"
            yield f"{start} @rate=8000 @inputs=2 @speakers=2 @mics=2 @level=0.1 @number=1"
            for option, spec in anc.describe(group, name).get("options", {}).items():
                for value in values_of(spec):
                    yield f"{start} {option}={value if isinstance(value, str) else float(value)}"


def write_options(folder):
    lines = list(option_lines())
    for index, line in enumerate(lines):
        (folder / "options" / f"seed-{index}").write_text(line)
    names = {word.split("=")[0] for line in lines for word in line.split()}
    words = [*names, *(f" {name}=" for name in names), *NUMBERS, "F32", "F64", "I64", "BOOL"]
    (folder / "dictionary").write_text("".join(f'"{word}"\n' for word in sorted(words)))


def write_stored(folder):
    for path in (Path(__file__).parents[1] / "stored").iterdir():
        if path.stat().st_size < 16384:
            shutil.copy(path, folder)
    plant = anc.Plant([0, 0, 1], [1, 0.5], 1000, feedback=[0, 0.1])
    for name in set(anc.names("controller")) - {"neural", "custom"}:
        size = {"harmonics": 2} if name == "tonal" else {"taps": 4}
        anc.Controller(name, plant, **size).save(folder / name)
    anc.Controller("fxlms", plant, taps=4, modelling=True, playback=True).save(folder / "front")
    for name in anc.names("enhancer"):
        own = {"references": 1, "taps": 4} if name.endswith(("lms", "rls")) else {}
        anc.Enhancer(1000, name, **own).save(folder / name)
    anc.Model("hybrid", width=2, layers=1, taps=4, layer_taps=4).save(folder / "hybrid")


def write_sounds(folder):
    for container in CONTAINERS:
        soundfile.write(folder / f"seed.{container}", np.sin(np.arange(300)) / 2, 8000)


if __name__ == "__main__":
    root = Path(sys.argv[1])
    for target in ("options", "stored", "sound"):
        (root / target).mkdir(parents=True, exist_ok=True)
    write_options(root)
    write_stored(root / "stored")
    write_sounds(root / "sound")
