"""What is known of an open file, brought up to date when it or anything that it reads changes."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import field, replace

from kerlint.model.errors import KerlintError
from kerlint.model.events.structure import Unreadable
from kerlint.model.facts import Facts
from kerlint.model.finding import Finding
from kerlint.model.records import dataclass
from kerlint.runner.discovery import is_forced_out
from kerlint.runner.faults import describe_fault
from kerlint.runner.rechecking import Rechecker
from kerlint.runner.settings import Settings
from kerlint.server.files import OpenFile, Text
from kerlint.server.hints import Hint, carried_over, hints_in


@dataclass(frozen=True, eq=False)
class Analysis:
    file: OpenFile
    path: str  # as findings and spans give it
    settings: Settings = field(default_factory=Settings)
    facts: Facts = field(default_factory=Facts)
    findings: list[Finding] = field(default_factory=list)
    hints: Mapping[str, list[Hint]] = field(default_factory=dict)  # by the URI of each cell


class Analyst:
    """For one open file."""

    def __init__(self, load_settings: Callable[[], Settings]) -> None:
        self._rechecker = Rechecker(load_settings)
        self._latest: Analysis | None = None
        self._sound: dict[str, tuple[Text, list[Hint]]] = {}  # each cell as it last parsed

    def analysis_of(self, file: OpenFile, buffers: Mapping[str, str]) -> Analysis:
        latest = self._latest
        if latest is None or latest.file is not file or self._rechecker.is_stale(buffers):
            try:
                latest = self._analyse(file, buffers)
            except Exception as error:
                latest = _failed(file, error)
        self._latest = latest
        return latest

    def _analyse(self, file: OpenFile, buffers: Mapping[str, str]) -> Analysis:
        document = file.document()
        check = self._rechecker.check(document, buffers)
        is_excluded = is_forced_out(file.path, replace(check.settings, force_exclude=True))
        findings = [] if is_excluded else check.findings()
        hints = self._hints(file, check.facts, document.path)
        return Analysis(file, document.path, check.settings, check.facts, findings, hints)

    def _hints(self, file: OpenFile, facts: Facts, path: str) -> dict[str, list[Hint]]:
        """A cell that stops parsing keeps its hints. So do all others, while only it is edited."""
        places = (each.span for each in facts.events_of(Unreadable))
        broken = {file.cells.get(at.cell) for at in places if at.path == path}
        edited = set(file.texts).difference(self._latest.file.texts if self._latest else ())
        sound = {text.uri: self._sound.get(text.uri, (text, [])) for text in file.texts}
        if not (edited and edited <= broken):
            fresh = hints_in(facts, path, file.cells)
            parsed = (text for text in file.texts if text not in broken)
            sound |= {text.uri: (text, fresh.get(text, [])) for text in parsed}
        self._sound = sound
        return {text.uri: carried_over(*sound[text.uri], text) for text in file.texts}


def _failed(file: OpenFile, error: Exception) -> Analysis:
    """Bad settings, or a fault of kerlint's own, are one finding at the top of the file."""
    cause = str(error) if isinstance(error, KerlintError) else describe_fault(error)
    finding = Finding("KL001", "", "error", f"kerlint could not check this file: {cause}")
    return Analysis(file, file.path, findings=[finding])
