"""What to change in a call of the old backend, or of TensorFlow on a Keras tensor."""

from kerlint.model.changes import (
    AddArgument,
    Change,
    DropArgument,
    NameArgument,
    Remedy,
    ReplaceName,
    Rewrite,
    RewriteStatement,
    literal,
    safe,
    unsafe,
)
from kerlint.model.events.api import ApiCall
from kerlint.model.span import Span
from kerlint.model.target import Target
from kerlint.rules.api import ops, tables
from kerlint.rules.api.successors import DATA_FORMATS, full_name
from kerlint.rules.context import Context

_BACKEND = "keras.backend"
_KEEP_THE_SIGN = ("mean", "sum", "max", "min")
_NEVER_NEGATIVE = ("square", "abs", "exp", "var")
_INDICES = ("argmax", "argmin")
_TAKE_ANY_TYPE = ("cast", "equal", "not_equal", "one_hot", "eval")


def op_remedy(context: Context, call: ApiCall, keras: Target) -> Remedy | None:
    """To the function of Keras 3 that computes the same, if it can be given these arguments."""
    module, name = ops.split(call.path)
    successor = (ops.successor_of(call.path, keras) or "").partition(",")[0]
    if name == "relu" and len(call.positional) + len(call.keywords) > 1:
        successor = "keras.activations.relu"
    if not successor or not call.complete or _differs(module, name, call):
        return None
    changes = _arguments(call, module, name, tables.signature3(successor, keras))
    if changes is None:
        return None
    if (module, name) == (_BACKEND, "sqrt") and not _is_never_negative(context, call.spans.get(0)):
        if 0 not in call.spans:
            return None
        maximum = full_name("keras.ops.maximum", call.package)  # as the old one did
        changes.append(Rewrite(call.spans[0], f"{{{maximum}}}({{it}}, 0)"))
    if module == _BACKEND and name in _INDICES and call.span not in context.ask(_converted):
        cast = full_name("keras.ops.cast", call.package)  # TensorFlow will not mix it with int32
        changes.append(Rewrite(call.span, f'{{{cast}}}({{it}}, "int64")'))
    return safe(
        f"use {successor}", ReplaceName(call.span, full_name(successor, call.package)), *changes
    )


def backend_remedy(context: Context, call: ApiCall, keras: Target) -> Remedy | None:
    """As `op_remedy`, and for the functions that `keras.ops` has nothing for."""
    name, count, at = call.path.rpartition(".")[2], len(call.positional), call.span
    parts = tuple(call.spans[index] for index in range(count) if index in call.spans)
    plain = call.complete and not call.keywords and len(parts) == count
    first = next(iter(call.positional), None)
    if plain and (name, count) == ("int_shape", 1):
        return safe("read its shape", Rewrite(at, "tuple({0}.shape)", parts))
    if plain and (name, count) == ("dtype", 1):
        as_text = full_name(f"{_BACKEND}.standardize_dtype", call.package)
        return safe("read its dtype", Rewrite(at, f"{{{as_text}}}({{0}}.dtype)", parts))
    if plain and (name, count) == ("set_value", 2):
        return safe("call assign", Rewrite(at, "{0}.assign({1})", parts))
    if (
        plain
        and name == "set_image_dim_ordering"
        and isinstance(first, str)
        and first in DATA_FORMATS
    ):
        setter = ReplaceName(at, full_name(f"{_BACKEND}.set_image_data_format", call.package))
        order = Rewrite(parts[0], literal(DATA_FORMATS[first]), by_value=True)
        return safe("call set_image_data_format", setter, order)
    if name == "image_dim_ordering":
        getter = full_name(f"{_BACKEND}.image_data_format", call.package)
        template = f'("th" if {{{getter}}}() == "channels_first" else "tf")'
        return safe("ask image_data_format", Rewrite(at, template))
    if name == "set_session" or (name == "set_learning_phase" and plain and first == 0):
        return unsafe("remove the call", RewriteStatement(at, ""))
    return op_remedy(context, call, keras)


def _differs(module: str, name: str, call: ApiCall) -> bool:
    """Whether the successor would do something else with these arguments."""
    values = (*call.positional, *call.keywords.values())
    if name in ops.GIVE_OTHER_TYPES or "seed" in call.keywords or "mode" in call.keywords:
        return True
    if name == "split":
        return not any(isinstance(value, int) for value in call.positional[1:2])
    if (module, name) == (_BACKEND, "tile"):  # the successor iterates over the repeats
        return not isinstance(values[-1] if values else None, (int, list, tuple))
    if (module, name) == (_BACKEND, "concatenate"):  # and takes no lists of numbers
        parts = values[0] if values and isinstance(values[0], (list, tuple)) else ()
        return any(isinstance(part, (list, tuple)) for part in parts)
    if name == "random_uniform":  # and draws only floats
        dtype = call.keywords.get("dtype", call.positional[3] if call.positional[3:] else None)
        if not (dtype is None or (isinstance(dtype, str) and "float" in dtype)):
            return True
    if name in ("clip", "where"):
        return len(values) < 3 or any(value is None for value in values)
    return len(call.positional) > ops.LEADING_ALIKE.get(name, len(call.positional))


def _arguments(
    call: ApiCall, module: str, name: str, signature: tables.Signature | None
) -> list[Change] | None:
    if signature is None:  # it takes any keyword, so a wrong one would go unnoticed
        return None if call.keywords else []
    if len(call.positional) > len(signature.positional) and not signature.variadic:
        return None
    given, changes = set(signature.positional[: len(call.positional)]), list[Change]()
    for keyword in call.keywords:
        names = (keyword, *ops.RENAMED_KEYWORDS.get(keyword, ()))
        new = next((each for each in names if each in signature.accepted), None)
        if keyword not in call.spans or new in given or (new is None and keyword != "name"):
            return None
        if new is None:
            changes.append(DropArgument(call.spans[keyword], keyword))
        elif new != keyword:
            changes.append(NameArgument(call.spans[keyword], keyword, new))
        given.add(new or keyword)
    defaults = ops.OLD_DEFAULTS.get((module, name), {})
    return changes + [
        AddArgument(call.span, k, literal(v)) for k, v in defaults.items() if k not in given
    ]


def _is_never_negative(context: Context, argument: Span | None) -> bool:
    call = context.ask(_backend_calls).get(argument)
    name = call.path.rpartition(".")[2] if call else ""
    if call and name in _KEEP_THE_SIGN:
        return _is_never_negative(context, call.spans.get(0))
    return name in _NEVER_NEGATIVE


def _backend_calls(context: Context) -> dict[Span | None, ApiCall]:
    calls = context.facts.events_of(ApiCall)
    return {call.span: call for call in calls if call.path.startswith(f"{_BACKEND}.")}


def _converted(context: Context) -> set[Span]:
    """The arguments whose type of number does not matter."""
    calls = context.ask(_backend_calls).values()
    taking = (call for call in calls if call.path.rpartition(".")[2] in _TAKE_ANY_TYPE)
    return {at for call in taking for at in call.spans.values()}
