import pytest


@pytest.fixture(params=["keras", "tf_keras"])
def keras(request):
    """Keras 3, then Keras 2."""
    return pytest.importorskip(request.param)
