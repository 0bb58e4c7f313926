"""Measured paths, in the forms that people have them."""

import numpy as np
import pytest
import soundfile
from scipy import io, signal
from support import random_paths, refused

import libanc as anc

P, S = [0, 0, 0.5, -0.25, 0.125], [0.75, 0.5, -0.0625, 0, 0.001]


@pytest.mark.parametrize(
    ("head", "row", "mark"),
    [
        ("P,S\n", "{p},{s}\n", "."),
        ("\ufeffMy duct;;\r\n;;\r\nTime (s);Primary;Secondary\r\n", "{n};{p};{s}\r\n;;\r\n", ","),
        ("primary\tsecondary\n", "{p}\t{s}\n", ","),
        ("P,S\n", '"{p}","{s}"\n', ","),
        ("P,S,Note\n[Pa],-,\n", "{p},{s},fine\n", "."),
        ("P S\n", "{p}  {s}\n", "."),
    ],
)
def test_a_table_reads_alike_however_it_was_saved(tmp_path, head, row, mark):
    lines = [row.format(n=n, p=P[n], s=S[n]).replace(".", mark) for n in range(5)]
    (tmp_path / "paths.CSV").write_text(head + "".join(lines), "utf-8")
    plant = anc.read_plant(tmp_path / "paths.CSV", 8000)
    np.testing.assert_allclose([plant.primary[0, 0], plant.secondary[0, 0]], [P, S])


def test_a_comma_that_may_be_decimal_is_asked_about(tmp_path):
    (path := tmp_path / "S.csv").write_text("0,5\n-0,25\n")
    with refused("line 2.*decimal"):
        anc.read_plant(path, 8000)
    assert anc.read_plant(path, 8000, decimal=",").secondary.tolist() == [[[0.5, -0.25]]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [("P,S\n0.1,0.2\n0.3,n/a\n0.1,0.1\n", "line 3"), ("P,S\n0.1,0.2\n,0.3\n0.1,0.1\n", "line 3")],
)
def test_a_bad_cell_is_named(tmp_path, text, cause):
    (tmp_path / "paths.csv").write_text(text)
    with refused(cause):
        anc.read_plant(tmp_path / "paths.csv", 8000)


def test_recursive_filters_become_responses(tmp_path):
    io.savemat(path := tmp_path / "a.mat", {"P_z": P, "P_p": [1, -0.5], "S_b": S, "S_a": [2, 1]})
    with refused("give rate. Found: P .*, S "):
        anc.read_plant(path)
    plant = anc.read_plant(path, 4000, taps=40)
    expected = signal.lfilter(S, [2, 1], signal.unit_impulse(40))
    np.testing.assert_allclose(plant.secondary[0, 0], expected, atol=1e-7)
    io.savemat(path, {"S_b": S, "S_a": [1, 2], "fs": 4000})
    with refused("unstable"):
        anc.read_plant(path)


def test_the_order_of_channels_is_asked_for_and_followed(tmp_path):
    primary, secondary = random_paths(1, 3, 30, 9, 0), random_paths(2, 3, 30, 1, 1)
    np.save(tmp_path / "primary.npy", primary[0].T)
    soundfile.write(tmp_path / "secondary.wav", secondary.T.reshape(30, 6), 8000, "FLOAT")
    with refused("order.*Found: primary 30x3, secondary 30x6"):
        anc.read_plant(tmp_path)
    with refused("rates differ"):
        anc.read_plant(tmp_path, 16000)
    plant = anc.read_plant(tmp_path, order="mic,speaker")
    np.testing.assert_array_equal(plant.primary, primary)
    np.testing.assert_array_equal(plant.secondary, secondary)


@pytest.mark.parametrize("name", ["S.mat", "S.npy", "S.wav", "S.csv"])
def test_a_damaged_file_is_named(tmp_path, name):
    (tmp_path / name).write_bytes(b"\xff\x00 not this")
    with refused(name):
        anc.read_plant(tmp_path / name, 8000)


def test_each_public_set_loads_in_one_call(corpus):
    rig = anc.read_plant(corpus / "paths/ntu-1x4x4", 16000, order="speaker,mic")
    stored = io.loadmat(corpus / "paths/ntu-1x4x4/S23.mat")["S23"].ravel()
    np.testing.assert_allclose(rig.secondary[1, 2], stored, rtol=1e-6)
    assert anc.read_plant(corpus / "paths/duct", 4000).secondary.shape[:2] == (1, 1)
    for path in (corpus / "paths/pandar").glob("*.ita"):
        plant = anc.read_plant(path)
        data = io.loadmat(path, simplify_cells=True)["ITA_TOOLBOX_AUDIO_OBJECT"]["data"]
        np.testing.assert_allclose(plant.primary[1, 1], data[:, 5], rtol=1e-6)
        assert plant.rate == 48000


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "P,S\n0.1,0.5\n0.2,0.25\n0.3\n"),
        ("a.csv", "P;S\n0,1;0,5\n0,2;0,25\n0,3\n"),
        ("a.csv", "time_s,secondary\n0,0.5\n1,0.25\n2,0\n3,0\n"),
        ("a.txt", "# P S\n0.1 0.5\n0.2 0.25\n"),
        ("S.csv", ",0\n0,0.5\n1,0.25\n2,0\n3,0\n"),
    ],
)
def test_ragged_columns_and_other_programs_headers_are_read(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    assert anc.read_plant(tmp_path / name, 8000).secondary[..., :2].tolist() == [[[0.5, 0.25]]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("S\nNaN\n0.5\n0.25\n", "line 2"),
        ("0,1\n0.5,0.1\n0.25,0.2\n", "number the columns"),
        ("Frequency (Hz),S\n0,0.5\n10,0.25\n", "spectra"),
    ],
)
def test_what_is_no_tap_is_not_taken_for_one_or_passed_over(tmp_path, text, cause):
    (tmp_path / "S.csv").write_text(text)
    with refused(cause):
        anc.read_plant(tmp_path / "S.csv", 8000)


@pytest.mark.parametrize(
    "variables",
    [
        {"P": P, "S": S, "f_s": 8000, "seconds": 2, "f0": 100, "f": np.arange(64.0)},
        {"P": {"ir": P, "fs": 8000}, "S": {"b": S, "a": [1, 0]}},
    ],
)
def test_a_workspace_gives_only_its_paths(tmp_path, variables):
    io.savemat(tmp_path / "a.mat", variables)
    plant = anc.read_plant(tmp_path / "a.mat")
    np.testing.assert_allclose([plant.primary, plant.secondary], [[[P]], [[S]]])
    assert plant.feedback is None


@pytest.mark.parametrize(
    ("variables", "options", "cause"),
    [
        ({"P": P, "S": S, "S_hat": S}, {}, "S and S_hat may not all be"),
        ({"P": np.fft.fft(P), "S": S}, {}, "P is complex"),
        ({"P": P, "S": np.ones((8, 2, 2))}, {}, "does not make 4 x 1"),
        ({"S": np.ones((2, 3, 8))}, {"speakers": 3}, "2 x 3, not 3 x any"),
    ],
)
def test_a_doubtful_layout_is_not_guessed(tmp_path, variables, options, cause):
    io.savemat(tmp_path / "a.mat", variables)
    with refused(cause):
        anc.read_plant(tmp_path / "a.mat", 8000, **options)


def test_a_column_of_nan_is_refused_and_not_dropped(tmp_path):
    (tmp_path / "paths.csv").write_text("S1,S2\n0.5,NaN\n0.25,NaN\n")
    with refused("line 2 is not all numbers"):
        anc.read_plant(tmp_path / "paths.csv", 8000, mics=1)


def test_a_linked_folder_is_read_and_one_that_leads_back_is_not(tmp_path):
    for name in "rig", "elsewhere":
        (tmp_path / name).mkdir()
    np.save(tmp_path / "rig/secondary.npy", [0, 1.0])
    np.save(tmp_path / "elsewhere/primary.npy", [0, 0, 0.5])
    (tmp_path / "rig/more").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "elsewhere/back").symlink_to(tmp_path / "rig")
    assert anc.read_plant(tmp_path / "rig", 8000).primary.tolist() == [[[0, 0, 0.5]]]


def test_names_that_are_the_same_in_c_are_refused(tmp_path):
    with refused("would be the same in C"):
        anc.export(tmp_path / "a.h", dict.fromkeys(["Left", "left"], np.ones((1, 1, 1))), 8000)
