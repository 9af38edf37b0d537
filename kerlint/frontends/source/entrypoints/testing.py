"""Which tests are followed. Running one shows its faults, so only the models it makes matter."""

from ..keras.names import KerasName
from ..libraries.external import External
from ..python.values.base import resolved
from ..python.values.classes import Class
from ..python.values.functions import Function
from ..syntax.document import is_test_file


class ModelsMade(Exception):
    """A test has made the models that it was followed for."""


def keras_bases(of: Class) -> set[str]:
    return {base.name for base in of.order if isinstance(base, KerasName) and base.package}


def is_model_class(of: Class) -> bool:
    return not keras_bases(of).isdisjoint(("keras.Model", "keras.Sequential"))


def is_test(function: Function) -> bool:
    """As pytest and unittest find them. A script's own `test(model)` evaluates a model."""
    if not function.name.startswith("test"):
        return False
    suite = function.owner
    bases = [base.name for base in suite.order if isinstance(base, External)] if suite else []
    in_suite = suite is not None and "Test" in suite.name
    return in_suite or is_test_file(function.unit.path) or any("TestCase" in b for b in bases)


def classes_tested(test: Function) -> list[Class]:
    """The model classes that it names, less those that were made already."""
    prepare = test.owner.find("setUp") if test.owner else None
    names = [
        n for each in (test, prepare) if isinstance(each, Function) for n in each.mentions.read
    ]
    variables = test.closure.module.variables
    values = [resolved(variables[name]) for name in dict.fromkeys(names) if name in variables]
    classes = [each for each in values if isinstance(each, Class) and not each.latest]
    return list(filter(is_model_class, classes))


def stop_once_made(wanted: set[Class], made: Class) -> None:
    wanted.discard(made)
    if not wanted:
        raise ModelsMade
