"""Which file an import means, if it is the program's own."""

import os
import sys
from functools import lru_cache

from kerlint.workspace.files import Workspace

# Never the program's own, even beside a folder of that name, and not known to change arguments.
_LIBRARIES = frozenset({
    "keras", "tensorflow", "tf_keras", "keras_core", "keras_preprocessing", "tensorflow_core",
    "tensorflow_datasets", "tensorflow_hub", "tensorflow_addons", "numpy", "scipy", "sklearn",
    "pandas", "matplotlib", "pylab", "seaborn", "PIL", "cv2", "skimage", "tqdm", "absl", "einops",
    "pytest",
    "IPython", "torch", "jax", "yaml", "h5py", "joblib", "wandb", "mlflow",
})  # fmt: skip
# Programs often have modules of their own with these names.
_SHADOWED = frozenset(
    {"code", "test", "parser", "token", "trace", "profile", "types", "compression"}
)


_PROJECT_MARKS = (".git", "pyproject.toml", "setup.py")


@lru_cache(maxsize=4096)
def is_library(module: str) -> bool:
    root = module.partition(".")[0]
    return root in _LIBRARIES or (root in sys.stdlib_module_names and root not in _SHADOWED)


class Resolver:
    """For one run. All paths are absolute."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.locate = workspace.cached(self._locate)
        self.search_path = workspace.cached(self._search_path)

    def _locate(self, folder: str, dotted: str) -> str | None:
        """The file of a module, the `__init__.py` of a package, or a folder that has none."""
        kind, base = self.workspace.kind, os.path.abspath(os.path.join(folder, *dotted.split(".")))
        is_folder = kind(base) == "folder"
        if is_folder and kind(package := os.path.join(base, "__init__.py")) == "file":
            return package
        if kind(base + ".py") == "file":
            return base + ".py"
        return base if is_folder else None

    def _search_path(self, folder: str) -> list[str]:
        """Where a file's absolute imports may be: in its folder, or above it within the project."""
        folders, roots = [], tuple(os.path.join(root, "") for root in self.workspace.roots)
        while True:
            folders.append(folder)
            parent = os.path.dirname(folder)
            at_root = any(self.workspace.kind(os.path.join(folder, m)) for m in _PROJECT_MARKS)
            inside = self.locate(folder, "__init__") or folder.startswith(roots)
            if parent == folder or at_root or not inside:
                break
            folder = parent
        # A package's own folder is on the path only when a file in it is run as a script.
        folders.sort(key=lambda each: bool(self.locate(each, "__init__")))
        return [*folders, os.path.join(folder, "src")]


class ImportPath:
    """The `sys.path` of one script."""

    def __init__(self, resolver: Resolver, script: str) -> None:
        self._locate, self._home = resolver.locate, os.path.dirname(os.path.abspath(script))
        self._folders = list(resolver.search_path(self._home))
        self._workspace = resolver.workspace

    def data_file(self, path: str) -> str | None:
        """Where a file or folder that the script names is, if it is there."""
        places = (os.path.abspath(os.path.join(start, path)) for start in (self._home, os.curdir))
        found = next(filter(self._workspace.kind, places), None)
        return found and self._workspace.opened_elsewhere(found)

    def extend(self, folder: str) -> None:
        """As `sys.path.append`. A script is taken to be run in its own folder, or in this one."""
        for start in (self._home, os.curdir):
            self._folders.append(os.path.abspath(os.path.join(start, folder)))

    def is_library(self, module: str) -> bool:
        """A project's own package called `keras` is not. A folder of exercises has no `layers`."""
        root = module.partition(".")[0]
        return is_library(root) and not any(
            self._locate(folder, f"{root}.__init__") and self._locate(folder, f"{root}.{part}")
            for folder in (self._folders if root in ("keras", "tf_keras") else ())
            for part in ("layers", "models", "src")
        )

    def find(self, importer: str, name: str, level: int) -> str | None:
        """The module that the file `importer` means; `level` counts the leading dots."""
        beside = os.path.dirname(importer := os.path.abspath(importer))
        if level:
            folder = os.path.abspath(os.path.join(beside, *[os.pardir] * (level - 1)))
            return (
                self._locate(folder, name) if name else self._locate(folder, "__init__") or folder
            )
        bare_folder = None
        for folder in (*self._folders, beside):
            path = self._locate(folder, name)
            if path and path != importer:
                if path.endswith(".py"):
                    return path
                bare_folder = bare_folder or path
        return bare_folder

    def submodule(self, package: str, name: str) -> str | None:
        folder, file = os.path.split(package)
        if file.endswith((".py", ".ipynb")):
            return self._locate(folder, name) if file == "__init__.py" else None
        return self._locate(package, name)
