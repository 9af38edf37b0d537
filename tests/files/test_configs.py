"""Settings that come from files."""

# ruff: noqa: E501 - each program keeps to one line of its table

import pytest

from tests.files.programs import IMPORTS, codes, findings

FILES = {
    "c.json": '{"model": {"units": 1}}',
    "c.yaml": "model:\n  units: 1\nagain: ${model.units}",
    "classes.txt": "cat\r\n",
    "c.toml": "[model]\nunits = 1",
    "c.ini": "[DEFAULT]\nrate = 0.5\nwide = yes\n[model]\nUnits = 1",
    "conf/main.yaml": "defaults:\n  - model: small\n  - _self_\nrate: 1e-3",
    "conf/wider.yaml": "defaults:\n  - model: small\n  - _self_\nmodel:\n  units: 3",
    "conf/model/small.yaml": "units: 1",
}
START = f"""{IMPORTS}import configparser, hydra, tomllib
from omegaconf import OmegaConf
def train(units):
    model = keras.Sequential([keras.Input((2,)), keras.layers.Dense(units, activation="softmax")])
    model.compile("adam", "binary_crossentropy")
"""
INI = "c = configparser.ConfigParser()\nc.read('c.ini')\n"
HYDRA = "@hydra.main(config_path='conf', config_name='{}')\ndef main(c):\n    train(c.model.units)\nmain()"


@pytest.mark.parametrize(
    ("program", "file"),
    [
        ("with open('c.json') as f:\n    train(json.load(f)['model']['units'])", "c.json"),
        ("train(**json.loads(Path('c.json').read_text())['model'])", "c.json"),
        ("train(yaml.load(open('c.yaml').read(), yaml.FullLoader)['model']['units'])", "c.yaml"),
        ("json.load(open('c.json'))\ntrain(yaml.safe_load(open('c.yaml'))['model']['units'])", "c.yaml"),
        ("from types import SimpleNamespace as N\ntrain(json.load(open('c.json'), object_hook=lambda d: N(**d)).model.units)", "c.json"),
        ("train(len(open('classes.txt').read().splitlines()))", "classes.txt"),
        ("train(len([line.strip() for line in open('classes.txt')]))", "classes.txt"),
        ("train(len(list(Path('conf').rglob('sm*.yaml'))))", "conf"),
        ("train(len(glob.glob('conf/**/*.yaml', recursive=True)) - 2)", "conf"),
        ("train(tomllib.load(Path('c.toml').open('rb'))['model']['units'])", "c.toml"),
        (INI + "train(c.getint('model', 'units'))", "c.ini"),
        (INI + "train(int(c['model']['units']) * c['model'].getboolean('wide'))", "c.ini"),
        (INI + "train(int(2 * c['model'].getfloat('rate')))", "c.ini"),
        ("train(OmegaConf.load('c.yaml').model.units)", "c.yaml"),
        (HYDRA.format("main"), "conf/main.yaml, conf/model/small.yaml"),
    ],
)  # fmt: skip
def test_a_finding_names_the_config_that_it_rests_on(project, program, file):
    project.write({**FILES, "train.py": START + program})
    ((code, message),) = findings(project)
    assert code == "KL101"
    assert message.endswith(f"(going by {file})")
    assert codes(project, "--no-data") == []


@pytest.mark.parametrize(
    "program",
    [
        "c = json.load(open('c.json'))['model']\nc['units'] = 2\ntrain(c['units'])",
        "c = json.load(open('c.json'))['model']\nc.update(elsewhere())\ntrain(c['units'])",
        "train(json.load(open('c.json'), parse_int=elsewhere)['model']['units'])",
        "c = OmegaConf.load('c.yaml')\nc.model.units = 2\ntrain(c.again)",
        "c = OmegaConf.load('c.yaml')\nc.merge_with_cli()\ntrain(c.model.units)",
        "c = OmegaConf.merge(OmegaConf.load('c.yaml'), OmegaConf.from_cli())\ntrain(c.model.units)",
        "train(len(open('classes.txt').read().split('\\n')))",
        INI + "c.read('local.ini')\ntrain(c.getint('model', 'units'))",
        INI + "c['model']['units'] = '2'\ntrain(c.getint('model', 'units'))",
        HYDRA.format("wider").replace("c.model.units", "c.model.units - 1"),
    ],
)
def test_a_value_that_is_overridden_gives_no_finding(project, program):
    assert codes(project.write({**FILES, "train.py": START + program})) == []


def test_a_finding_that_needs_no_file_names_none(project):
    project.write({**FILES, "train.py": START + "json.load(open('c.json'))\ntrain(1)"})
    assert "c.json" not in findings(project)[0][1]
