"""`dataclasses.dataclass`, with each method compiled when it is first used.

Compiling all the methods of kerlint's classes took a quarter of the time for one file.
"""

import dataclasses
from copy import copy
from functools import partial
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from dataclasses import dataclass as dataclass
else:

    def dataclass(cls=None, /, *, frozen=False, eq=True, **others):
        if cls is None:
            return partial(dataclass, frozen=frozen, eq=eq, **others)
        if others:
            return dataclasses.dataclass(cls, frozen=frozen, eq=eq, **others)
        cls.__doc__ = cls.__doc__ or cls.__name__  # or one is made from its signature
        dataclasses.dataclass(cls, init=False, repr=False, eq=False)
        wanted = ["init", "repr", *["eq"] * eq, *["hash"] * (eq and frozen)]
        methods = {f"__{name}__": _Deferred(cls, name, frozen) for name in wanted}
        if frozen:
            methods |= {"__setattr__": _refuse, "__delattr__": _refuse}
        elif eq:
            methods["__hash__"] = None
        for name in methods.keys() - {name for name, own in vars(cls).items() if own is not None}:
            setattr(cls, name, methods[name])
        return cls


class _Deferred:
    """Replaces itself by the method that `dataclasses` makes for a class with the same fields."""

    def __init__(self, cls: Any, name: str, frozen: bool) -> None:
        self._cls, self._name, self._frozen = cls, name, frozen

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        cls, name = self._cls, self._name
        fields = {each.name: copy(each) for each in dataclasses.fields(cls)}
        namespace = {**fields, "__annotations__": dict.fromkeys(fields, object), "__doc__": name}
        if hasattr(cls, "__post_init__"):
            namespace["__post_init__"] = cls.__post_init__
        twin: Any = dataclasses.dataclass(
            init=name == "init",
            repr=name == "repr",
            eq=name == "eq",
            unsafe_hash=name == "hash",
            frozen=self._frozen and name == "init",
        )(type(cls.__name__, (), namespace))
        method = vars(twin)[f"__{name}__"]
        method.__qualname__ = f"{cls.__qualname__}.__{name}__"
        setattr(cls, f"__{name}__", method)
        return method.__get__(instance, owner)


def _refuse(record: object, name: str, *value: object) -> None:
    raise dataclasses.FrozenInstanceError(f"cannot change the field {name!r}")
