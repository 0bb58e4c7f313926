"""Saving and loading."""

import numpy as np
import pytest
import safetensors
import safetensors.numpy
from support import MICS, RATE, SIZE, SOURCE, random_paths, refused, small_plant, white

import libanc as anc


@pytest.fixture
def path(tmp_path):
    return tmp_path / "thing.safetensors"


def rich_plant():
    return small_plant(
        2, 3, 4, feedback=random_paths(3, 2, 9, 2, 1), delay=5, saturation=0.5, limit=2
    )


def metadata(path):
    with safetensors.safe_open(path, "numpy") as file:
        return file.metadata()


def test_a_plant_loads_as_it_was_saved(path):
    plant = rich_plant()
    plant.save(path)
    loaded = anc.load(path)
    assert (loaded.rate, loaded.delay, loaded.saturation, loaded.limit) == (RATE, 5, 0.5, 2)
    for name in ("primary", "secondary", "feedback"):
        np.testing.assert_array_equal(getattr(loaded, name), getattr(plant, name))


def test_a_rig_loads_with_no_primary_paths(path):
    anc.Plant(None, [0, 1.0], RATE, references=3).save(path)
    loaded = anc.load(path)
    assert (loaded.primary, loaded.feedback, loaded.references, loaded.limit) == (None, None, 3, 1)


def test_a_room_loads_as_it_was_saved(path):
    room = anc.Room(SIZE, absorption=np.linspace(0.1, 0.6, 6), rate=8000, high_pass=False)
    room.save(path)
    np.testing.assert_array_equal(anc.load(path).rir(SOURCE, MICS), room.rir(SOURCE, MICS))


def test_a_controller_loads_with_what_it_learned_and_no_delay_lines(path):
    controller = anc.Controller("fxlms", rich_plant(), taps=50, leak=1e-5)
    signals = white(777, 2), white(777, 4, seed=1)
    controller.process(*signals)
    controller.step = 0.003
    controller.save(path)
    loaded = anc.load(path)
    assert (loaded.algorithm, loaded.options) == ("fxlms", controller.options)
    controller.reset(keep_learned=True)
    np.testing.assert_array_equal(loaded.process(*signals), controller.process(*signals))


def test_the_safetensors_package_reads_a_plant(path):
    primary, secondary = random_paths(1, 2, 9, 0, 1), random_paths(3, 2, 5, 0, 2)
    anc.Plant(primary, secondary, RATE).save(path)
    tensors = safetensors.numpy.load_file(path)
    np.testing.assert_array_equal(tensors["primary"], primary, strict=True)
    np.testing.assert_array_equal(tensors["secondary"], secondary, strict=True)
    assert metadata(path)["kind"] == "plant"


def test_the_safetensors_package_reads_a_controller(path):
    coefficients = random_paths(2, 3, 33, 0, 1)
    anc.Controller("fixed", rich_plant(), coefficients=coefficients).save(path)
    stored = safetensors.numpy.load_file(path)["coefficients"]
    np.testing.assert_array_equal(stored, coefficients, strict=True)
    assert metadata(path)["kind"] == "controller"


def test_a_file_cut_short_anywhere_is_refused_by_name(path, plant):
    plant.save(path)
    whole = path.read_bytes()
    for size in range(0, len(whole), 13):
        path.write_bytes(whole[:size])
        with refused("thing.safetensors.*truncated"):
            anc.load(path)


def test_a_bit_flipped_anywhere_is_refused_by_name(path):
    anc.Plant([0, 0.5], [1.0], RATE).save(path)
    whole = path.read_bytes()
    for at in range(len(whole)):
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :])
        with refused("thing.safetensors"):
            anc.load(path)


def test_a_newer_file_is_refused(path, plant):
    plant.save(path)
    newer = {key: "99" if "version" in key else value for key, value in metadata(path).items()}
    safetensors.numpy.save_file(safetensors.numpy.load_file(path), path, newer)
    with refused("version 99.*newer"):
        anc.load(path)


def test_another_programs_file_is_refused(path):
    safetensors.numpy.save_file({"weights": np.ones(3, np.float32)}, path)
    with refused("not saved by libanc"):
        anc.load(path)


def test_saving_into_a_missing_folder_names_the_path(tmp_path, plant):
    with refused("missing.*No such file"):
        plant.save(tmp_path / "missing" / "plant.safetensors")
