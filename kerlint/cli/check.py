"""`kerlint check`: lint scripts, notebooks and saved models."""

import traceback
from argparse import ArgumentParser, Namespace

from kerlint.cli.options import FINDING_OPTIONS, OUTPUT_OPTIONS, add_settings, settings_from
from kerlint.cli.output import print_outcome
from kerlint.runner.analysis import facts_for, findings_for
from kerlint.runner.discovery import discover
from kerlint.runner.outcome import Outcome
from kerlint.runner.pins import target_for


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", metavar="PATH", default=["."])
    add_settings(parser, *FINDING_OPTIONS, *OUTPUT_OPTIONS, "jobs")


def run(arguments: Namespace) -> int:
    settings = settings_from(arguments, arguments.paths)
    files, errors = discover(arguments.paths, settings)
    findings, graphs = [], []
    for path in files:
        try:
            facts = facts_for(path, settings)
            findings += findings_for(facts, settings, target_for(path, settings))
            graphs += [graph.followed for graph in facts.graphs]
        except Exception:
            errors.append(f"{path}: {traceback.format_exc()}")
    outcome = Outcome(findings, len(files), sum(graphs), graphs.count(False), errors)
    return print_outcome(outcome, settings)
