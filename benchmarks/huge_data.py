"""Time and peak memory of `kerlint` on data that is too large to read.

The 10 GB table is sparse after its first 20 MB. The folder takes a million inodes for a minute.
"""

import gzip
import os
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path

ROWS = "".join(f"{n}.5,{n % 7}.25,{n % 3}\n" for n in range(1_000)).encode()
HEADER = b"area,length,kind\n"
PROGRAM = """import keras, pandas as pd
model = keras.Sequential([keras.layers.Flatten(), keras.layers.Dense(2, "softmax")])
model.compile("adam", "sparse_categorical_crossentropy")
"""
ON_TABLE = "table = pd.read_csv({!r})\nmodel.fit(table[['area', 'length']], table['kind'])"
ON_FOLDER = "model.fit(keras.utils.image_dataset_from_directory({!r}))"


def table(path: Path, repeats: int = 1_500) -> None:
    path.write_bytes(HEADER + ROWS * repeats)


def sparse_table(path: Path) -> None:
    table(path)
    os.truncate(path, 10**10)


def gzip_bomb(path: Path) -> None:
    path.write_bytes(gzip.compress(HEADER) + gzip.compress(b"0.5,0.25,2\n" * 10**6) * 1_000)


def zip_bomb(path: Path) -> None:
    archive = zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1)
    with archive, archive.open("rows.csv", "w") as member:
        member.write(HEADER)
        for _ in range(100):
            member.write(b"0.5,0.25,2\n" * 10**6)


def images(path: Path) -> None:
    for kind in "abcd":
        (path / kind).mkdir(parents=True)
        for number in range(250_000):
            (path / kind / f"{number}.png").touch()


CASES = {
    "small.csv": (lambda path: table(path, 1), ON_TABLE),
    "largest_read_whole.csv": (lambda path: table(path, 600), ON_TABLE),
    "10GB.csv": (sparse_table, ON_TABLE),
    "11GB.csv.gz": (gzip_bomb, ON_TABLE),
    "1GB.csv.zip": (zip_bomb, ON_TABLE),
    "million_images": (images, ON_FOLDER),
}


def main() -> None:
    for name, (make, use) in CASES.items():
        with tempfile.TemporaryDirectory() as folder:
            make(Path(folder, name))
            Path(folder, "train.py").write_text(PROGRAM + use.format(name), encoding="utf-8")
            command = [sys.executable, "-m", "kerlint", "--no-cache", "--quiet", "train.py"]
            start = time.perf_counter()
            child = subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True)
            usage = os.wait4(child.pid, 0)[2]
            wall, cpu = time.perf_counter() - start, usage.ru_utime + usage.ru_stime
            found = "KL104" in child.communicate()[0]
            print(
                f"{name}: {wall:.2f} s, {cpu:.2f} s of CPU, {usage.ru_maxrss >> 10} MiB, {found=}"
            )


if __name__ == "__main__":
    main()
