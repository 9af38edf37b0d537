"""Functions that compute outside TensorFlow, such as NumPy's, on what Keras has made."""

from dataclasses import replace
from functools import lru_cache
from typing import cast

from ..libraries.external import External
from ..python.runtime import Runtime
from ..python.values.base import Arguments
from .eager import is_eager, to_numpy
from .history import Logs
from .session import Session
from .tensors import TensorValue

_LIBRARIES = ("numpy", "scipy", "pandas", "sklearn", "math")
_PICKING = ("builtins.max", "builtins.min")  # they give one of their arguments as it is
_LOOKING = ("numpy.shape", "numpy.ndim", "numpy.isscalar")  # they read no values
_TABLES = ("pandas.DataFrame", "pandas.DataFrame.from_dict")


class HostName(External):
    def member(self, name: str) -> External:
        return host_name(f"{self.dotted}.{name}")

    def call(self, vm: Runtime, arguments: Arguments) -> object:
        if self.name in _TABLES and list(map(type, arguments.values)) == [Logs]:
            return cast(Logs, arguments.values[0]).as_table()
        is_cast = self.name == "builtins.float" and vm.service(Session).has_graphs
        if self.name in _PICKING or self.name in _LOOKING or is_cast:
            vm.escape(tuple(each for each in arguments.values if vm.tensors_under(each)))
        elif any(type(each) is TensorValue and is_eager(vm, each) for each in arguments.positional):
            given = tuple(to_numpy(vm, each) for each in arguments.positional)
            with vm.accounted_for():
                return super().call(vm, replace(arguments, positional=given))
        return super().call(vm, arguments)


host_name = lru_cache(maxsize=4096)(HostName)


def is_host(dotted: str) -> bool:
    return dotted.partition(".")[0] in _LIBRARIES or dotted in ("builtins.float", *_PICKING)
