import pytest

from tests.server.editor import Editor


@pytest.fixture(scope="session")
def _editor(tmp_path_factory):
    editor = Editor(tmp_path_factory.mktemp("elsewhere"))
    yield editor
    assert editor.quit() == (0, "")


@pytest.fixture
def editor(_editor, tmp_path):
    """All tests share one server. Each has a repository of its own in `tmp_path`."""
    (tmp_path / ".git").mkdir()
    yield _editor
    for uri in [uri for uri in _editor.texts if not uri.startswith("vscode")]:
        _editor.close(uri)
    _editor.published.clear()
    assert _editor.complaints == []
