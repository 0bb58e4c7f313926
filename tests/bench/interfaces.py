"""What a streaming call costs through each language, beside the same call from C."""

import os
import subprocess

import numpy as np
import setups
from fxlms import recording, textbook
from native import HERE
from timing import Case, relative_error

import libanc as anc

BLOCK = 64


def cases(native):
    plant = setups.plant(1, 1)
    reference, error = recording(plant, 10)
    from_c = native.in_blocks(textbook(plant), reference, error, BLOCK)
    calls, output = len(reference) // BLOCK, np.empty_like(reference)
    blocks = list(zip(*(np.split(each, calls) for each in (reference, error, output)), strict=True))
    work = f"One FxLMS call of {BLOCK} frames, from"

    def from_python():
        controller = textbook(plant)
        for heard, left, played in blocks:
            controller.process(heard, left, out=played)
        return output

    yield Case(f"{work} Python", "libanc from C", from_python, from_c, per=calls)

    anc.write(native.folder / "reference.wav", reference, plant.rate)
    anc.write(native.folder / "error.wav", error, plant.rate)
    environment = {**os.environ, "LUA_CPATH": str(native.build / "lua/.libs/?.so")}

    def from_lua():
        command = ["lua5.4", HERE / "stream.lua", native.folder, str(BLOCK)]
        seconds = float(subprocess.check_output(command, env=environment))
        return seconds, anc.read(native.folder / "output.wav")[0]

    yield Case(
        f"{work} Lua",
        "libanc from C",
        from_lua,
        from_c,
        difference=lambda ours, theirs: relative_error(ours[1], theirs),
        per=calls,
        clock=lambda answer: answer[0],
    )
