"""Files that are damaged, huge or not data: nothing is run, and no more is claimed than is seen."""

# ruff: noqa: E501 - each program keeps to one line of its table

import gzip
import io
import os
import pickle
import zipfile

import numpy as np
import pytest

from kerlint.model.unknown import Unknown
from kerlint.workspace.data import folders
from tests.data.oracle import feed, followed
from tests.files.programs import BEANS, IMPORTS, codes, findings, reading, why_unseen


class Trap:
    def __reduce__(self):
        return os.mkdir, ("sprung",)


def saved(array):
    np.save(stream := io.BytesIO(), array, allow_pickle=True)
    return stream.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        b"",
        b"area,length,kind\n",
        bytes(range(256)) * 9,
        b"version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12345\n",
        b'area,length,kind\n1,2,3\n1,2,3,4,5,6\n"open',
        b"a," * 100_000 + b"\n" + b"1\n" * 100_000,
    ],
    ids=["empty", "header", "binary", "pointer", "ragged", "wide"],
)
def test_a_damaged_table_is_unknown(project, content):
    project.write({"beans.csv": content, "train.py": reading()})
    assert "'beans.csv' " in why_unseen(project)


@pytest.mark.parametrize(
    "call",
    [
        "'https://example.invalid/beans.csv'",
        "'file://beans.csv'",
        "'beans.csv', converters={'kind': lambda text: os.mkdir('sprung')}",
        "'beans.csv', usecols=lambda name: os.mkdir('sprung')",
        "'beans.csv', sep='(a+)+$'",
        "'beans.csv', encoding='zlib'",
        "'pipe.csv'",
    ],
)
def test_only_plain_arguments_and_regular_files_reach_pandas(project, call):
    project.write({"beans.csv": BEANS, "train.py": reading(f"pd.read_csv({call})")})
    os.mkfifo("pipe.csv")
    assert why_unseen(project)
    assert not os.path.exists("sprung")


@pytest.mark.parametrize(
    ("content", "load"),
    [
        (saved(np.array([Trap()])), "np.load('data', allow_pickle=True)"),
        (pickle.dumps(Trap()), "np.load('data', allow_pickle=True)"),
        (saved(np.ones((9, 9)))[:-9], "np.load('data')"),
        (b"a: !!python/object/apply:os.mkdir [sprung]", "yaml.load(open('data'), yaml.Loader)['a']"),
        (b"[" * 100_000, "json.load(open('data'))"),
        (b"[" * 100_000, "yaml.safe_load(open('data'))"),
        (
            b"0: &0 [1]\n" + b"".join(b"%d: &%d [*%d, *%d]\n" % (n + 1, n + 1, n, n) for n in range(60)),
            "yaml.safe_load(open('data'))[0]",
        ),
    ],
    ids=["objects", "pickle", "cut", "tag", "deep JSON", "deep YAML", "aliases"],
)  # fmt: skip
def test_no_file_runs_code_or_runs_away(project, content, load):
    project.write({"data": content})
    assert isinstance(followed(f"{IMPORTS}result = np.array({load})").shape, Unknown)
    assert not os.path.exists("sprung")


def test_of_a_huge_table_only_what_the_start_proves_is_claimed(project):
    rows = BEANS.partition("\n")[2]
    project.write({"beans.csv": BEANS + rows * 12_000, "train.py": reading()})
    os.truncate("beans.csv", 10**10)  # sparse, so it takes no room
    ((code, message),) = findings(project)
    assert code == "KL104"
    assert "at least 3 units" in message
    kinds = followed(f"{IMPORTS}result = pd.read_csv('beans.csv')['kind']")
    assert all(isinstance(each, Unknown) for each in (kinds.rows, kinds.classes, kinds.dtype))
    project.write({"train.py": reading().replace("Dense(2", "Dense(9")})
    assert codes(project) == []


@pytest.mark.parametrize("name", ["bomb.csv.gz", "bomb.csv.zip"])
def test_a_compressed_bomb_is_not_unpacked(project, name):
    text = b"a,b\n" + b"1,2\n" * 2**22
    with zipfile.ZipFile("bomb.csv.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("bomb.csv", text)
    project.write({"bomb.csv.gz": gzip.compress(text, 1) * 1000})
    rows, width = followed(f"{IMPORTS}result = pd.read_csv({name!r})").shape
    assert (isinstance(rows, Unknown), width) == (True, 2)


def test_a_huge_array_has_the_shape_in_its_header(project):
    np.lib.format.open_memmap("x.npy", "w+", "float32", (10**7, 16, 16)).flush()
    array = followed("result = np.load('x.npy')")
    assert (array.shape, array.dtype, array.values.reached) == ((10**7, 16, 16), "float32", False)


@pytest.mark.parametrize("order", "CF")
def test_the_arrays_of_an_archive_are_read(project, order):
    np.savez_compressed("both.npz", x=np.arange(12.0).reshape(4, 3).copy(order), y=np.eye(3))
    column = followed("result = np.load('both.npz')['x'][:, 1]")
    assert (column.shape, column.values.attained) == ((4,), (1, 10))
    assert followed("result = np.load('both.npz')['y']").encoding == "one-hot"


def test_a_huge_folder_has_its_classes_and_no_count(project, monkeypatch):
    monkeypatch.setattr(folders, "MOST_ENTRIES", 50)
    project.write({f"pets/{kind}/{number}.png": "" for kind in "abc" for number in range(40)})
    found = feed("import keras\nresult = keras.utils.image_dataset_from_directory('pets')")
    assert (found.y[0].classes, isinstance(found.batches, Unknown)) == (3, True)


@pytest.mark.parametrize("format_name", ["text", "full", "github"])
def test_text_from_a_file_stays_text(project, format_name):
    label = '"\x1b[31m\n::error::[link](x)"'
    table = BEANS.replace(",0\n", f",{label}\n").replace(",1\n", ",x\n").replace(",2\n", ",y\n")
    out = (
        project.write({"beans.csv": table, "train.py": reading()}).run("--format", format_name).out
    )
    assert "KL702" in out
    assert "\x1b" not in out
    assert "\n::error::" not in out
