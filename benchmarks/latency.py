"""Time the language server's answer to an edit, and what `%load_ext kerlint` adds to a cell.

    python benchmarks/latency.py [FOLDER ...]

Thirty Keras scripts of 250 to 350 lines, and thirty notebooks, are drawn from the folders. A real
server is given each script, and then five edits, each followed by a request for the hints. The
cells of each notebook go in turn through the extension's hooks in a real IPython shell, and are not
run. Without a folder, a script and a notebook are made of the benchmarks' own models. Run it from a
clone.
"""

import argparse
import random
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import chdir
from functools import partial
from itertools import islice
from pathlib import Path

import psutil
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from traitlets.config import Config

sys.path.insert(0, str(Path(__file__).parents[1]))

from kerlint.frontends.source.syntax.document import read_document
from kerlint.runner.discovery import discover
from kerlint.runner.settings import Settings
from tests.server.editor import Editor

MODELS = sorted((Path(__file__).parent / "memory" / "models").glob("*.py"))
LINES = range(250, 351)
EDITS = 5
MOST_FILES = 30  # of each kind

Cost = tuple[float, float]  # seconds on the clock, and of CPU


def cost_of(work: Callable[[], object], cpu: Callable[[], float], times: int = 1) -> Cost:
    start, cpu_start = time.perf_counter(), cpu()
    for _ in range(times):
        work()
    return (time.perf_counter() - start) / times, (cpu() - cpu_start) / times


def edit_costs(scripts: dict[Path, str]) -> Iterator[Cost]:
    """For each script, the mean of its edits."""
    editor = Editor(Path.cwd())
    server = psutil.Process(editor.process.pid)

    def edit(uri: str) -> None:
        editor.replace(uri, "\n", " \n")
        editor.hints(uri)

    for path, text in scripts.items():
        editor.hints(uri := editor.open(path, text))
        yield cost_of(partial(edit, uri), lambda: sum(server.cpu_times()[:2]), EDITS)
        editor.close(uri)
    editor.quit()


class Shell(InteractiveShell):
    async def run_ast_nodes(self, *positional: object, **keywords: object) -> bool:
        return False  # nothing is run, and so nothing fails


def cell_costs(notebooks: dict[Path, list[str]]) -> Iterator[Cost]:
    """IPython's own work on a cell, about a millisecond, is counted too."""
    shell = Shell.instance(config=Config(HistoryManager={"enabled": False}))
    for path, cells in notebooks.items():
        shell.reset()
        shell.starting_dir = str(path.parent)
        with chdir(path.parent), capture_output():
            shell.extension_manager.load_extension("kerlint")
            runs = (partial(shell.run_cell, cell, store_history=True) for cell in cells)
            costs = [cost_of(run, time.process_time) for run in runs]
            shell.extension_manager.unload_extension("kerlint")
        yield from costs


def gather(folders: list[str]) -> tuple[dict[Path, str], dict[Path, list[str]]]:
    scripts, notebooks = {}, {}
    names = discover(folders, Settings())[0]
    for name in random.Random(0).sample(names, len(names)):
        path, document = Path(name).resolve(), read_document(name)
        texts = [cell.written for cell in document.cells]
        if document.mentions_keras and path.suffix == ".ipynb":
            notebooks[path] = texts
        elif document.mentions_keras and texts[0].count("\n") in LINES:
            scripts[path] = texts[0]
    return dict(islice(scripts.items(), MOST_FILES)), dict(islice(notebooks.items(), MOST_FILES))


def own_models(folder: Path) -> tuple[dict[Path, str], dict[Path, list[str]]]:
    cells: list[str] = []
    for model in MODELS:
        if "".join(cells).count("\n") < 300:
            cells.append(model.read_text())
    return {folder / "models.py": "".join(cells)}, {folder / "models.ipynb": cells}


def report(what: str, costs: list[Cost]) -> None:
    for clock, seconds in zip(("clock", "CPU"), zip(*costs, strict=True), strict=False):
        times = sorted(1000 * each for each in seconds)
        quick = sum(each < 100 for each in times) / len(times)
        print(
            f"{len(times):,} {what}, {clock}: median {statistics.median(times):.0f} ms, 90% within "
            f"{times[len(times) * 9 // 10]:.0f}, slowest {times[-1]:,.0f}; {quick:.0%} under 100"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folders", nargs="*", metavar="FOLDER")
    folders = parser.parse_args().folders
    with tempfile.TemporaryDirectory() as scratch:
        scripts, notebooks = gather(folders) if folders else own_models(Path(scratch))
        report("scripts", list(edit_costs(scripts)))
        report(f"cells of {len(notebooks):,} notebooks", list(cell_costs(notebooks)))


if __name__ == "__main__":
    main()
