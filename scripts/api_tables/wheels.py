"""Reads what an old release of Keras offered from its wheel; it no longer runs here.

Where the source leaves doubt, a name or a keyword counts as accepted.
"""

import ast
import re
import warnings
import zipfile
from collections import defaultdict
from functools import cache


def words_in(node):
    """The strings that could name a keyword."""
    constants = (each.value for each in ast.walk(node) if isinstance(each, ast.Constant))
    return {value for value in constants if isinstance(value, str) and value.isidentifier()}


def parameters_of(function):
    return {each.arg for each in function.args.args + function.args.kwonlyargs} - {"self"}


def last_name(node):
    node = node.func if isinstance(node, ast.Call) else node
    return getattr(node, "attr", None) or getattr(node, "id", None)


def top_level(body):
    for node in body:
        yield node
        if isinstance(node, ast.If | ast.Try | ast.With | ast.ExceptHandler):
            for part in ("body", "orelse", "handlers"):
                yield from top_level(getattr(node, part, []))


class Wheel:
    def __init__(self, path):
        self.release = tuple(map(int, re.search(r"-(\d+)\.(\d+)", path.name).groups()))
        self.trees, self.packages = {}, set()
        with zipfile.ZipFile(path) as archive, warnings.catch_warnings(action="ignore"):
            for file in archive.namelist():
                if file.startswith("keras/") and file.endswith(".py") and "_test" not in file:
                    module = file.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
                    self.trees[module] = ast.parse(archive.read(file))
                    if file.endswith("__init__.py"):
                        self.packages.add(module)
        self.definitions = defaultdict(list)
        for tree in self.trees.values():
            for node in top_level(tree.body):
                if isinstance(node, ast.ClassDef | ast.FunctionDef):
                    self.definitions[node.name].append(node)
                elif isinstance(node, ast.Assign):
                    for target in node.targets:
                        self.definitions[last_name(target)].append(node)
        self.names = cache(self._names)

    def paths(self):
        """Of every module and name, under `keras` or `tf.keras`."""
        return self._paths_under(r"keras(\.api\.(_v\d\.)?keras)?")

    def own_paths(self):
        return self._paths_under("keras")

    def tensorflow_paths(self):
        return self._paths_under(r"keras\.api\._v2\.keras")

    def makes_names(self, module):
        """Whether the module may add names as it runs, which its source does not show."""
        tree = self.trees.get(module)
        return tree is not None and any(last_name(node) == "globals" for node in ast.walk(tree))

    def _paths_under(self, root):
        for module in self.trees:
            public, found = re.subn(f"^{root}", "keras", module)
            if found and not re.match(r"keras\.(src|api|benchmarks|integration|tests)", public):
                yield public
                yield from (f"{public}.{name}" for name in self.names(module) if name[0] != "_")

    def _names(self, module):
        names = set()
        for node in top_level(self.trees[module].body) if module in self.trees else ():
            if isinstance(node, ast.ClassDef | ast.FunctionDef):
                names.add(node.name)
            elif isinstance(node, ast.Assign):
                names |= {target.id for target in node.targets if isinstance(target, ast.Name)}
            elif isinstance(node, ast.ImportFrom) and node.names[0].name == "*":
                names |= self.names(self._imported(module, node))
            elif isinstance(node, ast.Import | ast.ImportFrom):
                names |= {(each.asname or each.name).partition(".")[0] for each in node.names}
        return names

    def _imported(self, module, node):
        parts = module.split(".") + ["__init__"] * (module in self.packages)
        return ".".join(filter(None, [*parts[: -node.level], node.module]))

    def classes(self, name, seen=frozenset()):
        """The classes of that name or alias, and their bases."""
        for node in self.definitions[name] if name not in seen else ():
            if isinstance(node, ast.ClassDef):
                yield node
            parents = [node.value] if isinstance(node, ast.Assign) else getattr(node, "bases", [])
            for parent in filter(None, map(last_name, parents)):
                yield from self.classes(parent, seen | {name})

    def methods(self, owner):
        return [
            node
            for found in self.classes(owner)
            for node in found.body
            if isinstance(node, ast.FunctionDef)
        ]

    def functions(self, name):
        """What runs when "Dense", "load_model" or "Model.fit" is called."""
        owner, _, method = name.partition(".")
        if method:
            return [node for node in self.methods("Sequential") if node.name == method]
        found = [node for node in self.methods(owner) if node.name == "__init__"]
        return found + [n for n in self.definitions[owner] if isinstance(n, ast.FunctionDef)]

    def keywords(self, name):
        accepted = set()
        for function in self.functions(name):
            accepted |= parameters_of(function)
            if function.args.kwarg:
                accepted |= set().union(*map(words_in, function.body))
            for decorator in map(last_name, function.decorator_list):
                accepted |= self._converted(decorator) if "legacy" in (decorator or "") else set()
        return accepted

    def _converted(self, decorator, depth=0):
        """The Keras 1 keywords that a decorator of `keras.legacy.interfaces` translates."""
        words = set()
        for node in self.definitions[decorator]:
            words |= words_in(node)
            used = {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}
            for helper in used if depth < 2 else ():
                if re.search("preprocessor|legacy_.*_support|legacy_method", helper):
                    words |= self._converted(helper, depth + 1)
        return words
