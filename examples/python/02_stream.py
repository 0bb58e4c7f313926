"""Run FxLMS in blocks, as in an audio callback; save what it learned, and start again from that.

Usage: python 02_stream.py    (writes controller.safetensors)
"""

import numpy as np
from numpy.typing import NDArray

import libanc as anc

BLOCK = 32

room = anc.Room((3, 4, 2), t60=0.2, rate=16000)
points = (1.5, 1, 1), (1.5, 2.5, 1), (1.5, 3, 1)
air = room.plant(*points, taps=512)
# A sound card plays each block of output during the next one. The controller must know that delay.
estimate = room.plant(*points, taps=512, delay=BLOCK)


def play(name: str, controller: anc.Controller, noise: NDArray[np.float32]) -> None:
    error = np.empty_like(noise)
    output = np.zeros(BLOCK, np.float32)
    stream = air.stream()  # stands in for the room and the sound card
    for start in range(0, len(noise), BLOCK):
        now = slice(start, start + BLOCK)
        error[now] = stream.process(noise[now], output)
        output = controller.process(noise[now], error[now])  # the whole audio callback

    disturbance = air.stream().process(noise)
    nmse = anc.score(disturbance, error, air.rate, "nmse")["nmse"]
    print(f"{name}: NMSE {nmse:.2f} dB, look-ahead 0")


first, second = np.split(anc.noise("machine", 4, rate=air.rate), 2)
controller = anc.Controller("fxlms", estimate)
play("fresh", controller, first)
controller.save("controller.safetensors")
play("loaded", anc.load("controller.safetensors"), second)
