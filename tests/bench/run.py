"""Times libanc and its peers in turn, on one thread, and prints a Markdown table."""

import argparse
import os
import platform
import sys
from importlib import metadata
from pathlib import Path

# The peers' libraries read these when they load.
os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1")
os.environ.update(PRA_NUM_THREADS="1", RAYON_NUM_THREADS="1")

import attenuation
import bbob
import commands
import controllers
import design
import enhancers
import filters
import fxlms
import interfaces
import networks
import quality
import rooms
import scores
import searches
import survey
import threadpoolctl
import threads
import trained
import tuning
from native import Native
from timing import HEADER, race

import libanc as anc

SUITES = {
    module.__name__: module
    for module in (
        rooms,
        design,
        fxlms,
        controllers,
        filters,
        networks,
        scores,
        enhancers,
        searches,
        interfaces,
        commands,
        threads,
    )
}
TABLES = {
    "attenuation": lambda corpus, _: attenuation.table(corpus),
    "controllers": controllers.tables,
    "quality": quality.tables,
    "trained": trained.tables,
    "tuning": tuning.tables,
}
OTHERS = {"bbob": bbob.table, "survey": survey.table}


def machine():
    cpuinfo = Path("/proc/cpuinfo")
    lines = cpuinfo.read_text().splitlines() if cpuinfo.exists() else []
    names = [line.split(":")[1].strip() for line in lines if line.startswith("model name")]
    info = anc.build_info()
    packages = (
        "numpy",
        "scipy",
        "rir-generator",
        "pyroomacoustics",
        "adafilt",
        "pesq",
        "pystoi",
        "noisereduce",
        "padasip",
        "pyswarms",
        "niapy",
        "cma",
        "onnxruntime",
        "torch",
    )
    versions = [f"{name} {metadata.version(name)}" for name in packages]
    blas = {
        f"OpenBLAS {each['version']} ({each['architecture']})"
        for each in threadpoolctl.threadpool_info()
        if each["internal_api"] == "openblas"
    }
    return (
        f"{names[0] if names else platform.machine()}, {os.cpu_count()} cores. "
        f"libanc {info['version']} on {info['simd']} and {info['fft']}.\n"
        f"{', '.join(versions)};\n{', '.join(sorted(blas))}.\n"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the folder in which the library was built")
    parser.add_argument(
        "suites", nargs="*", help=f"any of: {', '.join({**SUITES, **TABLES, **OTHERS})}"
    )
    parser.add_argument("--rounds", type=int, default=7)
    arguments = parser.parse_args()
    if unknown := set(arguments.suites) - {*SUITES, *TABLES, *OTHERS}:
        parser.error(f"no suite is named {', '.join(sorted(unknown))}")

    native = Native(arguments.build.resolve())
    print(machine(), HEADER, sep="\n")
    agreed = True
    for name in [name for name in SUITES if name in (arguments.suites or SUITES)]:
        for case in SUITES[name].cases(native):
            row, agrees = race(case, arguments.rounds)
            agreed &= agrees
            print(row, flush=True)
    for name, table in TABLES.items():
        if "ANC_CORPUS" in os.environ and name in (arguments.suites or TABLES):
            print("", *table(Path(os.environ["ANC_CORPUS"]), native), sep="\n")
    for name in [name for name in OTHERS if name in (arguments.suites or OTHERS)]:
        print("", *OTHERS[name](), sep="\n")
    return 0 if agreed else 1


if __name__ == "__main__":
    sys.exit(main())
