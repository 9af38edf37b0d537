"""Asks an installed Keras, 2 or 3, what it offers and what it accepts."""

import contextlib
import importlib
import inspect
import io
import pkgutil
import sys
import textwrap
import warnings
from ast import parse
from collections import defaultdict

from api_tables.wheels import words_in

NONSENSE = "no_such_keyword"
# Only the classes of these modules are made; others may do real work.
PROBED = ("layers", "optimizers", "callbacks", "losses", "metrics", "regularizers")
# Other functions with `**kwargs` hand them on, and what is accepted depends on the arguments.
CHECK_THEIR_KWARGS = ("keras.Model.compile", "keras.Model.evaluate")
SAMPLES = {"rate": 0.5, "filepath": "never.keras", "target_shape": (4,), "dims": (1,)}


def modules_of(module, path="keras"):
    """Each public module by its path."""
    yield path, module
    for name in dir(module):
        if name[0] != "_" and name not in ("src", "api"):
            value = getattr(module, name, None)
            if inspect.ismodule(value) and value.__name__.endswith(f"{path[5:]}.{name}"):
                yield from modules_of(value, f"{path}.{name}")


def import_submodules(package):
    """Some are not imported by their parent."""
    for found in pkgutil.iter_modules(package.__path__):
        if found.name[0] != "_" and found.name not in ("src", "api"):
            module = importlib.import_module(f"{package.__name__}.{found.name}")
            if found.ispkg:
                import_submodules(module)


def members_of(root):
    import_submodules(root)
    return {
        f"{path}.{name}": getattr(module, name)
        for path, module in modules_of(root)
        for name in dir(module)
        if name[0] != "_" and name not in ("src", "api")
    }


def failure(action, *args, **kwargs):
    """The message of what the action raises, if it does."""
    try:
        with warnings.catch_warnings(action="ignore"), contextlib.redirect_stdout(io.StringIO()):
            action(*args, **kwargs)
    except Exception as error:
        return str(error) or repr(error)
    return None


def _initializers(target):
    if not inspect.isclass(target):
        return [target]
    return [vars(base)["__init__"] for base in target.__mro__[:-1] if "__init__" in vars(base)]


def _named(function, *kinds):
    parameters = inspect.signature(function).parameters.values()
    return [each for each in parameters if each.kind.name in kinds and each.name != "self"]


def keywords_of(target):
    """Its parameters and, while `**kwargs` is handed on, those of its bases and what they pop."""
    accepted = set()
    for function in _initializers(target):
        accepted |= {p.name for p in _named(function, "POSITIONAL_OR_KEYWORD", "KEYWORD_ONLY")}
        if not _named(function, "VAR_KEYWORD"):
            break
        with contextlib.suppress(OSError, TypeError, SyntaxError):
            accepted |= words_in(parse(textwrap.dedent(inspect.getsource(function))))
    return accepted


def sample_arguments(root, target):
    samples = SAMPLES | {
        "layer": lambda: root.layers.LSTM(2),
        "cell": lambda: root.layers.LSTMCell(2),
        "function": lambda: abs,
        "activation": "relu",
    }
    first = _initializers(target)[0]
    required = [p.name for p in _named(first, "POSITIONAL_OR_KEYWORD") if p.default is p.empty]
    values = {name: samples.get(name, 2) for name in required}
    return {name: value() if callable(value) else value for name, value in values.items()}


def refuses(root, target, keyword):
    """Whether a call with otherwise good arguments fails, and blames the keyword."""
    arguments = sample_arguments(root, target)
    return keyword in (failure(target, **{**arguments, keyword: 2}) or "")


def describe(root, path, target):
    """`None` for what may swallow any keyword."""
    functions = _initializers(target)
    if not functions or not all(map(inspect.isroutine, functions)):
        return None
    first = functions[0]
    probed = inspect.isclass(target) and path.split(".")[1] in PROBED
    if _named(first, "VAR_KEYWORD") and not probed and path not in CHECK_THEIR_KWARGS:
        return None
    if not refuses(root, target, NONSENSE):
        return None
    positional = _named(first, "POSITIONAL_OR_KEYWORD")
    keywords = keywords_of(target)
    if probed:
        guessed = keywords - {parameter.name for parameter in positional}
        keywords -= {word for word in guessed if _is_unrecognised(root, target, word)}
    return {
        "positional": [parameter.name for parameter in positional],
        "required": sum(parameter.default is parameter.empty for parameter in positional),
        "variadic": bool(_named(first, "VAR_POSITIONAL")),
        "keywords": sorted(keywords - {parameter.name for parameter in positional}),
    }


def _is_unrecognised(root, target, keyword):
    """Whether it fails in the very words that a keyword of no meaning does."""
    arguments = sample_arguments(root, target)
    expected = failure(target, **{**arguments, NONSENSE: 2}).replace(NONSENSE, keyword)
    return failure(target, **{**arguments, keyword: 2}) == expected


def model_methods(root):
    model = root.Sequential([root.Input((2,)), root.layers.Dense(1)])
    model.compile("sgd", "mse")
    methods = {name: getattr(type(model), name) for name in dir(type(model)) if name[0] != "_"}
    return {name: getattr(model, name) for name, m in methods.items() if inspect.isfunction(m)}


def accepted_names(root, candidates):
    """For each kind of object, the strings that stand for one."""
    compiling = sys.modules.get(f"{root.__name__}.src.trainers.compile_utils")
    sample = root.initializers.Zeros()((2, 3))

    def compiled(kind):
        if compiling:
            return lambda name: getattr(compiling, f"get_{kind}")(name, sample, sample)
        return getattr(root, "losses" if kind == "loss" else "metrics").get

    getters = {"loss": compiled("loss"), "metric": compiled("metric")}
    for kind in ("activation", "initializer", "optimizer", "regularizer", "constraint"):
        getters[kind] = getattr(root, f"{kind}s").get
    return {
        kind: {name for name in candidates if _resolves(get, name)} for kind, get in getters.items()
    }


def _resolves(get, name):
    found = []
    return not failure(lambda: found.append(get(name))) and not isinstance(found[0], str)


def by_module(paths):
    modules = defaultdict(list)
    for path in sorted(paths):
        module, _, name = path.rpartition(".")
        modules[module].append(name)
    return modules


def signatures(root, members):
    found = {}
    methods = {f"keras.Model.{name}": m for name, m in model_methods(root).items()}
    for path, value in (members | methods).items():
        can_be_called = inspect.isclass(value) or inspect.isroutine(value)
        if can_be_called and (description := describe(root, path, value)):
            found[path] = description
    return found
