"""`kerlint summary`: layers, shapes, parameters and memory, without running anything."""

import json
import os
import re
from argparse import ArgumentParser, Namespace
from dataclasses import asdict

from kerlint.cli.options import FINDING_OPTIONS, add_settings, settings_from
from kerlint.cli.output import print_error
from kerlint.frontends.source.syntax.document import read_document
from kerlint.layers.builder import GraphBuilder
from kerlint.memory.profile import Profile, main_graphs
from kerlint.memory.runtime import DEFAULT_BACKEND
from kerlint.memory.summary import summary_of
from kerlint.model.errors import KerlintError
from kerlint.model.events.structure import Unreadable
from kerlint.model.facts import Facts
from kerlint.model.graph import Graph
from kerlint.model.nodes import Gap, Layer
from kerlint.model.paths import relative
from kerlint.model.unknown import UNKNOWN
from kerlint.report.summary_words import where
from kerlint.rules.context import Machine
from kerlint.runner.analysis import facts_for, findings_for, is_saved_model
from kerlint.runner.pins import target_for
from kerlint.runner.settings import Settings

_FILE_AND_CALL = re.compile(r"(.+?\.(?:py|ipynb)):(.*)", re.DOTALL | re.IGNORECASE)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "target",
        metavar="TARGET",
        help="a .py, .ipynb, .keras or .h5 file, or a call: 'models.py:unet((512, 512, 1))'",
    )
    parser.add_argument(
        "--all", action="store_true", help="show every model and every layer, not just the answer"
    )
    parser.set_defaults(script_arguments=[])
    names = ("format", "batch-size", "device", *FINDING_OPTIONS)
    add_settings(parser, *names, formats=("text", "json", "html"))
    parser.epilog = (
        "The script's own arguments can follow --.\n"
        "The options about rules apply to the findings, which only html shows."
    )


def run(arguments: Namespace) -> int:
    path, call = _split(arguments.target)
    settings = settings_from(arguments, [path])
    facts = _read(path, call, arguments.script_arguments, settings)
    memory = settings.device_memory or Machine().device_memory
    lost = [_stand_in(gap) for gap in facts.abandoned]
    graphs = [*facts.graphs, *lost]
    found = len(graphs)
    if settings.format != "json":
        main = [*main_graphs(facts), *lost]
        graphs = [*main, *(graph for graph in graphs if arguments.all and graph not in main)]
    backend = os.environ.get("KERAS_BACKEND") or DEFAULT_BACKEND  # as Keras itself reads it
    profiles = [
        Profile(facts, graph, settings.batch_size, memory, settings.device, backend)
        for graph in graphs
    ]
    if not profiles:
        print_error(f"{arguments.target}: no model was found")
    if settings.format == "json":
        print(json.dumps({"models": [asdict(summary_of(each)) for each in profiles]}, indent=2))
    elif settings.format == "html":
        from kerlint.report.html import page
        from kerlint.rules.structure.dead_calls import dead_chains, live_calls

        findings = findings_for(facts, settings, target_for(path, settings))
        dead = [call for chain in dead_chains(facts, live_calls(facts)) for call in chain.calls]
        print(page(arguments.target, profiles, dead, findings))
    else:
        from kerlint.report.summary_text import print_summaries

        print_summaries(profiles, found - len(profiles), arguments.all)
    return 0


def _split(target: str) -> tuple[str, str | None]:
    match = None if os.path.exists(target) else _FILE_AND_CALL.fullmatch(target)
    return (match[1], match[2].strip()) if match else (target, None)


def _read(path: str, call: str | None, script_arguments: list[str], settings: Settings) -> Facts:
    if os.path.isdir(path):
        raise KerlintError(f"{path}: is a folder; summary takes one file")
    if call is None and not script_arguments:
        facts = facts_for(path, settings)
    else:
        from kerlint.frontends.source import read_source

        if is_saved_model(path):
            raise KerlintError(f"{path}: a saved model takes no arguments")
        try:
            document = read_document(relative(path))
        except OSError as error:
            raise KerlintError(f"{path}: {error.strerror}") from error
        target = target_for(path, settings, document)
        facts = read_source(
            document, target, call, arguments=script_arguments, workspace=settings.workspace()
        )
    problems = [f"{where(each.span)}: {each.reason}" for each in facts.events_of(Unreadable)]
    if problems and not facts.graphs:
        raise KerlintError(problems[0])
    for problem in problems:
        print_error(problem)
    return facts


def _stand_in(gap: Gap) -> Graph:
    """For a model that was given up on: one step, of which nothing is known."""
    builder = GraphBuilder()
    given = builder.input(UNKNOWN)
    model = Layer("Model", UNKNOWN, gap.span, kind="model")
    return Graph(model, [given], builder.opaque([given], gap).outputs, "subclassed")
