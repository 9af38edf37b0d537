"""KL606: `load_model` or `load_weights` will fail on what the file holds, or on its name."""

from collections.abc import Iterator
from functools import cache

from kerlint.model.events.api import ApiCall, Registration
from kerlint.model.events.members import NotReady
from kerlint.model.events.saving import (
    CustomObject,
    ModelFile,
    ModelLoaded,
    NotAModelFile,
    RejectedConfig,
    WeightsDoNotFit,
    WrongFileLoaded,
)
from kerlint.model.target import Target
from kerlint.rules.api import tables
from kerlint.rules.context import Context, Hit
from kerlint.rules.structure.labels import label

_OF_COMPILE = ("loss", "metric", "schedule")
_KINDS = ("activation", "constraint", "initializer", "loss", "metric", "regularizer")
_SECTIONS = ("layers", "losses", "metrics", "regularizers", "initializers", "constraints")
_FIRST_TO_GUARD_H5 = (3, 12)  # before it, `safe_mode` does not hold for an HDF5 file


def check(context: Context) -> Iterator[Hit]:
    yield from map(_wrong_file, context.facts.events_of(WrongFileLoaded))
    yield from map(_other_format, context.facts.events_of(NotAModelFile))
    yield from map(_other_weights, context.facts.events_of(WeightsDoNotFit))
    early = context.facts.events_of(NotReady) if context.facts.complete else ()
    yield from (_unbuilt(each) for each in early if each.lacks == "build")
    for load in context.facts.events_of(ModelLoaded):
        if load.file and (keras := tables.keras_behind(load.package, context.target)):
            yield from _faults(context, load, load.file, keras)


def _wrong_file(event: WrongFileLoaded) -> Hit:
    if event.saved == event.path:
        fact, edit = f"{event.path!r} holds only weights", "build the model and call load_weights"
    else:
        fact = f"the program saves {event.saved!r}, and there is no {event.path!r}"
        edit = f"load {event.saved!r}"
    related = [(event.saved_at, "it is saved here")]
    return Hit(event.span, f"{fact}, so {event.function} raises; {edit}", related)


def _other_format(event: NotAModelFile) -> Hit:
    return Hit(
        event.span,
        f"load_model of Keras 3 reads only .keras and .h5 files, so it raises on {event.path!r}; "
        "save the model as .keras, or use keras.layers.TFSMLayer to predict with a SavedModel",
        assumes=None if event.is_saved_model else "it is no folder from save(zipped=False)",
    )


def _other_weights(event: WeightsDoNotFit) -> Hit:
    return Hit(
        event.span,
        f"{label(event.layer)} has a weight of shape {event.shape}, and {event.path!r} holds "
        f"{event.saved_shape} for it, so load_weights raises; build the model as it was saved",
        [(event.layer.span, "the layer is made here"), (event.saved_at, "the file is saved here")],
    )


def _unbuilt(event: NotReady) -> Hit:
    return Hit(
        event.span,
        "the model has no weights yet, since it knows no input shape, so load_weights raises; "
        "call it on a batch first, or start it with keras.Input",
        [(event.model.span, "it is made here")],
    )


def _faults(context: Context, load: ModelLoaded, file: ModelFile, keras: Target) -> Iterator[Hit]:
    saved = [(file.saved_at, "it is saved here")] if file.saved_at else []
    needed = [each for each in file.objects if _is_needed(each, load, file, keras)]
    if file.format != "keras" or keras.major < 3 or not saved:  # by the name alone
        needed = [each for each in needed if each.name not in _names_in_keras()]
    if missing := _not_given(context, load, needed):
        places = [(each.span, f"{each.name} comes from here") for each in missing if saved]
        yield Hit(load.span, _lacks(load, missing), places + saved, assumes=load.assumes)
    elif _refuses_lambda(context, load, file, keras):
        message = (
            f"{load.path!r} holds a Lambda with a Python lambda, which load_model refuses as "
            "unsafe; write a layer of your own, or pass safe_mode=False"
        )
        yield Hit(load.span, message, saved, assumes=load.assumes)
    for rejected in file.rejected if file.format != "SavedModel" else ():
        if rejected.is_loss and load.compile is not True:
            continue
        related = [(load.span, "it is loaded here")]
        message = _rejects(load, rejected)
        yield Hit(rejected.span, message, related, assumes=load.assumes, fails_at=[load.span])


def _is_needed(own: CustomObject, load: ModelLoaded, file: ModelFile, keras: Target) -> bool:
    if own.role in _OF_COMPILE:
        # From HDF5, Keras 3 takes a function's name as it is, and looks it up at the first step.
        put_off = file.format == "h5" and keras.major > 2 and own.is_function
        revived = file.format == "SavedModel" and own.role != "loss"
        return load.compile is True and (load.needs_loss or not put_off) and not revived
    if own.role == "function":  # Keras 2 saves the code of a Lambda
        return keras.major > 2
    return own.role != "lambda" and file.format != "SavedModel"


def _not_given(
    context: Context, load: ModelLoaded, needed: list[CustomObject]
) -> list[CustomObject]:
    lasting = [each.name for each in context.facts.events_of(Registration) if each.lasting]
    if not needed or None in lasting or not isinstance(load.given, frozenset):
        return []
    # "package>name", and the path of a name that the program puts into Keras itself.
    known = {str(name).replace(">", ".").rpartition(".")[2] for name in (*lasting, *load.given)}
    return list({each.name: each for each in needed if each.name not in known}.values())


@cache
def _names_in_keras() -> set[str]:
    """Of the objects that Keras may take in place of the user's own."""
    names = {name for major in (2, 3) for kind in _KINDS for name in tables.names(major, kind)}
    for modules in (tables.modules2(), tables.modules3("tf.keras")):
        names.update(*(modules.get(f"keras.{section}", ()) for section in _SECTIONS))
    return names


def _lacks(load: ModelLoaded, missing: list[CustomObject]) -> str:
    entries = ", ".join(f"{each.name!r}: {each.name}" for each in missing)
    edit = f"{'add to' if load.given else 'pass'} custom_objects={{{entries}}}"
    if all(each.role in _OF_COMPILE for each in missing) and not load.needs_loss:
        edit += ", or pass compile=False"
    names = " and ".join(each.name for each in missing)
    return f"{load.path!r} holds only the name of your {names}, so loading it fails; {edit}"


def _refuses_lambda(context: Context, load: ModelLoaded, file: ModelFile, keras: Target) -> bool:
    guarded = keras.since(*_FIRST_TO_GUARD_H5) or (keras.major > 2 and file.format == "keras")
    if not guarded or load.safe_mode is not True or all(e.role != "lambda" for e in file.objects):
        return False
    calls = context.facts.events_of(ApiCall)
    return not any(call.name.endswith("enable_unsafe_deserialization") for call in calls)


def _rejects(load: ModelLoaded, rejected: RejectedConfig) -> str:
    if rejected.unexpected:
        fact = f"does not take {', '.join(rejected.unexpected)}, which its saved config has"
        edit = "take **kwargs and pass them to super().__init__"
        if not {"name", "trainable", "dtype", "reduction"} >= set(rejected.unexpected):
            edit = "make the keys of get_config its parameters, and take **kwargs for the rest"
    else:
        fact = f"needs {', '.join(rejected.lacking)}, which get_config leaves out"
        edit = "add each to the config that get_config returns"
    return f"{rejected.name}.__init__ {fact}, so loading {load.path!r} fails; {edit}"
