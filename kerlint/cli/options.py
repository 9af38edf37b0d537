"""The options that are also settings, for any subcommand to take its pick of."""

import os
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Sequence
from dataclasses import replace

from kerlint.runner import values
from kerlint.runner.settings import FINDING_FORMATS, Settings, load_settings

# Name: what it takes (None for a flag), and its help.
_OPTIONS: dict[str, tuple[str | None, str]] = {
    "format": ("FORMAT", "{formats} (default: text)"),
    "select": ("RULES", "run only these codes, prefixes or names, split by commas"),
    "ignore": ("RULES", "do not run these"),
    "extend-select": ("RULES", "run these as well; advice is off unless selected"),
    "extend-ignore": ("RULES", "ignore these as well as those in the settings"),
    "per-file-ignores": ("LIST", "ignore rules in some files: 'tests/*:KL101,KL2 old.py:KL6'"),
    "rules": ("FILE", "a YAML file that changes levels and thresholds"),
    "keras-version": ("VERSION", "2, 3 or a release such as 2.13 (default: as pinned, else 3)"),
    "device-memory": ("SIZE", "the GPU's memory, or its name, such as T4 (default: 16GiB)"),
    "host-memory": ("SIZE", "the machine's main memory (default: 32GiB)"),
    "no-data": (None, "read no data or config file, and no saved output"),
    "data-roots": ("FOLDERS", "read data under these folders too, split by commas"),
    "batch-size": ("N", "rows in a batch (default: the one in fit, else 32)"),
    "device": ("gpu|cpu", "where training runs (default: gpu)"),
    "exclude": ("PATTERNS", "skip these files and folders, split by commas"),
    "extend-exclude": ("PATTERNS", "skip these as well as those in the settings"),
    "force-exclude": (None, "skip excluded files even when they are named"),
    "baseline": ("FILE", "report only the findings that are not in FILE"),
    "unsafe-fixes": (None, "let --fix and --diff make edits that change training or files too"),
    "fail-on": ("LEVEL", "exit 1 from this level up: advice (default), warning or error"),
    "exit-zero": (None, "exit 0 even if there are findings"),
    "statistics": (None, "count the findings of each rule"),
    "quiet": (None, "print the findings and nothing else"),
    "no-step": (None, "do not try a training step"),
    "jobs": ("N", "the most processes to use (default: one a core, up to 16)"),
    "no-cache": (None, "neither read nor write the cache; also KERLINT_NO_CACHE=1"),
    "cache-dir": ("DIR", "where the cache is (default: .kerlint_cache); also KERLINT_CACHE_DIR"),
}
_SHORT = {"quiet": ["-q"], "jobs": ["-j"]}
_REPEATABLE = ("RULES", "PATTERNS", "LIST", "FOLDERS")

# Those that decide what is found in a program, and those that `print_outcome` reads.
FINDING_OPTIONS = (
    *("select", "ignore", "extend-select", "extend-ignore", "per-file-ignores", "rules"),
    *("keras-version", "device-memory", "host-memory", "no-data", "data-roots"),
)
OUTPUT_OPTIONS = ("format", "fail-on", "exit-zero", "statistics", "quiet")


def add_settings(
    parser: ArgumentParser, *names: str, formats: Sequence[str] = FINDING_FORMATS
) -> None:
    parser.set_defaults(formats=formats)
    for name in names:
        takes, help_text = _OPTIONS[name]
        flags = [*_SHORT.get(name, []), f"--{name}"]
        help_text = help_text.format(formats=", ".join(formats))
        if takes is None:
            parser.add_argument(*flags, action="store_const", const=True, help=help_text)
        else:
            action = "append" if takes in _REPEATABLE else "store"
            parser.add_argument(*flags, action=action, metavar=takes, help=help_text)


def settings_from(arguments: Namespace, paths: Iterable[str] = ()) -> Settings:
    """The options that were given, over the settings of the project that `paths` are in."""
    given = {name: getattr(arguments, name.replace("-", "_"), None) for name in _OPTIONS}
    given = {name: ",".join(v) if isinstance(v, list) else v for name, v in given.items()}
    if os.environ.get("KERLINT_NO_CACHE", "").lower() not in ("", "0", "false", "no"):
        given["no-cache"] = True
    given["cache-dir"] = given["cache-dir"] or os.environ.get("KERLINT_CACHE_DIR") or None
    if given["format"] is not None:
        values.one_of(*arguments.formats)(given["format"])
    settings = load_settings(given, paths)
    # The project's format may be one that only another subcommand has.
    return settings if settings.format in arguments.formats else replace(settings, format="text")
