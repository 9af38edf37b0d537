"""SARIF 2.1.0, as code scanning reads it."""

import json
import os
import re
from collections.abc import Callable
from functools import cache
from itertools import groupby
from urllib.parse import quote

from kerlint import __version__
from kerlint.catalogue import Rule
from kerlint.frontends.source.syntax.stored import Stored
from kerlint.model.finding import Edit, Finding, Fix, Related
from kerlint.report.report import Report, message_with_cell, repository_path
from kerlint.report.rule_help import rule_markdown, rule_text

_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
_LEVELS = {"error": "error", "warning": "warning", "advice": "note"}
_LONGEST_DESCRIPTION = 1024


def render(report: Report) -> str:
    catalogue = report.catalogue()
    codes = list(catalogue)
    stored = cache(lambda path: Stored(path, report.sources.text(path)))
    results = [
        {
            "ruleId": finding.code,
            "ruleIndex": codes.index(finding.code),
            **_result(finding, report),
            **_fixes(finding.fix, stored),
            "partialFingerprints": {"kerlint/v1": fingerprint},
        }
        for finding, fingerprint in zip(report.findings, report.fingerprints(), strict=True)
    ]
    rules = [_rule(rule) for rule in catalogue.values()]
    run = {
        "tool": {"driver": {"name": "kerlint", "version": __version__, "rules": rules}},
        "columnKind": "unicodeCodePoints",
        "results": results,
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def _rule(rule: Rule) -> dict[str, object]:
    description = " ".join((rule.explanation or rule.summary).split())
    if len(description) > _LONGEST_DESCRIPTION:
        description = description[:_LONGEST_DESCRIPTION].rpartition(". ")[0] + "."
    return {
        "id": rule.code,
        "name": rule.name,
        "shortDescription": {"text": rule.summary},
        "fullDescription": {"text": description},
        "help": {"text": rule_text(rule), "markdown": rule_markdown(rule)},
        "defaultConfiguration": {"level": _LEVELS[rule.level]},
        "properties": {"precision": "medium" if rule.level == "advice" else "high"},
    }


def _result(finding: Finding, report: Report) -> dict[str, object]:
    related = list(enumerate(finding.related, 1))
    # Code scanning shows a related place only if the message links to it.
    links = "".join(f"\n[{_literal(at.message, in_link=True)}]({index})" for index, at in related)
    result: dict[str, object] = {
        "level": _LEVELS[finding.severity],
        "message": {"text": _literal(message_with_cell(finding)) + links},
        "locations": [_location(finding, report)],
    }
    if related:
        result["relatedLocations"] = [
            {"id": index, **_location(at, report), "message": {"text": _literal(at.message)}}
            for index, at in related
        ]
    if finding.memory_bytes is not None:
        result["properties"] = {"memory_bytes": finding.memory_bytes}
    return result


def _location(at: Finding | Related, report: Report) -> dict[str, object]:
    line = report.sources.file_line(at)
    region = {"startLine": line, "endLine": line}
    if isinstance(at, Finding) and at.column and not at.cell:
        region["endLine"] = at.end_line or line
        region |= {"startColumn": at.column, "endColumn": at.end_column or at.column + 1}
    return {"physicalLocation": {"artifactLocation": _artifact(at), "region": region}}


def _artifact(at: Finding | Related | Edit) -> dict[str, str]:
    return {"uri": quote(os.fsencode(repository_path(at)))}


def _fixes(fix: Fix | None, stored: Callable[[str], Stored]) -> dict[str, object]:
    if fix is None:
        return {}
    by_file = [list(edits) for _, edits in groupby(fix.edits, lambda edit: edit.path)]
    try:
        changes = [
            {
                "artifactLocation": _artifact(edits[0]),
                "replacements": [_replacement(edit, stored(edit.path)) for edit in edits],
            }
            for edits in by_file
        ]
    except LookupError:  # the file has changed, or is a notebook of a very early form
        return {}
    description, properties = {"text": _literal(fix.message)}, {"safety": fix.safety}
    return {
        "fixes": [
            {"description": description, "artifactChanges": changes, "properties": properties}
        ]
    }


def _replacement(edit: Edit, file: Stored) -> dict[str, object]:
    """In the file as it is stored: for a notebook, in its JSON."""
    start, end, text = file.splice(edit)
    keys = ("startLine", "startColumn", "endLine", "endColumn")
    region = dict(zip(keys, (*file.position(start), *file.position(end)), strict=True))
    return {"deletedRegion": region, "insertedContent": {"text": text}}


def _literal(text: str, in_link: bool = False) -> str:
    """In a message, `[text](target)` is a link and `{0}` a placeholder."""
    if in_link or "](" in text:
        text = re.sub(r"[\\\[\]]", r"\\\g<0>", text)
    return re.sub(r"[{}]", r"\g<0>\g<0>", text) if re.search(r"\{\d+\}", text) else text
