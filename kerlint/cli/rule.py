"""`kerlint rule`: list the rules, or explain one."""

from argparse import ArgumentParser, Namespace

from kerlint.cli.options import add_settings, settings_from
from kerlint.report.rule_help import rule_text
from kerlint.runner.selection import project_catalogue
from kerlint.runner.selectors import prefixes


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "rule", nargs="?", metavar="CODE_OR_NAME", help="a rule to explain, or a prefix to list"
    )
    add_settings(parser, "rules")


def run(arguments: Namespace) -> int:
    catalogue = project_catalogue(settings_from(arguments))
    [prefix] = prefixes([arguments.rule or "KL"], catalogue)
    if prefix in catalogue:
        print(rule_text(catalogue[prefix]), end="")
        return 0
    rules = [rule for rule in catalogue.values() if rule.code.startswith(prefix)]
    width = max(len(rule.name) for rule in rules)
    for rule in rules:
        print(f"{rule.code}  {rule.name:<{width}}  {rule.level:<7}  {rule.summary}")
    return 0
