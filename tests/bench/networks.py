"""The networks, against ONNX Runtime and PyTorch."""

import time

import numpy as np
import setups
from scipy import signal
from timing import Case, relative_error

import libanc as anc

HOP, FRAMES = 160, 100


def streaming(plant):
    from network_peers import onnx_frames

    model, noise = anc.Model("crn"), anc.noise("white", 1)
    anc.train(model, plant, noise, 2, batch=2, clip_seconds=0.5)
    model.weights = {"level": [noise.std()], "gain": [1.0]}
    window = signal.get_window("hamming", 2 * HOP)
    frames = np.lib.stride_tricks.sliding_window_view(np.pad(noise, (HOP, 0)), 2 * HOP)[::HOP]
    spectra = np.fft.rfft(frames * window) / np.linalg.norm(window) / noise.std()
    controller = anc.Controller("neural", plant, model=model)

    def ours():
        controller.reset()
        return np.concatenate([controller.process(hop) for hop in noise.reshape(-1, HOP)])

    def difference(own, parts):
        synthesis = np.linalg.norm(window) * window / (window**2 + np.roll(window, HOP) ** 2)
        played = np.fft.irfft(parts[:, 0] + 1j * parts[:, 1]) * synthesis * noise.std()
        return relative_error(own[2 * HOP :], played[1:-1, :HOP] + played[:-2, HOP:])

    theirs = onnx_frames(model, np.stack([spectra.real, spectra.imag], 1).astype(np.float32))
    work = "The paper's CRN, one streamed frame"
    return Case(work, "ONNX Runtime", ours, theirs, -80, difference, per=FRAMES)


def training(plant, work, name, **options):
    """Our time is from the start of one step to that of the next."""
    import torch

    from libanc import torch as twins

    model, noise = anc.Model(name, **options), 2 * setups.noise(10)
    anc.train(model, plant, noise, 0)
    sampler, module = anc.Sampler(plant, noise), twins.module(model)
    optimizer = torch.optim.Adam(module.parameters(), 0, amsgrad=True, fused=True)
    torch.set_num_threads(1)

    def ours():
        starts = {}
        history = anc.train(
            model.copy(),
            plant,
            noise,
            3,
            settle=0,
            threads=1,
            progress=lambda done: starts.setdefault(done, time.perf_counter()) and None,
        )
        return (starts[1] - starts[1 / 3]) / 2, history.loss[0]

    def theirs():
        batch = twins.draw(sampler, 0)
        optimizer.zero_grad()
        loss = twins.loss(module(batch["reference"]), batch, model.lookahead)
        loss.backward()
        optimizer.step()
        return loss.item()

    return Case(
        f"{work}, a training step of 16 × 3 s",
        "PyTorch",
        ours,
        theirs,
        0.05,
        lambda own, other: abs(own[1] - other),
        clock=lambda answer: answer[0],
    )


def cases(native):
    plant = setups.plant(1, 1)
    saturating = anc.Plant(plant.primary, plant.secondary, plant.rate, saturation=0.1)
    yield streaming(plant)
    yield training(plant, "The paper's CRN", "crn")
    yield training(plant, "A CRN of width 4", "crn", width=4)
    yield training(saturating, "The hybrid", "hybrid")
