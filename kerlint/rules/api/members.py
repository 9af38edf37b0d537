"""For KL605: a model or a layer is asked for what it does not have, or does not take."""

from collections.abc import Iterator

from kerlint.model.changes import NameArgument, safe
from kerlint.model.events.members import (
    LayerNotFound,
    MethodCalled,
    NoForwardPass,
    NotReady,
    SettingByPosition,
    UnfitFunction,
)
from kerlint.rules.api import tables
from kerlint.rules.api.arguments import registered_names
from kerlint.rules.api.wording import nearest
from kerlint.rules.context import Context, Hit
from kerlint.rules.release import keras_of

_ONLY_SEQUENTIAL = ("add", "pop")
# On PyTorch a model is a module too, and the backend may be picked outside the program.
_OF_TORCH = """parameters named_parameters buffers named_buffers modules named_modules children
    named_children state_dict load_state_dict zero_grad requires_grad_ train eval forward to cuda
    cpu half float double bfloat16 type share_memory"""
_SET_LATER = ("optimizer", "history", "loss_fn", "with_name_scope")
_EDITS = {
    "load": "call keras.models.load_model for a whole model, or load_weights",
    "load_model": "call keras.models.load_model, which returns the model",
    "save_model": "call save",
    "score": "call evaluate",
    "add": "only a Sequential can grow; call the layer on a tensor and make a new Model",
}
_LISTED_NAMES = 6


def misused_members(context: Context) -> Iterator[Hit]:
    facts = context.facts
    for method in facts.events_of(MethodCalled):
        yield from _missing_method(context, method)
    yield from map(_missing_layer, facts.events_of(LayerNotFound))
    yield from filter(None, map(_missing_call, facts.events_of(NoForwardPass)))
    yield from map(_unfit, facts.events_of(UnfitFunction))
    early = [each for each in facts.events_of(NotReady) if each.lacks != "build"]
    firsts = {(e.model, e.lacks): hit for e in early[::-1] if context.admits(hit := _not_ready(e))}
    yield from firsts.values() if facts.complete else ()
    for setting in facts.events_of(SettingByPosition):
        package = setting.package
        keras = tables.keras_behind(package, context.target) if package else keras_of(context, None)
        if keras and keras.major > 2:
            yield _by_position(setting)


def _missing_method(context: Context, event: MethodCalled) -> Iterator[Hit]:
    """One that an earlier Keras had is left to KL602."""
    name, known = event.name, {*tables.model_members3(tables.LATEST), *tables.model_members2()}
    known -= set(() if event.sequential else _ONLY_SEQUENTIAL)
    patched = {str(each).rpartition(".")[2] for each in context.ask(registered_names)}
    if name in (*known, *patched, *_OF_TORCH.split(), *_SET_LATER) or name.startswith("register_"):
        return
    if tables.keras_behind(event.package, context.target):
        near = nearest(name, (each for each in known if each[0] != "_"), 0.8)
        edit = _EDITS.get(name) or (
            f"did you mean {near}?" if near else "define it, or remove the call"
        )
        yield Hit(event.span, f"this model has no {name}, so this raises AttributeError; {edit}")


def _missing_layer(event: LayerNotFound) -> Hit:
    if event.inside:
        edit = f"it is in a nested model: call get_layer({event.inside!r}) first"
    elif event.numbered:
        edit = "give the layer a name, since Keras numbers the others through the whole process"
    elif near := nearest(event.name, event.names):
        edit = f"did you mean {near!r}?"
    else:
        edit = "give the layer that name"
    names = ", ".join(event.names[-_LISTED_NAMES:])
    names = f"..., {names}" if len(event.names) > _LISTED_NAMES else names
    return Hit(
        event.span,
        f"no layer of the model ({names}) is named {event.name!r}, so get_layer raises; {edit}",
        assumes="no other layers were made before" if event.numbered else None,
    )


def _missing_call(event: NoForwardPass) -> Hit | None:
    run, name = event.run, event.model.type
    fact = f"{name} has neither call nor {event.step}"
    if run.method != "fit" or event.step != "test_step":
        return Hit(run.span, f"{fact}, so {run.method} raises; define one of them")
    given = run.validation is not None and isinstance(run.validation.kind, str)
    if "validation_data" not in run.option_spans:
        share = run.option("validation_split")
        if not isinstance(share, float):
            return None
        given = True
    spans = run.option_spans
    return Hit(
        spans.get("validation_data") or spans.get("validation_split") or run.span,
        f"{fact}, so fit raises when it validates, after the first epoch; define test_step",
        assumes=None if given else "the validation data is not None",
    )


def _not_ready(event: NotReady) -> Hit:
    if event.lacks == "compile":
        message = f"the model comes back without a compile, so {event.member} raises; call compile"
    else:
        message = (
            f"a Sequential of Keras 3 has no {event.member} until it is called on a symbolic "
            f"tensor, so this raises; write {event.member}s[0]"
        )
    return Hit(event.span, message, [(event.model.span, "it is made here")])


def _unfit(event: UnfitFunction) -> Hit:
    name = event.name if event.name.isidentifier() else f"the {event.role}"
    if event.fault == "parameters":
        fact = f"Keras calls a {event.role} with (y_true, y_pred) alone, which {name} does not take"
        edit = "give other parameters defaults, or pass the function that it makes"
    elif event.fault == "numpy":
        fact = f"{name} needs NumPy values, and the tensors of a traced step have none"
        edit = "write it with keras.ops or TensorFlow's functions"
        edit += ", or compile with run_eagerly=True" * (event.role == "metric")
    else:
        fact = f"{name} returns nothing"
        edit = f"return {'a dict of logs' if event.role == 'step' else f'the {event.role}'}"
    message = f"{fact}, so the first step raises; {edit}"
    return Hit(event.span, message, [(event.step, "the step is taken here")], fails_at=[event.step])


def _by_position(event: SettingByPosition) -> Hit:
    name, given = event.parameter, [(event.parameter, event.span), *event.later]
    changes = [NameArgument(at, None, each) for each, at in given if each]
    return Hit(
        event.span,
        f"{event.layer.type} is given {name or 'a setting'} by position, where Keras 3 takes only "
        f"tensors, so the call raises; {f'write {name}=...' if name else 'pass it by keyword'}",
        remedy=safe(f"write {name}=", *changes) if len(changes) == len(given) else None,
    )
