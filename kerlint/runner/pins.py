"""The Keras that a project pins."""

from kerlint.model.target import Target
from kerlint.runner.settings import Settings


def target_for(path: str | None, settings: Settings) -> Target:
    version = settings.keras_version or (3,)
    return Target(version[0], (version[0], version[1]) if len(version) > 1 else None)
