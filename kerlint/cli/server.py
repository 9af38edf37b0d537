"""`kerlint server`: a language server on stdin and stdout."""

from argparse import SUPPRESS, ArgumentParser, Namespace
from functools import partial

from kerlint.cli.options import FINDING_OPTIONS, add_settings, settings_from


def add_arguments(parser: ArgumentParser) -> None:
    add_settings(parser, *FINDING_OPTIONS)
    parser.add_argument("--stdio", action="store_true", help=SUPPRESS)  # some editors add it
    parser.epilog = "Your editor starts it; docs/integrations.md says how."


def run(arguments: Namespace) -> int:
    from kerlint.server.connection import Server

    return Server(partial(settings_from, arguments)).serve()
