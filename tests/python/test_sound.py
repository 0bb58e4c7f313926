"""Sound files, resampling and test noises."""

import numpy as np
import pytest
import soundfile
from scipy import signal
from support import RATE, difference_db, refused, white

import libanc as anc


def tone(rate, seconds=0.5):
    return 0.5 * np.sin(2 * np.pi * 440 * np.arange(round(seconds * rate)) / rate)


@pytest.fixture
def stereo(tmp_path):
    soundfile.write(tmp_path / "stereo.wav", white(5000, 2), 22050, "FLOAT")
    return tmp_path / "stereo.wav"


@pytest.mark.parametrize(
    ("name", "encoding", "subtype", "tolerance"),
    [
        ("a.wav", None, "FLOAT", 0),
        ("a.WAV", "pcm16", "PCM_16", 2**-15),
        ("a.flac", None, "PCM_24", 2**-23),
        ("a.aiff", "pcm32", "PCM_32", 2**-24),
    ],
)
@pytest.mark.parametrize("channels", [1, 3])
def test_written_files_read_back_in_soundfile(
    tmp_path, name, encoding, subtype, tolerance, channels
):
    path, samples = tmp_path / name, white(2000, channels)
    anc.write(path, samples, 44100, encoding=encoding)
    theirs, rate = soundfile.read(path, dtype="float32")
    assert (rate, soundfile.info(path).subtype) == (44100, subtype)
    np.testing.assert_allclose(theirs, samples, atol=tolerance, rtol=0)
    np.testing.assert_array_equal(anc.read(path)[0], theirs, strict=True)


def test_16_bit_samples_survive_a_16_bit_file_exactly(tmp_path):
    every = np.arange(-(2**15), 2**15).astype(np.int16)
    anc.write(tmp_path / "a.wav", every, RATE, encoding="pcm16")
    np.testing.assert_array_equal(soundfile.read(tmp_path / "a.wav", dtype="int16")[0], every)


def test_read_can_choose_or_average_channels(stereo):
    np.testing.assert_array_equal(anc.read(stereo, channel=1)[0], white(5000, 2)[:, 1])
    np.testing.assert_allclose(anc.read(stereo, mono=True)[0], white(5000, 2).mean(1), atol=1e-7)


def test_a_file_of_zero_frames_is_fine(tmp_path):
    anc.write(tmp_path / "a.wav", np.zeros((0, 2)), RATE)
    samples, rate = anc.read(tmp_path / "a.wav")
    assert (samples.shape, rate) == ((0, 2), RATE)


def test_samples_that_would_clip_are_refused_and_the_older_file_stays(tmp_path):
    path = tmp_path / "a.flac"
    anc.write(path, [0.5], RATE)
    with refused("peak of 2 would clip"):
        anc.write(path, [2.0], RATE)
    assert soundfile.read(path)[0].tolist() == [0.5]
    anc.write(path, [2.0, -2.0], RATE, clip=True)
    np.testing.assert_allclose(soundfile.read(path)[0], [1, -1], atol=1e-6)
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("name", ["a.wav", "a.flac"])
def test_a_truncated_file_is_refused_by_name(tmp_path, name):
    path = tmp_path / name
    soundfile.write(path, white(20000), RATE)
    path.write_bytes(path.read_bytes()[:-5000])
    with refused(f"{name}.*truncated"):
        anc.read(path)


def test_a_file_with_nan_is_refused(tmp_path):
    soundfile.write(tmp_path / "a.wav", [0, np.nan], RATE, "FLOAT")
    with refused("NaN at frame 1"):
        anc.read(tmp_path / "a.wav")


@pytest.mark.parametrize("options", [{}, {"rate": 16000}, {"channel": 0, "rate": 48000}])
def test_a_reader_gives_the_file_in_blocks(stereo, options):
    whole, rate = anc.read(stereo, **options)
    with anc.Reader(stereo, **options) as reader:
        assert (reader.rate, reader.channels) == (rate, whole[0].size)
        assert len(reader.read(0)) == 0
        blocks = list(reader.blocks(777))
        assert len(reader.read(10)) == 0
    assert {len(block) for block in blocks[:-1]} == {777}
    np.testing.assert_array_equal(np.concatenate(blocks), whole)


def test_a_writers_file_appears_when_it_is_closed(tmp_path):
    path, samples = tmp_path / "a.wav", white(1000, 2)
    with anc.Writer(path, RATE, channels=2) as writer:
        for block in np.split(samples, [0, 1, 400]):
            writer.write(block)
        assert not path.exists()
    writer.close()
    np.testing.assert_array_equal(soundfile.read(path)[0], samples)


def test_a_refused_block_does_not_spoil_a_writer(tmp_path):
    with anc.Writer(tmp_path / "a.wav", RATE) as writer:
        writer.write([0.5])
        with refused("NaN"):
            writer.write([0.1, np.nan])
        with refused("2 channels"):
            writer.write([[0.1, 0.2]])
        writer.write([0.25])
    assert soundfile.read(tmp_path / "a.wav")[0].tolist() == [0.5, 0.25]


def test_a_writer_that_is_interrupted_or_dropped_leaves_the_older_file(stereo):
    before = stereo.read_bytes()
    with pytest.raises(KeyError), anc.Writer(stereo, RATE):
        raise KeyError
    with pytest.warns(RuntimeWarning, match="never closed"):
        anc.Writer(stereo, RATE).write(white(100))
    assert stereo.read_bytes() == before
    assert list(stereo.parent.iterdir()) == [stereo]


@pytest.mark.parametrize(("rate", "new_rate"), [(44100, 16000), (8000, 48000), (16000, 16000)])
def test_resampling_keeps_a_tone_in_place(rate, new_rate):
    resampled, inner = anc.resample(tone(rate), rate, new_rate), slice(1000, -1000)
    assert difference_db(resampled[inner], tone(new_rate)[inner]) < -80


@pytest.mark.parametrize("kind", ["white", "pink", "machine"])
def test_noise_has_the_given_length_and_level_and_follows_the_seed(kind):
    first, again, other = (anc.noise(kind, 2, rate=8000, level=0.3, seed=n) for n in (1, 1, 2))
    assert first.shape == (16000,)
    assert np.sqrt(np.mean(first**2)) == pytest.approx(0.3, rel=0.02)
    np.testing.assert_array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize(("kind", "exponent"), [("white", 0), ("pink", -1)])
def test_noise_has_the_slope_of_its_colour(kind, exponent):
    frequencies, density = signal.welch(anc.noise(kind, 10), RATE, nperseg=1024)
    slope = np.polyfit(np.log(frequencies[5:300]), np.log(density[5:300]), 1)[0]
    assert slope == pytest.approx(exponent, abs=0.07)


@pytest.mark.parametrize("tag", [b"", b"ID3\3\0\0\0\0\1\0" + bytes(128)])
def test_an_mp3_with_less_than_its_header_gives_is_refused(tmp_path, tag):
    soundfile.write(path := tmp_path / "a.mp3", anc.noise("pink", 2), 16000)
    path.write_bytes(whole := tag + path.read_bytes())
    assert len(anc.read(path)[0]) == 32000
    path.write_bytes(whole[: len(whole) * 2 // 3])
    with refused("truncated"):
        anc.read(path)


def test_an_ogg_file_with_a_changed_byte_is_refused_and_not_shortened(tmp_path):
    anc.write(path := tmp_path / "a.ogg", anc.noise("pink", 6), 16000)
    whole = path.read_bytes()
    for place in np.linspace(4, len(whole) - 1, 30, dtype=int):
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 16]) + whole[place + 1 :])
        with refused("damaged"):
            anc.read(path)


def test_an_ogg_file_without_one_of_its_pages_is_refused(tmp_path):
    anc.write(path := tmp_path / "a.ogg", anc.noise("pink", 6), 16000)
    pages = path.read_bytes().split(b"OggS")
    for n in range(2, len(pages)):
        path.write_bytes(b"OggS".join(pages[:n] + pages[n + 1 :]))
        with refused("missing"):
            anc.read(path)


@pytest.mark.parametrize(
    ("kind", "between"), [("wav", b""), ("ogg", b""), ("mp3", b""), ("mp3", b"TAG" + bytes(125))]
)
def test_files_that_are_joined_end_to_end_are_refused_and_not_halved(tmp_path, kind, between):
    soundfile.write(path := tmp_path / f"a.{kind}", anc.noise("pink", 3), 16000)
    path.write_bytes(whole := path.read_bytes() + between)
    assert len(anc.read(path)[0]) == 48000
    path.write_bytes(2 * whole)
    with refused("joined"):
        anc.read(path)


def with_sizes(wav, riff, data):
    at = wav.index(b"data") + 4
    sizes = [size.to_bytes(4, "little") for size in (riff, data)]
    return wav[:4] + sizes[0] + wav[8:at] + sizes[1] + wav[at + 4 :]


@pytest.mark.parametrize(("riff", "data"), [(36, 0), (0, 0), (32036, 32000)])
def test_a_wav_whose_recorder_stopped_suddenly_is_refused_and_not_shortened(tmp_path, riff, data):
    soundfile.write(path := tmp_path / "a.wav", anc.noise("pink", 6), 16000)
    whole = path.read_bytes()
    path.write_bytes(with_sizes(whole, riff, data))
    with refused("more audio than its header"):
        anc.read(path)
    path.write_bytes(with_sizes(whole, 8, 0))  # as libsndfile leaves one
    assert len(anc.read(path)[0]) == 96000


@pytest.mark.parametrize("frames", [0, 1001])
def test_what_else_may_follow_a_wavs_audio_is_passed_over(tmp_path, frames):
    soundfile.write(path := tmp_path / "a.wav", np.zeros(frames), 16000, "PCM_U8")
    whole, picture = path.read_bytes(), np.random.default_rng(0).bytes(100000)
    endings = [b"junk" + len(picture).to_bytes(4, "little") + picture, b"ID3\3" + picture]
    for ending in endings + [bytes(100000), picture[:500]] * (frames > 0):
        path.write_bytes(whole + ending)
        assert len(anc.read(path)[0]) == frames
