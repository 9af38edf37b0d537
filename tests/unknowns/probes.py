"""Ways to read what kerlint knows of a program's variable `result`."""

from kerlint.model.unknown import UNKNOWN, Unknown
from tests.unknowns.blanking import ANY_SIZE, Probe


def _tensors(facts):
    probe = facts.calls[-1]
    if probe.layer.type != "Identity" or not probe.inputs:
        return UNKNOWN
    result = {at: {"shape": t.shape, "dtype": t.dtype} for at, t in enumerate(probe.inputs)}
    call = probe.inputs[0].producer
    if call and not call.gap and call.role != "choice":
        result |= {"results": len(probe.inputs), "activation": call.activation}
        layers = list(call.layer.family())
        if all(layer.weights_known for layer in layers):
            weights = [weight for layer in layers for weight in layer.weights]
            result["weights"] = tuple({"shape": w.shape, "dtype": w.dtype} for w in weights)
    return result


def _open_tensors(facts):
    result = _tensors(facts)
    if isinstance(shape := result[0]["shape"], tuple) and shape[1] is None:
        result[0]["shape"] = (shape[0], ANY_SIZE, *shape[2:])
    return result


def _parts(arrays):
    if isinstance(arrays, Unknown):
        return arrays
    names = ("shape", "rows", "dtype", "values", "encoding", "classes")
    return tuple({name: getattr(array, name) for name in names} for array in arrays)


def _feed(facts):
    feed = facts.runs[-1].data
    sizes = {"batch size": feed.batch_size, "batches": feed.batches, "shuffled": feed.shuffled}
    return sizes | {"x": _parts(feed.x), "y": _parts(feed.y)}


def _short_feed(facts):
    result = _feed(facts)
    del result["batch size"]
    for array in (a for key in "xy" if isinstance(result[key], tuple) for a in result[key]):
        del array["rows"]
        if isinstance(array["shape"], tuple):
            array["shape"] = array["shape"][1:]
    return result


_LAYER = "import keras\nkeras.layers.Identity()(result)"
_FIT = "unseen.fit(result, epochs=1)"

TENSORS = Probe(_LAYER, _tensors)
ARRAY = Probe("unseen.fit({'x': result}, epochs=1)", lambda facts: _parts(facts.runs[-1].data.x))
ARRAYS = Probe(_FIT, lambda facts: _parts(facts.runs[-1].data.x))
FEED = Probe(_FIT, _feed)

# Where Keras 3 merges an open axis with a fixed one, it declares the result open, though it has
# the fixed size whenever it runs. So that size may come out once the open axis is blanked.
OPEN_TENSORS = Probe(_LAYER, _open_tensors)
# A source of unknown length is assumed to fill one batch, or no step's memory would be known.
# For one that does not, this leaves out the rows.
SHORT_FEED = Probe(_FIT, _short_feed)
