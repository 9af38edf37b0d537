"""What a run comes to, in numbers."""

from collections import Counter
from collections.abc import Iterable

from kerlint.model.finding import Finding
from kerlint.model.wording import plural
from kerlint.report.report import Report


def closing_line(report: Report) -> str:
    found = plural(len(report.findings), "finding") if report.findings else "no findings"
    models = f"{plural(report.followed, 'model')} followed fully, {report.partial:,} partly"
    return f"{found} in {plural(report.files, 'file')}; {models}"


def fixable(findings: Iterable[Finding], with_unsafe: bool) -> str:
    """Empty if none is."""
    counts = Counter(finding.fix.safety for finding in findings if finding.fix)
    safe, unsafe = (counts.total(), 0) if with_unsafe else (counts["safe"], counts["unsafe"])
    if not safe:
        return f"{unsafe:,} fixable with --fix --unsafe-fixes" if unsafe else ""
    more = f", {unsafe:,} more with --unsafe-fixes" if unsafe else ""
    return f"{safe:,} fixable with --fix{more}"


def statistics(report: Report) -> str:
    counts = Counter((finding.code, finding.name) for finding in report.findings)
    return "".join(f"{count:<5} {code} {name}\n" for (code, name), count in sorted(counts.items()))
