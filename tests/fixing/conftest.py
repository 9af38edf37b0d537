import pytest

from tests.cli.conftest import project  # noqa: F401


@pytest.fixture
def fixed(project):  # noqa: F811
    """What `--fix` makes of a script. A second run must change nothing."""

    def fix(source, *options):
        project.write({"a.py": source})
        done = project.run("--fix", *options)
        assert done.code in (0, 1) and "left alone" not in done.err, done.err
        assert project.run("--diff", *options).out == ""
        return (project.root / "a.py").read_bytes().decode()

    return fix
