"""Uses of an optimizer's learning rate, which Keras 3 has under one of its two names only."""

from kerlint.model.events.api import ApiName, Package

from ..python.runtime import Runtime
from ..python.values.classes import Instance
from ..python.values.unknowns import UnknownValue
from .names import KerasName

RATES = ("learning_rate", "lr")


def note_rate(vm: Runtime, name: str, package: Package | None) -> None:
    if package and not vm.site.is_call:  # `hasattr` and `getattr` only ask
        vm.emit(ApiName(f"keras.optimizers.Optimizer.{name}", package, vm.span))


def package_of_optimizer(vm: Runtime, value: object) -> Package | None:
    """If an unknown value is the optimizer of a model, or of a callback's model."""
    model = _owner(value, "optimizer")
    if isinstance(callback := _owner(model, "model"), Instance):
        bases = [base for base in callback.of.foreign_bases if isinstance(base, KerasName)]
        return next(
            (b.package_in(vm) for b in bases if b.name.startswith("keras.callbacks.")), None
        )
    package: Package | None = getattr(model, "package", None)
    return package


def _owner(value: object, attribute: str) -> object:
    owner, name = value.member if isinstance(value, UnknownValue) and value.member else (None, "")
    return owner if name == attribute else None
