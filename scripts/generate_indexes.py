"""Write the indexes that let kerlint start without reading rules.yaml or loading every layer."""

import json
from importlib import import_module
from pkgutil import iter_modules

from kerlint import catalogue
from kerlint.layers import families, registry


def rules() -> dict[str, object]:
    left_out = ("code", *catalogue.PROSE)
    return {
        code: {key: value for key, value in entry.items() if key not in left_out}
        for code, entry in catalogue.entries().items()
    }


def layers() -> dict[str, object]:
    for module in iter_modules(families.__path__):
        import_module(f"{families.__name__}.{module.name}")
    return {name: module.rpartition(".")[2] for name, module in sorted(registry.HOMES.items())}


def indexes():
    """The text of each, by its path. An entry a line merges well."""
    for path, entries in ((catalogue.INDEX, rules()), (registry.INDEX, layers())):
        lines = (f"{json.dumps(key)}: {json.dumps(value)}" for key, value in entries.items())
        yield path, "{\n" + ",\n".join(lines) + "\n}\n"


if __name__ == "__main__":
    for path, text in indexes():
        path.write_text(text, encoding="utf-8", newline="\n")
