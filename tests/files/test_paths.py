"""Which file a path means, and when it is left unread."""

# ruff: noqa: E501 - each program keeps to one line of its table

import gzip
import os
import subprocess
import sys

import pytest

import kerlint
from kerlint.runner.one_file import lint_file
from kerlint.runner.settings import Settings
from tests.files.programs import BEANS, codes, findings, reading, why_unseen


@pytest.mark.parametrize(
    "path",
    [
        "'../data/beans.csv'",
        "'data/beans.csv'",
        "os.path.join(os.path.dirname(__file__), '..', 'data', 'beans.csv')",
        "os.path.join(os.path.dirname(os.path.dirname(os.path.abspath(__file__))), 'data/beans.csv')",
        "Path(__file__).resolve().parent.parent / 'data' / 'beans.csv'",
        "Path(__file__).parents[1].joinpath('data', 'beans.csv')",
        "Path.cwd().parent / 'data/beans.csv'",
        "glob.glob('../data/*.csv')[0]",
        "open('../data/beans.csv')",
    ],
)  # fmt: skip
@pytest.mark.parametrize("folder", [".", "src", ".."])
def test_a_path_is_followed_from_any_working_directory(project, monkeypatch, path, folder):
    project.write({"data/beans.csv": BEANS, "src/train.py": reading(f"pd.read_csv({path})")})
    monkeypatch.chdir(folder)
    ((code, message),) = findings(project, str(project.root / "src/train.py"))
    assert (code, message.partition(" has")[0]) == ("KL104", "../data/beans.csv")


def test_a_path_that_two_files_fit_is_unknown(project):
    project.write({"beans.csv": BEANS, "src/beans.csv": BEANS, "src/train.py": reading()})
    assert "is both beside the script and at the project's root" in why_unseen(project)


@pytest.mark.parametrize(
    "before",
    [
        "pd.read_csv('raw.csv').to_csv('beans.csv')",
        "elsewhere().to_csv(Path('.') / 'beans.csv')",
        "if elsewhere():\n    open('beans.csv', 'w').write('')",
        "Path('beans.csv').write_text('')",
        "np.savetxt(f'{elsewhere()}.csv', [1])",
        "shutil.copy('raw.csv', elsewhere())",
        "import prepare\nprepare.run('beans.csv')",
        "os.system('make')",
        "import zipfile\nzipfile.ZipFile('all.zip').extractall()",
        "!unzip -o all.zip",
        "!wget -O beans.csv https://example.org/beans",
        "os.chdir(elsewhere())",
        "%cd other",
    ],
)
def test_a_file_that_may_be_another_by_then_is_unknown(project, before):
    project.write({"beans.csv": BEANS, "train.py": reading(before=before)})
    assert "the program first" in why_unseen(project) or "cd" in before or "chdir" in before


@pytest.mark.parametrize(
    "before",
    ["open('log.txt', 'w')", "os.makedirs(elsewhere())", "!pip install keras", "!head beans.csv"],
)
def test_other_writes_leave_it_known(project, before):
    project.write(
        {"beans.csv": BEANS, "train.py": reading(before=before) + "df.to_csv('beans.csv')"}
    )
    assert codes(project) == ["KL104"]


@pytest.mark.parametrize("path", ["../store/beans.csv", "link.csv"])
def test_a_file_outside_the_project_needs_a_data_root(project, path):
    project.write({"../store/beans.csv": BEANS, "train.py": reading(f"pd.read_csv({path!r})")})
    os.symlink("../store/beans.csv", "link.csv")
    assert "is outside the project" in why_unseen(project)
    assert codes(project, "--data-roots", "../store") == ["KL104"]
    project.write({"pyproject.toml": '[tool.kerlint]\ndata-roots = ["../store"]'})
    assert codes(project) == ["KL104"]


def test_no_data_reads_nothing(project):
    project.write({"beans.csv": BEANS, "train.py": reading()})
    assert "no-data is set" in why_unseen(project, "--no-data")
    assert kerlint.check_paths("train.py", no_data=True) == []
    assert "data known for 1 of 1 fit call\n" in project.run().err
    project.write({"pyproject.toml": "[tool.kerlint]\nno-data = true"})
    assert "data known for 0 of 1 fit call (--extend-select KL003" in project.run().err


def test_files_and_absent_files_are_recorded(project):
    project.write({"beans.csv": BEANS, "train.py": reading(before="np.load('absent.npy')")})
    recorded = lint_file("train.py", Settings(), {}).dependencies
    assert ("contents", os.path.abspath("beans.csv")) in recorded
    assert ("kind", os.path.abspath("absent.npy")) in recorded


@pytest.mark.parametrize(("present", "imported"), [(False, "False False"), (True, "True True")])
def test_pandas_and_numpy_are_imported_only_for_a_file(project, present, imported):
    project.write({"train.py": reading(), **({"beans.csv": BEANS} if present else {})})
    code = "import kerlint, sys; kerlint.check_paths('.'); print('pandas' in sys.modules, 'numpy' in sys.modules)"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert done.stdout.strip() == imported


SAVED = {
    "sep=';', decimal=','": BEANS.replace(",", ";").replace(".", ",").encode(),
    "": b"\xef\xbb\xbf" + BEANS.replace("\n", "\r\n").encode(),
    "skiprows=2": f"Beans of 2024\n\n{BEANS}".encode(),
    "sep='\\t', encoding='utf-16'": BEANS.replace(",", "\t").encode("utf-16"),
    "sep=r'\\s+', comment='#'": f"# caf\xe9\n{BEANS}".replace(",", "  ").encode(),
    "sep=None, engine='python'": BEANS.replace(",", "|").encode(),
    "header=0, names=['a', 'b', 'kind'], dtype={'kind': np.int32}": BEANS.encode(),
}


@pytest.mark.parametrize("arguments", SAVED)
def test_a_table_gives_the_same_findings_however_it_was_saved(project, arguments):
    clean = findings(project.write({"beans.csv": BEANS, "train.py": reading()}))
    program = reading(f"pd.read_csv('beans.csv', {arguments})")
    assert (
        findings(project.write({"beans.csv": SAVED[arguments], "train.py": program})) == clean != []
    )


@pytest.mark.parametrize("table", [BEANS.upper(), BEANS.replace(",", ";")], ids=["case", "marks"])
def test_a_table_that_lacks_a_column_of_the_programs_is_unknown(project, table):
    project.write({"beans.csv": table, "train.py": reading()})
    assert "beans.csv has no column 'kind'" in why_unseen(project)


def test_a_compressed_table_is_read(project):
    program = reading("pd.read_csv('beans.csv.gz')")
    assert codes(
        project.write({"beans.csv.gz": gzip.compress(BEANS.encode()), "a.py": program})
    ) == ["KL104"]
