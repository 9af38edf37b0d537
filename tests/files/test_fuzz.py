"""Damaged data, and mutated programs that read it, must never crash kerlint or make it hang.

`python -m tests.files.test_fuzz SECONDS` goes on with fresh seeds.
"""

import gzip
import io
import json
import random
from functools import cache

import numpy as np

from tests.files.programs import BEANS, IMPORTS, TRAINING
from tests.fuzzing import folder_with, keep_fuzzing, kerlint
from tests.source.test_fuzz import mutated

PIECES = [b"", b",", b";", b"\n", b"\r", b'"', b"\0", b"\xff\xfe", b"nan", b"inf", b"1e999", b"-"]
PIECES += [b"9" * 30, b"[", b"{", b": ", b"&a ", b"*a", b"!!python/name:os.system ", b"${a}", b"%("]
STEPS = [
    "df = df.dropna()",
    "df = df.fillna(df.mean())",
    "df['kind'] = df['kind'].map({0: 1, 1: 0})",
    "df['area'] = np.where(df['area'] > 3, 1, 0)",
    "df = pd.get_dummies(df, columns=['length'])",
    "df = df[df.area > 2].sort_values('kind').iloc[2:, :]",
    "df[['area']] = StandardScaler().fit_transform(df[['area']].astype('float32'))",
    "df['kind'] = LabelEncoder().fit_transform(df['kind'].replace(2, 5))",
    "df, rest = train_test_split(df, test_size=0.2, shuffle=False)",
]
HELPERS = """\
import configparser, tomllib
from omegaconf import OmegaConf
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import LabelEncoder, StandardScaler
"""


@cache
def sources():
    """A file's name and bytes, and lines that make `df` with it."""
    table, one, many = np.loadtxt(BEANS.splitlines()[1:], delimiter=","), io.BytesIO(), io.BytesIO()
    np.save(one, table)
    np.savez_compressed(many, x=table)
    framed = "df = pd.DataFrame({}, columns=['area', 'length', 'kind'])".format
    named = "df = pd.read_csv({})".format
    ini = "c = configparser.ConfigParser()\nc.read('c.ini')\n"
    return [
        ("b.csv", BEANS.encode(), named("'b.csv'")),
        ("b.csv", BEANS.encode(), named("'b.csv', sep=',', skiprows=0, usecols=[0, 1, 2]")),
        ("b.csv.gz", gzip.compress(BEANS.encode(), mtime=0), named("'b.csv.gz'")),
        ("b.txt", BEANS.encode(), framed("np.loadtxt('b.txt', delimiter=',', skiprows=1)")),
        ("b.txt", BEANS.encode(), framed("np.genfromtxt('b.txt', delimiter=',', skip_header=1)")),
        ("b.npy", one.getvalue(), framed("np.load('b.npy')")),
        ("b.npz", many.getvalue(), framed("np.load('b.npz')['x']")),
        ("c.json", b'{"a": ["beans.csv"]}', named("json.load(open('c.json'))['a'][0]")),
        ("c.yaml", b"a:\n  b: beans.csv\n", named("yaml.safe_load(open('c.yaml'))['a']['b']")),
        ("c.yaml", b"a: beans\nb: ${a}.csv\n", named("OmegaConf.load('c.yaml').b")),
        ("c.toml", b'a = "beans.csv"\n', named("tomllib.load(open('c.toml', 'rb'))['a']")),
        ("c.ini", b"[a]\nb = beans.csv\n", ini + named("c['a']['b']")),
    ]


def damaged(data, chance):
    data = bytearray(data)
    for _ in range(chance.choice([0, 1, 1, 2, 6])):
        start = chance.randrange(min(len(data), chance.choice([20, 130, 10**6])) + 1)
        end = start + chance.choice([0, 1, 1, 4, len(data)])
        data[start:end] = chance.choice([*PIECES, chance.randbytes(2)])
    return bytes(data)


def lint_one(seed):
    chance = random.Random(seed)
    name, data, reading = chance.choice(sources())
    body = "\n".join([reading, *chance.sample(STEPS, chance.randrange(4)), TRAINING])
    program = IMPORTS + HELPERS + (mutated(chance, body) if seed % 2 else body)
    with folder_with({"beans.csv": BEANS, name: damaged(data, chance), "train.py": program}):
        out, _ = kerlint("--format", "json", "--select", "ALL")
    return [finding["code"] for finding in json.loads(out)["findings"]]


def test_damaged_data_and_mutated_programs():
    assert sum("KL104" in lint_one(seed) for seed in range(200)) > 10


if __name__ == "__main__":
    keep_fuzzing(lint_one, 10)
