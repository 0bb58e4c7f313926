"""What each streaming call costs through Python and Lua, beside the same call from C."""

import functools
import os
import subprocess

import numpy as np
import setups
from fxlms import recording, textbook
from native import HERE
from timing import Case, relative_error

import libanc as anc

BLOCK = 32


def process(controller, blocks):
    for first, second, output in blocks:
        controller.process(first, second, out=output)


def halves(controller, blocks):
    for first, second, output in blocks:
        controller.render(first, out=output)
        controller.adapt(second)


def plant_stream(plant, blocks):
    stream = plant.stream()
    for first, second, output in blocks:
        stream.reference(first, out=output)
        stream.process(output, second, out=output)


def from_lua(native, calls, path):
    command = ["lua5.4", HERE / "stream.lua", calls, path, native.folder, str(BLOCK)]
    environment = {**os.environ, "LUA_CPATH": str(native.build / "lua/.libs/?.so")}
    seconds = float(subprocess.check_output(command, env=environment))
    return seconds, anc.read(native.folder / "output.wav")[0]


def from_python(stream, path, blocks, output):
    stream(anc.load(path), blocks)
    return output


def cases(native):
    plant = setups.plant(1, 1)
    signals = recording(plant, 10)
    count, output = len(signals[0]) // BLOCK, np.empty_like(signals[0])
    blocks = list(zip(*(np.split(each, count) for each in (*signals, output)), strict=True))
    for name, samples in zip(("first", "second"), signals, strict=True):
        anc.write(native.folder / f"{name}.wav", samples, plant.rate)
    in_halves = anc.Controller("frequency_fxlms", plant, guard=False)
    canceller = anc.Enhancer(plant.rate, "nlms", references=1)

    for work, calls, stream, thing, each in (
        ("A controller's `process`", "process", process, textbook(plant), 1),
        ("`render` and `adapt`", "halves", halves, in_halves, 2),
        ("An enhancer's `process`", "enhance", process, canceller, 1),
        ("A plant's `reference` and `process`", "plant", plant_stream, plant, 2),
    ):
        path = native.folder / f"{calls}.safetensors"
        from_c = native.in_blocks(thing, *signals, BLOCK, calls, path)
        case = functools.partial(Case, peer="libanc from C", theirs=from_c, per=each * count)
        yield case(
            f"{work}, from Python",
            ours=functools.partial(from_python, stream, path, blocks, output),
        )
        yield case(
            f"{work}, from Lua",
            ours=functools.partial(from_lua, native, calls, path),
            difference=lambda ours, theirs: relative_error(ours[1], theirs),
            clock=lambda answer: answer[0],
        )
