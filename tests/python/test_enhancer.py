"""What holds for every enhancer: streaming, channels, copies, files and refusals."""

import itertools
import pickle

import numpy as np
import pytest
from speech import noisy, speech
from support import RATE, coloured, difference_db, refused, run_python, white

import libanc as anc

METHODS = anc.names("enhancer")
NOISE = coloured(12000, 2)
SIGNAL = np.c_[noisy(speech(0.75)) + np.roll(NOISE[:, 0], 3), speech(0.75, seed=1) - NOISE[:, 1]]


def takes_references(method):
    return anc.describe("enhancer", method)["takes_references"]


def options_for(method):
    return {"taps": 12, "delay": 2} if takes_references(method) else {}


def make(method, channels=2):
    return anc.Enhancer(RATE, method, channels, 2 * takes_references(method), **options_for(method))


def feed(enhancer, part=slice(None), signal=SIGNAL):
    return enhancer.process(signal[part], NOISE[part] if enhancer.references else None)


def whole(method, signal=SIGNAL):
    reference = NOISE[: len(signal)] if takes_references(method) else None
    return anc.enhance(signal, RATE, method, reference, **options_for(method))


@pytest.mark.parametrize("method", METHODS)
def test_no_bit_depends_on_how_the_stream_is_cut(method):
    enhancer, expected = make(method), whole(method)
    assert difference_db(expected, SIGNAL) > -30
    cuts = np.cumsum([0, 1, 0, 7, 8, 1, 1, 1, 13, 160, 1023, 1025, 3000, *[5] * 300, len(SIGNAL)])
    for _ in range(2):
        parts = [feed(enhancer, slice(*ends)) for ends in itertools.pairwise(cuts)]
        streamed = np.concatenate([*parts, enhancer.flush()])
        np.testing.assert_array_equal(streamed[enhancer.latency :], expected)
        enhancer.reset()


@pytest.mark.parametrize("method", METHODS)
def test_each_channel_is_enhanced_on_its_own(method):
    np.testing.assert_array_equal(whole(method).T, [whole(method, each) for each in SIGNAL.T])


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("shape", [(0,), (1,), (50,), (50, 1), (0, 2)])
def test_the_output_has_the_inputs_shape_however_short(method, shape):
    output = whole(method, np.full(shape, 0.1))
    assert (output.shape, output.dtype) == (shape, np.float32)
    assert np.isfinite(output).all()


@pytest.mark.parametrize(
    "method", [name for name in METHODS if name != "iir" and not takes_references(name)]
)
@pytest.mark.parametrize("rate", [8000, 11025, 44100])
def test_clean_speech_comes_through_aligned(method, rate):
    clean = speech(1, rate)
    assert difference_db(anc.enhance(clean, rate, method), clean) < -20


@pytest.mark.parametrize("method", METHODS)
def test_a_copy_made_mid_stream_carries_on_alike(method):
    enhancer = make(method)
    feed(enhancer, slice(5003))
    copies = enhancer.copy(), pickle.loads(pickle.dumps(enhancer))
    expected = feed(enhancer, slice(5003, None))
    for copy in copies:
        np.testing.assert_array_equal(feed(copy, slice(5003, None)), expected)
    assert method in repr(enhancer)


@pytest.mark.parametrize("method", METHODS)
def test_a_saved_enhancer_starts_a_new_stream_with_what_it_learned(method, tmp_path):
    enhancer = make(method)
    feed(enhancer)
    enhancer.save(tmp_path / "saved")
    enhancer.reset(keep_learned=True)
    loaded = anc.load(tmp_path / "saved")
    assert loaded.method == method
    np.testing.assert_equal(loaded.options, enhancer.options)
    output = feed(loaded)
    np.testing.assert_array_equal(output, feed(enhancer))
    assert np.array_equal(output, feed(make(method))) != takes_references(method)


@pytest.mark.parametrize(
    "options", [{"b": [1, 2, 3, 4], "a": [2, 0.1]}, {"sos": [[1, 0.1, 0, 1, -0.999999999, 0]]}]
)
def test_a_filter_of_ones_own_is_saved_in_double_precision(options, tmp_path):
    anc.Enhancer(RATE, "iir", 2, **options).save(tmp_path / "saved")
    expected = anc.enhance(SIGNAL, RATE, "iir", **options)
    np.testing.assert_array_equal(feed(anc.load(tmp_path / "saved")), expected)


def test_a_canceller_that_is_held_keeps_the_filter_that_it_was_given():
    enhancer = anc.Enhancer(
        RATE, "nlms", references=1, coefficients=[0, 0, 0, 0.5], delay=0, step=0
    )
    enhancer.reset()
    expected = SIGNAL[:, 0] - np.r_[0, 0, 0, NOISE[:-3, 0]] / 2
    np.testing.assert_allclose(enhancer.process(SIGNAL[:, 0], NOISE[:, 0]), expected, atol=1e-7)


def test_a_live_option_takes_effect_and_others_cannot_be_set():
    enhancer = make("log_mmse")
    enhancer.least_snr = -5
    expected = anc.enhance(SIGNAL, RATE, "log_mmse", least_snr=-5)
    np.testing.assert_array_equal(feed(enhancer)[enhancer.latency :], expected[: -enhancer.latency])
    assert (enhancer.least_snr, enhancer.noise) == (-5, "tracker")
    with refused("noise is not live"):
        enhancer.noise = 1
    assert not hasattr(enhancer, "coefficients")


def test_a_block_can_be_enhanced_in_place():
    block = SIGNAL.copy()
    assert make("cepstral").process(block, out=block) is block
    np.testing.assert_array_equal(block, feed(make("cepstral")))


def test_a_refused_block_leaves_no_trace():
    enhancer = make("weighted_rls")
    for cause, blocks in {
        "noisy signal holds NaN": (np.nan * SIGNAL, NOISE),
        "reference holds infinity": (SIGNAL, np.inf * NOISE),
        "reference has 5 frames, but the noisy signal has 12000": (SIGNAL, NOISE[:5]),
        "reference is missing": (SIGNAL,),
        "1 channel": (SIGNAL[:, 0], NOISE),
    }.items():
        with refused(cause):
            enhancer.process(*blocks)
    np.testing.assert_array_equal(feed(enhancer), feed(make("weighted_rls")))


@pytest.mark.parametrize(
    ("cause", "arguments"),
    [
        ("noisy signal holds NaN at frame 1", {"noisy": [0, np.nan]}),
        ("reference holds NaN", {"reference": np.nan * NOISE}),
        ("reference has 11999 frames.*12000", {"reference": NOISE[1:]}),
        ("nlms needs a reference", {"method": "nlms"}),
        ("wiener takes no reference", {"method": "wiener", "reference": NOISE}),
        ('nearest is "log_mmse"', {"method": "logmmse"}),
        ("cepstral option", {"taps": 3}),
        ("rate", {"rate": 0}),
        ("must be even", {"method": "subspace", "order": 7}),
        ("less than the taps", {"reference": NOISE, "taps": 4, "delay": 4}),
        ("limit of 4096", {"reference": NOISE, "taps": 3000}),
        (r"shape \(2, 2, taps\)", {"reference": NOISE, "coefficients": white(8)}),
        ("need their delay", {"reference": NOISE, "coefficients": np.zeros((2, 2, 8))}),
        ("no channels", {"reference": NOISE[:, :0]}),
        ("order is only for a design", {"method": "iir", "b": [1, 1], "order": 8}),
        ("ripple is only for an elliptic", {"method": "iir", "ripple": 3}),
        ("diverged.*step", {"method": "lms", "reference": NOISE, "step": 100}),
    ],
)
def test_what_cannot_be_enhanced_is_refused_by_name(cause, arguments):
    with refused(cause):
        anc.enhance(**{"noisy": SIGNAL, "rate": RATE, **arguments})


def test_streaming_takes_constant_memory():
    script = """
        import resource, libanc as anc

        block, peaks = anc.noise("pink", 1, rate=8000), []
        one, two = anc.Enhancer(8000), anc.Enhancer(8000, references=1, taps=8)
        for seconds in (5, 300):
            for _ in range(seconds):
                one.process(block), two.process(block, block)
            peaks.append(int(open("/proc/self/statm").read().split()[1]) * resource.getpagesize())
        print(peaks[1] - peaks[0])
    """
    assert int(run_python(script)) < 200_000


def test_channels_first_audio_and_an_enhancer_for_a_method_get_a_hint():
    with refused("transposing"):
        anc.enhance(np.zeros((2, 16000)), 16000)
    with refused("enhancer.method"):
        anc.enhance(np.zeros(100), 16000, anc.Enhancer(16000))
