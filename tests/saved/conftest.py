from tests.built.conftest import keras  # noqa: F401
