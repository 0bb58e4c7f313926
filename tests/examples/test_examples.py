"""The examples print what they promise, and the same in each language.

ANC_BUILD_DIR names the build that holds the C examples and the Lua module.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import libanc as anc

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
LANGUAGES = ["c", "python", "lua"]


def start(language: str, name: str, folder: Path, *files: Path) -> subprocess.CompletedProcess[str]:
    build = Path(os.environ.get("ANC_BUILD_DIR", EXAMPLES.parent / "build/default")).absolute()
    command = {
        "c": [build / "examples/c" / name],
        "python": [sys.executable, EXAMPLES / f"python/{name}.py"],
        "lua": ["lua5.4", EXAMPLES / f"lua/{name}.lua"],
    }[language]
    environment = {**os.environ, "LUA_CPATH_5_4": f"{build}/lua/.libs/?.so"}
    return subprocess.run(
        [*command, *files], cwd=folder, env=environment, capture_output=True, text=True, timeout=120
    )


def scores(language: str, name: str, folder: Path, *files: Path) -> dict[str, float]:
    done = start(language, name, folder, *files)
    assert done.returncode == 0, done.stderr
    lines = re.findall(r"^(\S+): NMSE (\S+) dB, look-ahead 0$", done.stdout, re.MULTILINE)
    return {label: float(nmse) for label, nmse in lines}


def agreed_scores(name: str, folder: Path, *files: Path, within: float = 0.011) -> dict[str, float]:
    first, *others = (scores(language, name, folder, *files) for language in LANGUAGES)
    for other in others:
        assert other == pytest.approx(first, abs=within)
    return first


@pytest.mark.parametrize("language", LANGUAGES)
def test_each_language_has_the_examples_tested_here(language: str) -> None:
    names = {path.stem for path in (EXAMPLES / language).glob("[0-9]*")}
    assert names == {
        "01_cancel",
        "02_stream",
        "03_own_algorithm",
        "04_score",
        "05_enhance",
        "06_tune",
        "07_train",
    }


def test_both_controllers_reduce_machine_noise(tmp_path: Path) -> None:
    nmse = agreed_scores("01_cancel", tmp_path)
    assert nmse["designed"] < nmse["fxlms"] < -6


def test_networks_beat_a_filter_where_the_loudspeaker_saturates(tmp_path: Path) -> None:
    nmse = agreed_scores("07_train", tmp_path)
    assert max(nmse["trained"], nmse["bundled"]) < nmse["designed"] - 1


def test_a_recorded_tone_at_another_rate_is_all_but_removed(tmp_path: Path) -> None:
    tone = 0.3 * np.sin(2 * np.pi * 300 * np.arange(6 * 44100) / 44100)
    anc.write(tmp_path / "a tone.wav", np.stack([tone, 0.5 * tone], axis=1), 44100)
    nmse = agreed_scores("01_cancel", tmp_path, tmp_path / "a tone.wav")
    assert nmse["designed"] < -20
    assert nmse["fxlms"] < -15


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_missing_file_is_named(language: str, tmp_path: Path) -> None:
    done = start(language, "01_cancel", tmp_path, Path("absent.wav"))
    assert done.returncode == 1
    assert "absent.wav" in done.stderr


def test_a_loaded_controller_starts_from_what_it_had_learned(tmp_path: Path) -> None:
    nmse = agreed_scores("02_stream", tmp_path)
    assert nmse["fresh"] < -3
    assert nmse["loaded"] < nmse["fresh"] - 1
    assert anc.load(tmp_path / "controller.safetensors").coefficients.any()


def test_an_algorithm_of_ones_own_reduces_the_noise(tmp_path: Path) -> None:
    # C sums in single precision, which flips the sign of the odd error near zero.
    assert agreed_scores("03_own_algorithm", tmp_path, within=0.2)["sign-error"] < -3


def test_a_late_noisy_recording_is_scored_without_its_delay(tmp_path: Path) -> None:
    clean = anc.noise("pink", 2, level=0.1) * np.sin(np.arange(32000) / 1000) ** 2
    noisy = clean + anc.noise("white", 2, level=clean.std() / 10, seed=1)
    files = tmp_path / "clean.wav", tmp_path / "late.wav"
    anc.write(files[0], clean, 16000)
    anc.write(files[1], np.pad(noisy, (400, 0)), 16000)
    (printed,) = {start(language, "04_score", tmp_path, *files).stdout for language in LANGUAGES}
    assert float(printed.split("si_sdr")[1].split()[0]) == pytest.approx(20, abs=0.1)


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("frames", [100, 9000])
def test_a_file_enhanced_in_blocks_equals_the_whole(
    language: str, frames: int, tmp_path: Path
) -> None:
    noisy = np.stack([anc.noise(kind, 1)[:frames] for kind in ("pink", "machine")], axis=1)
    anc.write(tmp_path / "noisy.wav", noisy, 16000)
    picture = [Path("both.png")] * (language == "python")
    done = start(language, "05_enhance", tmp_path, Path("noisy.wav"), Path("out.wav"), *picture)
    assert done.returncode == 0, done.stderr
    np.testing.assert_allclose(
        anc.read(tmp_path / "out.wav")[0], anc.enhance(noisy, 16000), atol=1e-6
    )
    assert all((tmp_path / name).exists() for name in picture)


def test_a_filter_is_tuned_alike_in_each_language_and_saved(tmp_path: Path) -> None:
    clean = anc.noise("pink", 2, rate=8000) * np.sin(np.arange(16000) / 500) ** 8
    noisy = anc.mix(clean, anc.noise("white", 2, rate=8000, seed=1), 5)
    files = tmp_path / "clean.wav", tmp_path / "noisy.wav", tmp_path / "tuned"
    anc.write(files[0], clean, 8000)
    anc.write(files[1], noisy, 8000)
    (printed,) = {start(language, "06_tune", tmp_path, *files).stdout for language in LANGUAGES}
    untuned, tuned = map(float, re.findall(r"[\d.]+", printed))
    reached = anc.score(clean, anc.load(files[2]).process(noisy), 8000, "fitness")["fitness"]
    assert untuned > tuned == pytest.approx(reached, abs=1e-3)


def test_the_research_example_compares_a_new_controller_with_tuned_ones(tmp_path: Path) -> None:
    np.savez(tmp_path / "rig.npz", P=np.r_[np.zeros(12), 0.8, -0.3], S=[0, 0, 0.5, 0.2], fs=4000)
    command = [sys.executable, EXAMPLES / "research.py", "rig.npz"]
    first, again = (subprocess.check_output(command, cwd=tmp_path, text=True) for _ in range(2))
    nmse = {name: float(value) for name, value in re.findall(r"(\w+): NMSE (\S+) dB", first)}
    assert nmse.keys() == {"momentum", "auto", "fxlms", "modified_fxlms"}
    assert max(nmse.values()) < -6
    assert again == first
    assert len(list((tmp_path / "cells").iterdir())) == 20


def test_the_script_that_trains_the_networks_makes_a_model(tmp_path: Path) -> None:
    """With two steps standing in for its thousands."""
    anc.write(tmp_path / "a.flac", anc.noise("pink", 3), 16000)
    shortened = "import train_networks as t; t.RECIPES['hybrid'][3].update(steps=2); t.main()"
    command = [sys.executable, "-c", shortened, tmp_path, tmp_path / "models", "hybrid"]
    subprocess.run(command, cwd=EXAMPLES.parent / "scripts", check=True)
    assert anc.load(tmp_path / "models/hybrid.safetensors").parameters == 61440
