"""What the Python API returns."""

from kerlint.model.finding import Finding


class Findings(list[Finding]):
    """A list that Jupyter displays as a table."""

    def _repr_html_(self) -> str:
        from kerlint.report.jupyter import findings_table

        return findings_table(self)
