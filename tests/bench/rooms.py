"""Room responses, including the making of the room."""

import numpy as np
import pyroomacoustics
import rir_generator
from scipy import signal
from setups import MICS, RATE, SIZE, SOURCE
from timing import Case, relative_error

import libanc as anc


def ours(t60, taps):
    return anc.Room(SIZE, t60=t60, rate=RATE).rir(SOURCE, MICS[0], taps=taps, threads=1)


def habets(t60, taps):
    return rir_generator.generate(
        343, RATE, MICS[0], SOURCE, SIZE, reverberation_time=t60, nsample=taps
    )


def pyroom(t60):
    absorption, order = pyroomacoustics.inverse_sabine(t60, SIZE)
    walls = pyroomacoustics.Material(absorption)
    room = pyroomacoustics.ShoeBox(SIZE, fs=RATE, materials=walls, max_order=order)
    room.add_source(SOURCE).add_microphone(MICS[0]).compute_rir()
    return room.rir[0][0]


def difference_from_pyroom(own, theirs):
    """Its responses are 4 pi louder and 40 samples later, with another pulse and no high-pass."""
    angle = 2 * np.pi * 100 / RATE
    radius = np.exp(-angle)
    high_pass = [1, -1 - radius, radius], [1, -2 * radius * np.cos(angle), radius**2]
    theirs = signal.lfilter(*high_pass, theirs)[40 : 40 + own.size] / (4 * np.pi)
    band = signal.butter(6, 0.8, output="sos")
    return relative_error(signal.sosfilt(band, own[0]), signal.sosfilt(band, theirs))


def cases(native):
    pyroomacoustics.constants.set("rir_hpf_enable", False)
    for t60, taps in ((0.3, 512), (0.3, 4800), (0.6, 9600)):
        work = f"Room response, {taps} taps"
        arguments = t60, taps
        yield Case(
            work, "rir-generator", lambda a=arguments: ours(*a), lambda a=arguments: habets(*a)
        )
        if taps == t60 * RATE:
            yield Case(
                work,
                "pyroomacoustics",
                lambda a=arguments: ours(*a),
                lambda t60=t60: pyroom(t60),
                most=-30,
                difference=difference_from_pyroom,
            )
