"""Add a noise to speech, and take it out again with one microphone and with two."""

import argparse
import sys
import time
from pathlib import Path

import numpy as np
from demo import RATE, Audio, UnusableNoiseError, read_noise

import libanc as anc

SPEECH = Path("/usr/share/codec2/raw/speech_orig_16k.wav")  # from Debian's codec2-examples
SNR = 5
PATH_TAPS = 128
LISTENING_PEAK = 0.9


def record(speech: Audio, noise: Audio) -> tuple[Audio, Audio]:
    """What the talker's microphone hears, and a reference microphone at the noise."""
    reference = np.resize(noise, len(speech))
    room = anc.Room((3, 4, 2), t60=0.2, rate=RATE)
    path = room.rir((1.5, 1, 1), (1.2, 1.4, 0.5), taps=PATH_TAPS)[0]
    heard = anc.enhance(reference, RATE, "iir", b=path)
    return anc.mix(speech, heard, SNR, offset=0), reference


def enhance(noisy: Audio, reference: Audio) -> dict[str, tuple[Audio, str]]:
    """Each version, with its speed."""
    versions = {"Noisy": (noisy, "")}
    for label, method, references in (
        ("Log-MMSE", "log_mmse", None),
        ("One microphone", None, None),
        ("Two microphones", None, reference),
    ):
        start = time.perf_counter()
        enhanced = anc.enhance(noisy, RATE, method, references)
        pace = len(noisy) / RATE / (time.perf_counter() - start)
        versions[label] = enhanced, f"{pace:.0f}x real time"
    return versions


def print_table(speech: Audio, versions: dict[str, tuple[Audio, str]]) -> None:
    names = ["pesq_wb"] * anc.build_info()["features"]["pesq"] + ["stoi", "si_sdr"]
    scorer = anc.Scorer(speech, RATE, names, align=False)
    print(f"{'':<16}", *(f"{name:>8}" for name in names), f"{'Speed':>17}")
    for label, (sound, pace) in versions.items():
        scores = (f"{score:8.2f}" for score in scorer.score(sound).values())
        print(f"{label:<16}", *scores, f"{pace:>17}")


def write_files(sounds: dict[str, Audio], folder: Path) -> list[str]:
    gain = LISTENING_PEAK / max(float(np.abs(sound).max()) for sound in sounds.values())
    names = [f"speech-{label.lower().replace(' ', '-')}.wav" for label in sounds]
    folder.mkdir(parents=True, exist_ok=True)
    for name, sound in zip(names, sounds.values(), strict=True):
        anc.write(folder / name, gain * sound, RATE)
    anc.plot_spectrograms(sounds, RATE, folder / "spectrograms.png")
    return [*names, "spectrograms.png"]


def demonstrate(speech_path: Path, noise_path: Path | None, folder: Path) -> None:
    speech, _ = anc.read(speech_path, rate=RATE, mono=True)
    if noise_path is None:
        noise, origin = anc.noise("pink", 12, rate=RATE), "synthesised pink noise"
    else:
        noise, origin = read_noise(noise_path)
    versions = enhance(*record(speech, noise))
    print(f"Speech: {speech_path.name}, {len(speech) / RATE:.1f} s, at an SNR of {SNR} dB")
    print(f"Noise:  {origin}")
    print(f"        The second microphone hears only that, a path of {PATH_TAPS} taps earlier.\n")
    print_table(speech, versions)
    names = write_files({label: sound for label, (sound, _) in versions.items()}, folder)
    print(f"\nHigher scores are better. Wrote to {folder}:\n  {'  '.join(names)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("noise", nargs="?", type=Path, help="a recording (default: pink noise)")
    parser.add_argument("--speech", type=Path, default=SPEECH, help="a clean recording")
    parser.add_argument("--output", type=Path, default=Path("build/demo"), help="for the results")
    arguments = parser.parse_args()
    try:
        demonstrate(arguments.speech, arguments.noise, arguments.output)
    except (anc.Error, OSError, UnusableNoiseError) as problem:
        sys.exit(f"demo: {problem}")


if __name__ == "__main__":
    main()
