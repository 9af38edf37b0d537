"""What a run comes to, in numbers."""

from collections import Counter

from kerlint.model.wording import plural
from kerlint.report.report import Report


def closing_line(report: Report) -> str:
    found = plural(len(report.findings), "finding") if report.findings else "no findings"
    models = f"{plural(report.followed, 'model')} followed fully, {report.partial:,} partly"
    return f"{found} in {plural(report.files, 'file')}; {models}"


def statistics(report: Report) -> str:
    counts = Counter((finding.code, finding.name) for finding in report.findings)
    return "".join(f"{count:<5} {code} {name}\n" for (code, name), count in sorted(counts.items()))
