"""The commands for speech, on files as people have them."""

import csv
import io
import json
import os
import shutil
from pathlib import Path

import numpy as np
import pystoi
import pytest
import soundfile
from scipy import signal, stats
from speech import noisy, speech
from support import RATE, white

import libanc as anc


def save(name, samples, rate=RATE, subtype="FLOAT", **form):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(name, samples, rate, subtype, **form)


@pytest.fixture
def folders(command):
    for n in range(4):
        clean = speech(2, seed=n, syllables=5)
        save(f"clean/sp{n}.wav", clean)
        save(f"noisy/sp{n}_babble_sn5.wav", noisy(clean, 5 + n, seed=n))
        save(f"better/sp{n}.wav", noisy(clean, 10 + 2 * n, seed=n))


def rows(command, *words, **expected):
    return json.loads(command(*words, "--json", **expected).out)


def test_folders_are_paired_by_name_and_scored_as_pystoi_does(command, folders):
    found = rows(command, "score", "clean", "noisy", "-m", "stoi")
    assert [row["degraded"] for row in found] == [f"noisy/sp{n}_babble_sn5.wav" for n in range(4)]
    for row in found:
        pair = (soundfile.read(row[side])[0] for side in ("clean", "degraded"))
        assert row["stoi"] == pytest.approx(pystoi.stoi(*pair, RATE), abs=1e-3)


def test_systems_are_compared_over_the_files_that_all_scored(command, folders):
    os.remove("better/sp0.wav")
    words = "score", "clean", "noisy", "better", "-m", "si_sdr"
    each = [row for row in rows(command, *words) if "sp0" not in row["clean"]]
    one, other = ([r["si_sdr"] for r in each if r["system"] == s] for s in ("noisy", "better"))
    first, second = rows(command, *words, "--summary")
    test = stats.ttest_rel(other, one)
    assert (first["files"], first["mean"]) == (3, pytest.approx(np.mean(one)))
    assert first["ci95"] == pytest.approx(stats.t.ppf(0.975, 2) * stats.sem(one))
    assert second["p"] == pytest.approx(test.pvalue)
    top = second["difference"] + second["difference_ci95"]
    assert top == pytest.approx(test.confidence_interval().high)


def test_a_bad_file_is_named_and_the_rest_finish(command, folders):
    cut = Path("better/sp1.wav")
    cut.write_bytes(cut.read_bytes()[:50000])
    Path("better/sp2.wav").write_text("no sound")
    shutil.copy("better/sp0.wav", "better/stray.wav")
    printed = command("score", "clean", "better", "--json", status=1)
    assert [row["clean"] for row in json.loads(printed.out)] == ["clean/sp0.wav", "clean/sp3.wav"]
    assert "stray.wav has no partner" in printed.err
    for warnings in printed.err, command("enhance", "better", "out", status=1).err:
        assert "better/sp1.wav" in warnings
        assert "better/sp2.wav" in warnings
    assert sorted(os.listdir("out")) == ["sp0.wav", "sp3.wav", "stray.wav"]


@pytest.mark.parametrize(
    ("name", "subtype", "container", "channels"),
    [
        ("a b é.WAV", "PCM_16", "WAV", 2),
        ("a.wav", "PCM_24", "WAVEX", 1),
        ("a.wav", "PCM_32", "RF64", 1),
        ("a.flac", "PCM_16", "FLAC", 1),
        ("a.aiff", "PCM_16", "AIFF", 2),
    ],
)
def test_the_container_does_not_change_a_score(command, name, subtype, container, channels):
    clean = speech(2)
    degraded = np.round(8192 * noisy(clean)).astype(np.int16)
    save("clean.wav", clean)
    save("plain.wav", degraded / 32768)
    save(name, np.tile(degraded[:, None], channels), subtype=subtype, format=container)
    plain, other = rows(command, "score", "clean.wav", "plain.wav", name)
    for metric in "pesq_nb", "stoi", "si_sdr":
        assert other[metric] == plain[metric]


def test_a_file_at_another_rate_keeps_its_pesq(command, folders):
    save("fast.wav", signal.resample_poly(soundfile.read("better/sp0.wav")[0], 441, 160), 44100)
    plain, fast = rows(command, "score", "clean/sp0.wav", "better/sp0.wav", "fast.wav")
    assert fast["pesq_nb"] == pytest.approx(plain["pesq_nb"], abs=0.05)


def test_a_list_of_pairs_may_come_from_a_spreadsheet(command, folders):
    lines = [
        "My pairs;",
        "",
        "Degraded;Clean",
        *(f"better/sp{n}.wav;clean/sp{n}.wav" for n in range(4)),
    ]
    Path("pairs.csv").write_text("\r\n".join([*lines, ";", ""]), "utf-8-sig")
    assert rows(command, "score", "pairs.csv") == rows(command, "score", "clean", "better")


def test_a_name_like_a_formula_stays_text(command, folders):
    shutil.copy("better/sp0.wav", "=1+1.wav")
    printed = command("score", "clean/sp0.wav", "=1+1.wav", "--csv").out
    assert next(csv.DictReader(io.StringIO(printed)))["degraded"] == "'=1+1.wav"


def test_mixing_gives_the_snr(command, folders):
    save("noise.wav", white(5 * 8000), 8000)
    command("mix", "clean", "noise.wav", "mixed", "--snr", -3)
    clean, mixed = (soundfile.read(f"{folder}/sp2.wav")[0] for folder in ("clean", "mixed"))
    assert 10 * np.log10(np.sum(clean**2) / np.sum((mixed - clean) ** 2)) == pytest.approx(-3, 1e-3)


@pytest.mark.parametrize("frames", [50, 70000])
def test_a_streamed_file_equals_the_whole_call(command, frames):
    save("in.wav", samples := white(frames, 2))
    command("enhance", "in.wav", "out.wav")
    np.testing.assert_allclose(soundfile.read("out.wav")[0], anc.enhance(samples, RATE), atol=1e-6)


def test_an_input_is_never_overwritten(command, folders):
    os.symlink("better", "link")
    before = Path("better/sp0.wav").read_bytes()
    for target in "better", "link":
        assert "also an input" in command("enhance", "better", target, status=1).err
    assert Path("better/sp0.wav").read_bytes() == before


def test_an_output_that_would_clip_is_refused_and_not_left(command, folders):
    save("noise.wav", white(5 * RATE))
    words = "mix", "clean/sp0.wav", "noise.wav", "out/loud.flac", "--snr", -40
    assert "clip" in command(*words, status=1).err
    assert os.listdir("out") == []


def test_a_tuned_enhancer_is_saved_and_used(command, folders):
    words = "tune", "clean", "noisy", "-e", "iir", "-m", "si_sdr", "--evaluations", 60
    found = rows(command, *words, "-o", "tuned.safetensors")
    assert [row["pairs"] for row in found[:2]] == [3, 1]
    assert found[0]["tuned"] < found[0]["untuned"]
    command("enhance", "better/sp0.wav", "out.wav", "-e", "tuned.safetensors")
    expected = signal.sosfilt(
        anc.load("tuned.safetensors").sos, soundfile.read("better/sp0.wav")[0]
    )
    np.testing.assert_allclose(soundfile.read("out.wav")[0], expected, atol=1e-5)


@pytest.fixture
def conditions(folders):
    """Two SNRs for each of two clean files, from two systems with names of their own."""
    for n in range(2):
        for snr in -5, 5:
            samples = noisy(soundfile.read(f"clean/sp{n}.wav")[0], snr)
            save(f"one/sp{n}_noisy_sn_{snr}.wav", samples)
            save(f"other/sp{n}_sn_{snr}_wiener.wav", samples)


def test_systems_with_their_own_suffixes_are_compared_at_each_snr(command, conditions):
    words = "score", "clean", "one", "other", "-m", "si_sdr", "--summary"
    assert [(r["files"], r.get("difference_ci95")) for r in rows(command, *words)][1] == (4, 0)
    os.remove("other/sp1_sn_5_wiener.wav")
    assert "one/sp1_noisy_sn_5.wav has no partner in other" in command(*words).err


def test_a_listening_test_has_a_clean_file_once_beside_its_snrs(command, conditions):
    assert "10 trials" in command("listen", "clean", "one", "other", "-o", "test.html").out


def test_one_clean_file_goes_only_with_those_named_after_it(command, folders):
    (row,) = rows(command, "score", "clean/sp1.wav", "noisy", "-m", "si_sdr")
    assert row["degraded"] == "noisy/sp1_babble_sn5.wav"


def test_a_system_within_another_is_not_counted_in_both(command, folders):
    shutil.move("better", "noisy/better")
    assert len(rows(command, "score", "clean", "noisy", "noisy/better", "-m", "si_sdr")) == 8


@pytest.mark.parametrize("header", ["id,noisy_file,clean_file", ",deg,ref"])
def test_the_clean_column_is_found_by_its_title(command, folders, header):
    Path("pairs.csv").write_text(f"{header}\n1,better/sp0.wav,clean/sp0.wav\n")
    assert rows(command, "score", "pairs.csv", "-m", "si_sdr")[0]["clean"] == "clean/sp0.wav"


def test_tuning_names_a_pair_that_cannot_be_scored_and_goes_on(command, folders):
    save("better/sp1.wav", white(RATE))
    words = "tune", "clean", "better", "-m", "si_sdr", "--evaluations", 2, "-o", "t.safetensors"
    assert "better/sp1.wav" in command(*words, status=1).err
    assert Path("t.safetensors").exists()


def test_enhance_tells_a_folder_from_a_file_and_names_what_it_cannot_read(command, folders):
    command("enhance", "better/sp0.wav", "new/")
    assert os.listdir("new") == ["sp0.wav"]
    assert "give a folder" in command("enhance", "better", "out.wav", status=1).err
    assert command("enhance", "better", "out", "-e", "nope", status=1).err.count("nope") == 1
    Path("new/memo.m4a").write_text("from a phone")
    assert "memo.m4a" in command("enhance", "new", "out", status=1).err


def test_tuning_takes_one_channel_of_late_stereo_files(command):
    clean = speech(2, syllables=5)
    save("clean.wav", clean)
    save("noisy.wav", np.stack([white(len(clean)).ravel(), np.roll(noisy(clean, 5), 800)], 1))
    words = "tune", "clean.wav", "noisy.wav", "-o", "t.safetensors", "-m", "si_sdr", "--json"
    assert "align" in command(*words, "--channel", 1, status=1).err
    (row,) = json.loads(command(*words, "--channel", 1, "--align", "--evaluations", 3).out)
    assert row["tuned"] <= row["untuned"] < -5


@pytest.mark.parametrize("choice", [("--channel", 1), ("--mono",)])
def test_a_stereo_noise_can_be_mixed_and_designed_for(command, choice):
    stereo, clean = white(3 * RATE, 2) / 10, speech(2)
    chosen = stereo.mean(1) if "--mono" in choice else stereo[:, 1]
    for name, samples in ("clean", clean), ("stereo", stereo), ("chosen", chosen):
        save(f"{name}.wav", samples)
    command("mix", "clean.wav", "stereo.wav", "mixed.wav", "--snr", 5, *choice)
    np.testing.assert_allclose(anc.read("mixed.wav")[0], anc.mix(clean, chosen, 5), atol=1e-6)
    design = "design", "room", "-o", "filter.h", "--json"
    assert "channel or mono" in command(*design, "stereo.wav", status=1).err
    ours, plain = (
        command(*design, *rest).out for rest in (["stereo.wav", *choice], ["chosen.wav"])
    )
    assert json.loads(ours)[0]["nmse"] == pytest.approx(json.loads(plain)[0]["nmse"], abs=0.01)


def test_a_reference_that_ends_early_is_named_with_its_length(command):
    save("a.wav", white(70000))
    save("r/a.wav", white(69990))
    assert "frame 69990" in command("enhance", "a.wav", "b.wav", "--reference", "r", status=1).err
