"""Builds the C side of the comparisons for this very processor, and calls it."""

import ctypes
import subprocess
from pathlib import Path

import numpy as np

HERE = Path(__file__).resolve().parent
ARRAYS = ("primary", "secondary", "reference", "error", "filtered", "weights", "output")


class BlasLoop(ctypes.Structure):
    _fields_ = (
        *((name, ctypes.c_int) for name in ("speakers", "mics", "taps", "frames", "matrices")),
        ("step", ctypes.c_float),
        *((name, ctypes.c_void_p) for name in ARRAYS),
    )


def aligned(values):
    """A float32 copy that starts on a cache line, as BLAS likes it."""
    memory = np.empty(values.size + 16, np.float32)
    start = -memory.ctypes.data % 64 // 4
    copy = memory[start : start + values.size].reshape(values.shape)
    copy[...] = values
    return copy


class Native:
    def __init__(self, build):
        self.build = build
        self.folder = build / "bench"
        self.folder.mkdir(exist_ok=True)
        blas = subprocess.check_output(["pkg-config", "--cflags", "--libs", "openblas"], text=True)
        library, libs = self.folder / "native.so", build / ".libs"
        flags = [
            "-O3",
            "-Wno-deprecated-declarations",
            "-march=native",
            "-shared",
            "-fPIC",
            f"-I{HERE.parents[1] / 'include'}",
        ]
        links = [
            f"-L{libs}",
            f"-Wl,-rpath,{libs}",
            "-lanc",
            *blas.split(),
            "-lliquid",
            "-lspeexdsp",
        ]
        sources = [HERE / "native.c", HERE / "speech_peers.c"]
        subprocess.run(["cc", *flags, *sources, "-o", library, *links], check=True)
        self.library = ctypes.CDLL(str(library))

    def blas_fxlms(self, plant, step, reference, error, matrices):
        """Gives a function that runs the loop in memory made beforehand. No error closes it."""
        speakers, mics, taps = plant.secondary.shape
        frames = len(reference)
        arrays = {
            "secondary": plant.secondary[..., ::-1],
            "reference": np.r_[np.zeros(taps), reference],
            "error": np.zeros((frames, mics)) if error is None else error,
            "filtered": np.zeros((speakers * mics, taps + frames)),
            "weights": np.zeros((speakers, taps)),
            "output": np.zeros((speakers, taps + frames)),
        }
        if error is None:
            arrays["primary"] = plant.primary[..., ::-1]
        arrays = {name: aligned(values) for name, values in arrays.items()}
        pointers = {name: values.ctypes.data for name, values in arrays.items()}
        loop = BlasLoop(speakers, mics, taps, frames, matrices, step, **pointers)

        def run():
            arrays["weights"].fill(0)
            self.library.blas_fxlms(ctypes.byref(loop))
            return arrays["output"][:, taps:].T

        return run

    def in_blocks(self, thing, first, second, block, calls="process", path=None):
        """Gives a function that streams through a copy of the thing, from C."""
        path = path or self.folder / f"{thing.algorithm}-{thing.decimation}.safetensors"
        thing.save(path)
        output = np.empty_like(second.reshape(len(second), -1))
        which = ("process", "halves", "enhance", "plant").index(calls)

        def run():
            pointers = (ctypes.c_void_p(each.ctypes.data) for each in (first, second, output))
            sizes = map(ctypes.c_size_t, (len(first), first[0].size, second[0].size, block))
            if status := self.library.anc_in_blocks(which, bytes(path), *pointers, *sizes):
                raise RuntimeError(f"the library failed with status {status}")
            return output

        return run

    def speex(self, noisy, rate, milliseconds):
        """Gives a function that runs SpeexDSP's preprocessor, from PCM made beforehand."""
        frame = rate * milliseconds // 1000
        pcm = np.pad(np.clip(noisy * 32768, -32768, 32767).astype(np.int16), (0, 2 * frame))

        def run():
            samples = pcm.copy()
            pointer, frames = ctypes.c_void_p(samples.ctypes.data), ctypes.c_size_t(len(samples))
            self.library.speex_denoise(pointer, frames, rate, frame)
            return samples[frame:-frame]

        return run

    def liquid(self, noisy, reference, taps, step):
        """Gives a function that runs liquid-dsp's NLMS."""
        inputs = [aligned(each) for each in (noisy, reference)]

        def run():
            errors = np.zeros(len(noisy), np.float32)
            pointers = (ctypes.c_void_p(each.ctypes.data) for each in (errors, *inputs))
            self.library.liquid_cancel(
                *pointers, ctypes.c_size_t(len(noisy)), taps, ctypes.c_float(step)
            )
            return errors

        return run

    def minimize(self, method, dimensions, evaluations):
        """Gives a function that minimises a sphere, with the objective in C."""
        sizes = ctypes.c_size_t(dimensions), ctypes.c_size_t(evaluations)

        def run():
            if self.library.anc_on_sphere(method.encode(), *sizes):
                raise RuntimeError(f"{method} failed")

        return run
