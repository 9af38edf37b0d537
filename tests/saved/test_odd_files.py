"""Old, damaged and oversized files."""

import os
import subprocess
import sys
import zipfile

import h5py
import pytest

import kerlint
from kerlint.frontends.saved import files, read_saved, topology
from tests.saved.archives import entry, stack, write_archive, write_hdf5

HEAD = entry("Dense", name="head", units=1, activation="softmax")


def network(name, *layers):
    """Each layer is (entry, the names of the layers that its calls take)."""
    first = entry("InputLayer", name="in", batch_input_shape=[None, 4])
    listed = [{**first, "name": "in", "inbound_nodes": []}]
    for layer, edges in layers:
        nodes = [[[source, call, 0, {}]] for source, call in edges]
        listed.append({**layer, "name": layer["config"]["name"], "inbound_nodes": nodes})
    last = [listed[-1]["name"], len(listed[-1]["inbound_nodes"]) - 1, 0]
    return entry(
        "Model", name=name, layers=listed, input_layers=[["in", 0, 0]], output_layers=[last]
    )


def refused(path, message):
    with pytest.raises(kerlint.KerlintError, match=message):
        read_saved(path)


def test_the_command_needs_no_keras(tmp_path):
    path = write_archive(tmp_path / "model.keras", stack(HEAD))
    program = (
        "import sys; sys.modules.update(keras=None, tensorflow=None, tf_keras=None);"
        "from kerlint.cli import main; main(sys.argv[1:]); main(['summary', *sys.argv[1:]])"
    )
    done = subprocess.run([sys.executable, "-c", program, path], capture_output=True, text=True)
    assert "model.keras: KL101" in done.stdout
    assert "(None, 1)" in done.stdout


def test_a_file_of_early_keras_2_under_any_name(tmp_path):
    first = entry("Dense", name="dense_1", units=3, activation="relu", batch_input_shape=[None, 4])
    config = {"class_name": "Sequential", "config": [first, HEAD]}
    path = write_hdf5(tmp_path / "old.keras", config, b"2.0.8")
    assert read_saved(path).graphs[0].params == 19
    assert [finding.code for finding in kerlint.check_paths([path])] == ["KL101"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "the file is empty"),
        (b"import keras", "neither a zip archive nor HDF5"),
        (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"),
        (b"PK\x03\x04 and no more", "damaged or cut short"),
        (b"\x89HDF\r\n\x1a\n and no more", "damaged or cut short"),
    ],
)
def test_a_file_that_is_no_model(tmp_path, content, message):
    (tmp_path / "model.h5").write_bytes(content)
    refused(tmp_path / "model.h5", message)


def test_a_file_on_which_the_hdf5_library_crashes(tmp_path):
    path = write_hdf5(tmp_path / "model.h5", stack(HEAD), "3.16.0")
    # The attribute's type, a variable-length string, becomes one of a kind that does not exist.
    path.write_bytes(path.read_bytes().replace(b"\x19\x01\x01\x00", b"\x19\x0f\x01\x00"))
    refused(path, "the HDF5 file is damaged")


def test_containers_that_hold_something_else(tmp_path):
    with h5py.File(tmp_path / "data.h5", "w") as file:
        file["images"] = [1, 2]
    refused(tmp_path / "data.h5", "holds no Keras model")
    with zipfile.ZipFile(tmp_path / "data.keras", "w") as archive:
        archive.writestr("notes.txt", "")
    refused(tmp_path / "data.keras", "has no config.json")
    refused(tmp_path / "missing.keras", "No such file")
    os.mkfifo(tmp_path / "pipe.keras")
    refused(tmp_path / "pipe.keras", "not a regular file")


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ('{"class_name": ', "config.json is damaged"),
        ("[]", "not a JSON object"),
        ({"class_name": "Sequential"}, "damaged: 'config' is missing"),
        ('{"a":' * 200 + "1" + "}" * 200, "deeper than the limit of 100"),
        ("[" * 100_000, "deeper than the limit of 100"),
        (network("loop", (HEAD, [("head", 0)])), "connected in a circle"),
    ],
    ids=range(6),
)
def test_a_damaged_description(tmp_path, config, message):
    refused(write_archive(tmp_path / "model.keras", config, "2.15.0"), message)


def test_an_archive_that_unpacks_past_the_limit(tmp_path):
    path = write_archive(tmp_path / "model.keras", " " * (files.MAX_JSON_BYTES + 2**20))
    refused(path, "unpacks to 33.0 MiB, past the limit of 32.0 MiB")


def test_too_many_layers(tmp_path):
    layers = [entry("Flatten", name="flat", data_format=None)] * topology.MAX_LAYERS
    refused(write_archive(tmp_path / "model.keras", stack(*layers)), "limit of 20,000 layers")


def test_nested_models_whose_calls_multiply(tmp_path):
    model = entry("Activation", name="inner", activation="relu")
    for _ in range(20):
        model = network("inner", (model, [("in", 0), ("inner", 0)]))
    refused(write_archive(tmp_path / "model.keras", model, "2.15.0"), "limit of 50,000 layer calls")


def test_the_weights_are_never_read(tmp_path):
    path = write_archive(tmp_path / "model.keras", stack(HEAD))
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("model.weights.h5", b"weights" * 10)
    path.write_bytes(path.read_bytes().replace(b"weights" * 10, b"spoiled" * 10))
    assert read_saved(path).graphs[0].params == 5
