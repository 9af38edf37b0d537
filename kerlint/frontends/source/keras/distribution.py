"""Strategies that share each batch among devices."""

from kerlint.model.unknown import UNKNOWN, Maybe

from ..libraries.registry import function
from ..python.runtime import Runtime
from ..python.values.base import Value
from ..python.values.unknowns import UnknownInteger
from .session import Session


class Strategy(Value):
    """It is its own scope: the models that are made in it are mirrored."""

    def __init__(self, vm: Runtime, devices: object) -> None:
        count = UNKNOWN if devices is None else vm.length(devices)  # by default, all that there are
        self._replicas: Maybe[int] = count if isinstance(count, int) and count else UNKNOWN
        self._outer: list[object] = []

    def get_num_replicas_in_sync(self, vm: Runtime) -> object:
        return self._replicas if isinstance(self._replicas, int) else UnknownInteger()

    def do_scope(self, vm: Runtime) -> object:
        return self

    def enter(self, vm: Runtime) -> object:
        settings = vm.service(Session).settings
        self._outer.append(settings["replicas"])
        vm.heap.write(settings, "replicas", self._replicas)
        return self

    def exit(self, vm: Runtime) -> None:
        vm.heap.write(vm.service(Session).settings, "replicas", self._outer.pop())


@function("tensorflow.distribute.MirroredStrategy")
def _mirrored(vm: Runtime, devices: object = None, **options: object) -> Strategy:
    return Strategy(vm, devices)


@function("keras.distribution.DataParallel")
def _data_parallel(
    vm: Runtime, device_mesh: object = None, devices: object = None, **options: object
) -> Strategy:
    return Strategy(vm, devices if device_mesh is None else None)


@function("keras.distribution.set_distribution")
def _set_distribution(vm: Runtime, value: object) -> None:
    if isinstance(value, Strategy):
        value.enter(vm)
