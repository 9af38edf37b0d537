"""`kerlint run (SCRIPT | NOTEBOOK | -m MODULE) [ARG ...]`."""

import argparse
import math
import os

from kerlint.cli.options import FINDING_OPTIONS, OUTPUT_OPTIONS, add_settings, settings_from
from kerlint.cli.output import print_error, print_outcome
from kerlint.model.paths import relative
from kerlint.runner.script.job import Job
from kerlint.runner.script.modules import module_file
from kerlint.runner.script.supervisor import run_script


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_settings(parser, *FINDING_OPTIONS, *OUTPUT_OPTIONS, "no-step")
    parser.add_argument(
        "--timeout",
        type=_seconds,
        metavar="SECONDS",
        help="stop the script after this long (default: no limit)",
    )
    parser.add_argument(
        "-m", dest="is_module", action="store_true", help="SCRIPT is a module, as for python -m"
    )
    parser.add_argument(
        "script", metavar="SCRIPT", help="a script or a notebook; it is run, with its side effects"
    )
    passed_on = parser.add_argument(
        "arguments", nargs=argparse.REMAINDER, metavar="ARG", help="passed on to the script"
    )
    passed_on.required = False  # or argparse asks for it too when SCRIPT is missing


def run(arguments: argparse.Namespace) -> int:
    module = arguments.script if arguments.is_module else None
    script = relative(module_file(module) if module is not None else arguments.script)
    settings = settings_from(arguments, [script])
    job = Job(script, module, arguments.arguments, settings, os.getcwd(), os.getpid())
    outcome, result = run_script(job, arguments.timeout)
    if result.notice:
        print_error(f"{script} {result.notice}; reporting the findings so far")
    if result.skipped:
        print_error(f"{script}: no training step was tried: {result.skipped}")
    status = print_outcome(outcome, settings)
    # A script that broke off has not passed.
    return 2 if result.failed and not status else status


def _seconds(text: str) -> float:
    try:
        if 0 < float(text) < math.inf:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"expected a number of seconds above 0, not {text!r}")
