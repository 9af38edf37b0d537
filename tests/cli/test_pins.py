import pytest

from kerlint.frontends.source.syntax.document import document_from_text
from kerlint.model.target import ANY_MINOR, Target
from kerlint.runner.pins import target_for
from kerlint.runner.settings import load_settings
from tests.cli.samples import notebook


def target(path="src/a.py", **settings):
    return target_for(path, load_settings(settings))


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("tensorflow==2.10.1", Target(2, (2, 10))),
        ("TensorFlow_GPU[and-cuda] == 2.4.*  # old", Target(2, (2, 4))),
        ("tensorflow>=2.4,<2.16", Target(2, (2, 4), newest=(2, 15))),
        ("tensorflow<=2.15", Target(2)),
        ("tensorflow~=2.10.0", Target(2, (2, 10))),
        ("tensorflow==2.13.0rc1 --hash=sha256:12", Target(2, (2, 13))),
        ("tensorflow==1.15\nKeras==2.2.4", Target(2, (2, 2), tensorflow1=True, standalone=True)),
        ("tensorflow<2", Target(2, tensorflow1=True)),
        ("keras<3", Target(2)),
        ("keras~=2.9", Target(2, (2, 9), newest=(2, ANY_MINOR))),
        ("tensorflow==2.17\ntf-keras", Target(3, with_tf_keras=True)),
        ("tf-keras==2.15.1", Target(2, (2, 15))),
        ("tensorflow==2.1.0\nKeras==2.3.1", Target(2, (2, 1), newest=(2, 3), standalone=True)),
        ("tensorflow==2.3.0", Target(2, (2, 3))),
        ("tensorflow\ntensorflow==2.12", Target(2, (2, 12))),
        ("tensorflow==2.15\nkeras==3.0.5", Target(3, (3, 0))),
        ("keras==3.4\ntf_keras==2.17", Target(3, (3, 4))),
        ("tensorflow==2.16.1", Target(3)),
        # What is allowed is installed at its newest.
        ("keras>=3.3", Target(3)),
        ("keras~=3.3", Target(3)),
        ("keras>=3.3,<3.8", Target(3, (3, 7))),
        ("keras<=3.5", Target(3, (3, 5))),
        ("tensorflow>=2.4", Target(3)),
        ("tensorflow~=2.10", Target(3)),
        ("tensorflow<2.16.2", Target(3)),
        ("keras>=2.2,!=2.3", Target(3)),
        ("tensorflow==2.10; os_name=='nt'\ntensorflow==2.18; os_name!='nt'", Target(3)),
        ("tensorflow; python_version<'2.8'", Target(3)),
        # Other packages.
        ("keras-tuner==1.0\ntensorflow-hub==0.12\n# keras==2.2\nkeras_cv<1", Target(3)),
    ],
)
def test_requirements(project, lines, expected):
    project.write({"requirements.txt": lines.encode("utf-16")})
    assert target() == expected


@pytest.mark.parametrize(
    "files",
    [
        {"pyproject.toml": '[project]\ndependencies = ["tensorflow==2.9.1"]'},
        {"pyproject.toml": '[dependency-groups]\nml = [{include-group = "a"}, "keras==2.9"]'},
        {"pyproject.toml": '[tool.poetry.dependencies]\ntensorflow = {version = "~2.9"}'},
        {"pyproject.toml": "not toml", "requirements-gpu.txt": "keras==2.9"},
        {"requirements.txt": "-r deps/base.txt", "deps/base.txt": "keras==2.9\n-r base.txt"},
        {"requirements/base.txt": "keras==2.9"},
        {"environment.yml": "dependencies:\n  - conda-forge::tensorflow=2.9.1=gpu_py39h1_0"},
        {"environment.yaml": "dependencies:\n  - pip:\n    - 'keras==2.9'"},
        {"Pipfile": '[packages]\ntensorflow = "==2.9"'},
        {"Pipfile.lock": '{"default": {"keras": {"hashes": [], "version": "==2.9.0"}}}'},
        {"pylock.toml": "[[packages]]\nversion = '2.9.0'\nname = 'keras'"},
        {"pylock.gpu.toml": '[[packages]]\nname = "tensorflow"\nversion = "2.9.1"'},
        {"Pipfile.lock": "[", "pylock.toml": "packages = [1]", "setup.py": "a = 'keras==2.9'"},
        {"requirements.txt": "keras<3", "pdm.lock": 'name = "keras"\nversion = "2.9.0"'},
        {"setup.py": "setup(keywords=['tf-keras'], install_requires=['a', 'keras>=2.9,<2.10'])"},
        {"setup.cfg": "[options]\ninstall_requires =\n    tensorflow==2.9"},
        {
            "pyproject.toml": '[tool.poetry.dependencies]\ntensorflow = "^2.4"',
            "poetry.lock": '[[package]]\nname = "tensorflow"\nversion = "2.9.3"',
        },
        {"requirements.txt": "keras==3.1", "src/requirements.txt": "keras==2.9"},
    ],
    ids=",".join,
)
def test_each_kind_of_file(project, files):
    project.write(files)
    assert target() == Target(2, (2, 9))


def test_pins_outside_the_repository_do_not_count(project):
    project.write({"../requirements.txt": "keras==2.9"})
    assert target() == Target(3)


def test_the_option_wins_and_keeps_a_release_that_agrees(project):
    project.write({"requirements.txt": "keras==2.9"})
    assert target(keras_version=3) == Target(3)
    assert target(keras_version=2) == Target(2, (2, 9))
    assert target(keras_version="2.13") == Target(2, (2, 13))


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("!pip install -q numpy 'tensorflow==2.12.0'", Target(2, (2, 12))),
        ("!uv pip install --system keras==3.3.3", Target(3, (3, 3))),
        ("!uv add keras==3.3.3", Target(3, (3, 3))),
        ("!python -m pip install keras==2.12", Target(2, (2, 12))),
        ("!{sys.executable} -m pip -q install numpy \\\n  keras==2.12", Target(2, (2, 12))),
        ("!pip uninstall -y keras && pip install keras==2.12", Target(2, (2, 12))),
        ("!pip uninstall keras==2.12", Target(3)),
        ("!echo pip install keras==2.12", Target(3)),
        ("%tensorflow_version 1.x", Target(2, tensorflow1=True)),
        ("!ls\n# !pip install keras==2.2", Target(3)),
    ],
)
def test_a_notebooks_own_install(project, line, expected):
    document = document_from_text(notebook(line), "n.ipynb")
    assert target_for("n.ipynb", load_settings({}), document) == expected


def test_pins_decide_what_is_reported(project):
    project.write({"a.py": "import keras\nkeras.optimizers.Adam(lr=0.001)\n"})
    assert project.found() == [("a.py", 2, "KL601")]
    assert project.write({"requirements.txt": "keras==2.2.4"}).found() == []


def test_a_lock_gives_the_release_that_a_range_leaves_open(project):
    project.write({"requirements.txt": "keras>=3", "uv.lock": 'name = "keras"\nversion = "3.3.3"'})
    assert target() == Target(3, (3, 3))
    project.write({"requirements.txt": "keras>=3.8"})
    assert target() == Target(3)


def test_each_import_gets_its_own_keras_beside_tf_keras(project):
    program = "import {} as keras\nkeras.ops.sum\nkeras.optimizers.legacy.Adam()\n".format
    project.write({"requirements.txt": "tensorflow==2.19.0\ntf-keras==2.19.0"})
    project.write({"new.py": program("keras"), "old.py": program("tf_keras")})
    project.write({"either.py": program("tensorflow.keras")})
    assert project.found() == [("new.py", 3, "KL602"), ("old.py", 2, "KL602")]
    assert ("either.py", 3, "KL602") in project.found("--keras-version", "3")
