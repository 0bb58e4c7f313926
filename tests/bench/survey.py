"""Every feature on a tiny input, a usual one and ten times that: its time, and its peak memory.

Run alone, it surveys whichever build Python imports, on the tier that ANC_SIMD allows. Arguments
choose the jobs whose names hold them.
"""

import ctypes
import multiprocessing
import re
import sys
import time
from pathlib import Path

from survey_jobs import JOBS
from timing import duration

HEADER = (
    "| Job | Sizes | Tiny | Usual | Ten times | Growth | Memory | Ten times |\n"
    "| --- | --- | ---: | ---: | ---: | ---: | ---: | ---: |"
)
SECONDS, LEAST_RUNS = 0.2, 2


def resident(name):
    return 1024 * int(re.search(rf"{name}:\s+(\d+)", Path("/proc/self/status").read_text())[1])


def measure(job, size):
    """The least processor time of a run, and the most memory that the first one added."""
    (tiny, _), make = JOBS[job]
    make(tiny)()  # so that the code is already in memory
    run = make(size)
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")  # forgets the peak so far
    before, times, added = resident("VmRSS"), [], 0
    while sum(times) < SECONDS or len(times) < LEAST_RUNS:
        start = time.process_time()
        run()
        times.append(time.process_time() - start)
        added = added if len(times) > 1 else resident("VmHWM") - before
    return min(times), added


def row(job):
    tiny, usual = JOBS[job][0]
    sizes = tiny, usual, 10 * usual
    with multiprocessing.get_context("fork").Pool(1, maxtasksperchild=1) as pool:
        times, memory = zip(*(pool.apply(measure, (job, size)) for size in sizes), strict=True)
    cells = [job, ", ".join(f"{size:g}" for size in sizes), *map(duration, times)]
    cells += [f"{times[2] / times[1]:.1f}", *(f"{each / 1e6:.1f} MB" for each in memory[1:])]
    return f"| {' | '.join(cells)} |"


def table(words=()):
    yield HEADER
    yield from (row(job) for job in JOBS if not words or any(word in job for word in words))


if __name__ == "__main__":
    for line in table(sys.argv[1:]):
        print(line, flush=True)
