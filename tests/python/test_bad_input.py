"""Every refusal is an anc.Error that gives the cause."""

import pickle

import numpy as np
import pytest
from support import MICS, RATE, SIZE, SOURCE, SPEAKERS, refused, small_plant, white

import libanc as anc

ROOM, PLANT, NOISE = anc.Room(SIZE), small_plant(), white(400)
MIC, SPEAKER = MICS[0], SPEAKERS[0]
WITH_NAN = np.where(np.arange(400) == 7, np.nan, NOISE)


def fxlms(plant=PLANT, **options):
    return anc.Controller("fxlms", plant, **options)


def simulate(noise=NOISE, **options):
    return anc.simulate(PLANT, fxlms(), noise, **options)


def vast(*shape):
    """An array that takes no memory until it is copied."""
    return np.broadcast_to(np.float32(0.1), shape)


# What the message must say, and the call that earns it.
REFUSALS = [
    (r"source.*\(5, 1, 1\) is outside the 3 x 4 x 2 m room", lambda: ROOM.rir((5, 1, 1), MIC)),
    (r"microphone 1 .*outside", lambda: ROOM.rir(SOURCE, [MIC, (1, 1, -0.1)])),
    (r"speaker.*outside", lambda: ROOM.plant(SOURCE, (1, 9, 1), MIC)),
    (r"nan.*finite", lambda: ROOM.rir((1, np.nan, 1), MIC)),
    (r"is on .*1 mm apart", lambda: ROOM.rir(SOURCE, SOURCE)),
    (r"is on .*speaker", lambda: ROOM.plant(SOURCE, MIC, MIC)),
    (r"t60 0.05 s is too short.*shortest is 0.074", lambda: anc.Room(SIZE, t60=0.05)),
    (r"t60 -1 ", lambda: anc.Room(SIZE, t60=-1)),
    (r"t60 is NaN", lambda: anc.Room(SIZE, t60=np.nan)),
    (r"t60 or absorption", lambda: anc.Room(SIZE, t60=0.2, absorption=0.5)),
    (r"absorption of 1.5", lambda: anc.Room(SIZE, absorption=1.5)),
    (r"size cannot be 3 x 0 x 2", lambda: anc.Room((3, 0, 2))),
    (r"size has the shape \(2\)", lambda: anc.Room((3, 4))),
    (r"50 taps are too few.*direct sound.*give \d+ taps", lambda: ROOM.rir(SOURCE, MIC, taps=50)),
    (r"8000 Hz.*16000 Hz", lambda: anc.simulate(PLANT, fxlms(small_plant(rate=8000)), NOISE)),
    (r"8000 Hz.*16000 Hz", lambda: anc.design([PLANT, small_plant(rate=8000)], NOISE)),
    (r"8000 Hz.*16000 Hz", lambda: simulate(changes=[(0.01, small_plant(rate=8000))])),
    (r"1 x 2 x 1.*1 x 1 x 1", lambda: anc.simulate(PLANT, fxlms(small_plant(1, 2)), NOISE)),
    (r"noise has 2 channels.*1 reference", lambda: simulate(white(400, 2))),
    (r"2 different channels.*mono", lambda: simulate((white(400, 2), 8000))),
    (r"noise has 2 channels", lambda: anc.design(PLANT, white(400, 2))),
    (r"error has 399 frames", lambda: fxlms().process(NOISE, NOISE[1:])),
    (r"reference has .* 2 channels", lambda: fxlms().process(white(400, 2), NOISE)),
    (r"reference has 399 frames", lambda: simulate(reference=NOISE[1:])),
    (r"needs the error", lambda: fxlms().process(NOISE)),
    (r"paths have the shape", lambda: anc.Plant(np.ones((1, 2, 4)), np.ones((1, 3, 4)), RATE)),
    (r"all three axes", lambda: anc.Plant(np.ones((2, 4)), np.ones((2, 4)), RATE)),
    (r"shape \(1, 1, taps\)", lambda: fxlms(coefficients=np.ones((2, 1, 4)))),
    (r"2 channels, but the clean", lambda: anc.score(NOISE, white(400, 2), RATE, "nmse")),
    (r"200 frames, but the clean", lambda: anc.score(NOISE, NOISE[:200], RATE, "nmse")),
    (r"noise holds NaN at frame 7", lambda: simulate(WITH_NAN)),
    (r"noise holds NaN at frame 7", lambda: anc.design(PLANT, WITH_NAN)),
    (r"noise holds NaN at frame 7", lambda: PLANT.stream().process(WITH_NAN)),
    (r"reference holds NaN", lambda: simulate(reference=WITH_NAN)),
    (r"holds NaN at frame 7", lambda: anc.score(NOISE, WITH_NAN, RATE, "nmse")),
    (r"holds NaN at frame 7", lambda: anc.resample(WITH_NAN, RATE, 8000)),
    (r"infinity at frame 1", lambda: simulate([0, 1e300])),
    (r"secondary path.*infinity at tap 1", lambda: anc.Plant([1.0], [0, np.inf], RATE)),
    (r"coefficients hold NaN", lambda: setattr(fxlms(taps=400), "coefficients", WITH_NAN)),
    (r"noise is silent", lambda: anc.design(PLANT, np.zeros(400))),
    (r"recording 1 of 2.*silent", lambda: anc.design(PLANT, [NOISE, np.zeros(400)])),
    (r"noise is empty", lambda: anc.design(PLANT, NOISE[:0])),
    (r"disturbance.*silent", lambda: simulate(np.zeros(400))),
    (r"disturbance.*silent", lambda: anc.score(np.zeros(400), NOISE, RATE, "nmse")),
    (r"zero frames.*no NMSE", lambda: simulate([]).nmse),
    (r"needs primary paths", lambda: anc.design(anc.Plant(None, [1.0], RATE), NOISE)),
    (r'"stpe"; the nearest is "step"', lambda: fxlms(stpe=0.1)),
    (r'"stpe"; the nearest is "step"', lambda: setattr(fxlms(), "stpe", 0.1)),
    (r'"t6"; the nearest is "t60"', lambda: anc.Room(SIZE, t6=0.2)),
    (r'nearest is "effort"', lambda: anc.design(PLANT, NOISE, efort=1)),
    (r'nearest is "sensor_noise"', lambda: simulate(sensornoise=1)),
    (r'nearest is "fxlms"', lambda: anc.Controller("FxLMS", PLANT)),
    (r'nearest is "nmse"', lambda: anc.score(NOISE, NOISE, RATE, "mse")),
    (r'nearest is "metric"', lambda: anc.names("metrics")),
    (r"taps is not live", lambda: setattr(fxlms(), "taps", 8)),
    (r"taps 1.5 must be a whole number", lambda: fxlms(taps=1.5)),
    (r"rate 44100.5 must be a whole number", lambda: anc.Plant([1.0], [1.0], 44100.5)),
    (r"step must be a", lambda: fxlms(step="big")),
    (r"step must be a", lambda: fxlms(step=1j)),
    (r"step must be a", lambda: fxlms(step=np.complex64(0.1 + 1j))),
    (r"progress must be a function", lambda: simulate(progress=True)),
    (r"made for a look-ahead of 0.*gives 5", lambda: simulate(lookahead=5)),
    (
        r"look-ahead.*feedback",
        lambda: anc.simulate(small_plant(feedback=[0, 0.1]), fxlms(lookahead=5), NOISE, 5),
    ),
    (r"change at 9 s", lambda: simulate(changes=[(9, PLANT)])),
    (r"\(seconds, plant\)", lambda: simulate(changes=[(PLANT, 0.01)])),
    (r"plant is needed here, not a room", lambda: fxlms(ROOM)),
    (r'Controller\("fxlms", plant\)', lambda: anc.simulate(PLANT, "fxlms", NOISE)),
    (r"uint8.*int16", lambda: simulate(np.ones(400, np.uint8))),
    (r"real numbers", lambda: simulate(NOISE * 1j)),
    (r"rows of one length", lambda: simulate([[0.1], [0.1, 0.2]])),
    (r"no-such-file.wav.*No such file", lambda: simulate("no-such-file.wav")),
    (r"zero byte", lambda: anc.read("a\0b.wav")),
    (r"taps 1048577 is past the limit of 1048576", lambda: fxlms(taps=2**20 + 1)),
    (r"taps .* limit", lambda: anc.design(PLANT, NOISE, taps=2**64 + 8)),
    (r"taps .* limit", lambda: ROOM.rir(SOURCE, MIC, taps=10**400)),
    (r"taps -.* too small", lambda: fxlms(taps=-(10**400))),
    (r"rate .* limit", lambda: anc.Plant([1.0], [1.0], 2**32 + RATE)),
    (r"999 Hz .* limit", lambda: anc.Plant([1.0], [1.0], 999)),
    (r"count .* limit", lambda: anc.sphere(MIC, 0.1, 10**30)),
    (r"65 .*limit of 64", lambda: anc.Plant(np.ones((65, 1, 1)), [1.0], RATE)),
    (r"65 .*limit of 64", lambda: anc.Plant([1.0], np.ones((65, 1, 1)), RATE)),
    (r"4097 .*limit of 4096", lambda: ROOM.rir(SOURCE, [MIC] * 4097)),
    (r"images.*limit", lambda: anc.Room(SIZE, t60=60).rir(SOURCE, MIC, taps=2**20)),
    (r"GiB", lambda: fxlms(small_plant(64, 64, 1), taps=2**20)),
    (r"GiB", lambda: anc.design(small_plant(64, 64, 1), white(400, 64), taps=2**20)),
    (r"limit", lambda: anc.noise("white", 1e12)),
    (r"limit of 8 GiB", lambda: simulate(vast(2**40))),
    (r"limit of 8 GiB", lambda: fxlms().process(np.empty((2**40, 0), np.float32))),
    (r"limit of 8 GiB", lambda: small_plant(mics=4096).stream().process(vast(2**22))),
]


@pytest.mark.parametrize(("cause", "call"), REFUSALS, ids=[cause for cause, _ in REFUSALS])
def test_a_refusal_gives_its_cause(cause, call):
    with refused(cause):
        call()


def test_an_error_is_a_value_error_that_keeps_its_status_through_a_pickle():
    with pytest.raises(ValueError, match="limit") as caught:
        fxlms(taps=2**30)
    copy = pickle.loads(pickle.dumps(caught.value))
    assert (type(copy), str(copy), copy.status) == (anc.Error, str(caught.value), 3)
