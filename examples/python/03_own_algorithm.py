"""Score an algorithm of your own: here, FxLMS that uses only the sign of the error.

Usage: python 03_own_algorithm.py
"""

import numpy as np
from numpy.typing import NDArray

import libanc as anc

TAPS = 512
STEP = 0.001


class SignErrorFxlms:
    block = 1  # it needs the error after every frame

    def __init__(self, secondary_path: NDArray[np.float32]) -> None:
        self.secondary_path = secondary_path
        self.weights = np.zeros(TAPS)
        self.heard = np.zeros(TAPS)  # the reference, newest first
        self.filtered = np.zeros(TAPS)  # the same, through the secondary path

    def render(self, reference: NDArray[np.float32]) -> float:
        self.heard = np.append(reference, self.heard[:-1])
        self.filtered = np.append(self.secondary_path @ self.heard, self.filtered[:-1])
        return float(self.weights @ self.heard)

    def adapt(self, error: NDArray[np.float32]) -> None:
        norm = np.sqrt(self.filtered @ self.filtered + 1e-6)
        self.weights -= np.copysign(STEP / norm, error[0]) * self.filtered


room = anc.Room((3, 4, 2), t60=0.2, rate=16000)
plant = room.plant(sources=(1.5, 1, 1), speakers=(1.5, 2.5, 1), mics=(1.5, 3, 1), taps=TAPS)
controller = anc.Controller(SignErrorFxlms(plant.secondary[0, 0]), plant)
run = anc.simulate(plant, controller, anc.noise("machine", 1, rate=plant.rate))
print(f"sign-error: NMSE {run.nmse[0]:.2f} dB, look-ahead {run.lookahead}")
