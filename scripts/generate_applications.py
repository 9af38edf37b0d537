"""Record the models of `keras.applications` from the installed Keras.

    python scripts/generate_applications.py [NAME ...]

Writes the architectures that kerlint replays, and the figures that the tests hold them to.
Nothing is downloaded, and no weights are made.
"""

import gzip
import inspect
import json
import os
import sys
import warnings
from contextlib import ExitStack
from itertools import takewhile
from pathlib import Path
from unittest.mock import patch

os.environ.setdefault("KERAS_BACKEND", "numpy")
ROOT = Path(__file__).parent.parent
sys.path.insert(0, str(ROOT))

import keras  # noqa: E402
import numpy as np  # noqa: E402
from keras.src.applications import imagenet_utils  # noqa: E402

from tests.applications.figures import figures_of_keras  # noqa: E402

DATA = ROOT / "kerlint/layers/applications/data"
REFERENCE = ROOT / "tests/applications/reference.json"

# Values that no model uses by itself, so that the steps which take these arguments show.
MARKERS = {
    "classes": 997,
    "classifier_activation": "softsign",
    "dropout": 0.123,
    "dropout_rate": 0.124,
}
# Each build gives one stem and one head.
BUILDS = [
    ("default", "top", {**MARKERS, "input_shape": (97, 130, 3)}),
    ("plain", "avg", {"pooling": "avg", "include_preprocessing": False}),
    ("other channels", "max", {"pooling": "max", "input_shape": (128, 101, 1)}),
    ("pretrained", "none", {"weights": "imagenet", "input_shape": (224, 224, 3)}),
]
WIDTHS = [{"alpha": alpha} for alpha in (0.1, 0.35, 0.6, 0.75, 1.4)] + [
    {"alpha": 0.5, "depth_multiplier": 2, "minimalistic": True, "dropout_rate": 0}
]
CHANNELS_FIRST = ("ResNet50", "InceptionV3", "MobileNetV3Small", "EfficientNetB0")


class Recorder:
    """Builds models, and notes what their layers were given."""

    def __init__(self):
        self.arguments = {}
        self.sizes = {"default_size": None, "min_size": 32}
        self.cases = []

    def build(self, name, options, data_format="channels_last"):
        make = getattr(keras.applications, name)
        accepted = inspect.signature(make).parameters
        options = {"weights": None} | {k: v for k, v in options.items() if k in accepted}
        keras.backend.clear_session(free_memory=False)
        keras.config.set_image_data_format(data_format)
        with self._spying():
            model = make(**options)
        case = {"application": name, "options": options, "data_format": data_format}
        self.cases.append(case | figures_of_keras(model))
        return model

    def _spying(self):
        new, pad = keras.Layer.__new__, imagenet_utils.correct_pad
        obtain = imagenet_utils.obtain_input_shape

        class Padding(tuple):
            pass

        def new_layer(cls, *args, **kwargs):
            layer = new(cls, *args, **kwargs)
            names = list(inspect.signature(cls.__init__).parameters)[1:]
            self.arguments[layer] = dict(zip(names, args, strict=False)) | kwargs
            return layer

        def correct_pad(inputs, kernel_size):
            padding = Padding(pad(inputs, kernel_size))
            padding.kernel = kernel_size if isinstance(kernel_size, int) else kernel_size[0]
            return padding

        def obtain_input_shape(*args, **kwargs):
            self.sizes = {key: kwargs[key] for key in self.sizes}
            return obtain(*args, **kwargs)

        stack = ExitStack()
        for owner, attribute, value in [
            (keras.Layer, "__new__", staticmethod(new_layer)),
            (keras.Variable, "_initialize_with_initializer", leave_empty),
            (keras.layers.Normalization, "finalize_state", lambda *_: None),
            (keras.Model, "load_weights", lambda *_: None),
            (keras.src.utils.file_utils, "get_file", lambda *_, **__: ""),
            (imagenet_utils, "correct_pad", correct_pad),
            (imagenet_utils, "obtain_input_shape", obtain_input_shape),
        ]:
            stack.enter_context(patch.object(owner, attribute, value))
        return stack

    def steps(self, model):
        """Each is [type, config, inputs], an input being how many steps back it was made."""
        nodes = [node for row in model._nodes_by_depth.values() for node in row]
        nodes.sort(key=lambda node: int(node.outputs[0].name.partition("tensor")[2][1:] or 0))
        places = {id(node.outputs[0]): place for place, node in enumerate(nodes)}
        return [
            [*self._describe(node, model), [place - places[id(t)] for t in node.input_tensors]]
            for place, node in enumerate(nodes)
            if not node.is_input
        ]

    def _describe(self, node, model):
        if isinstance(node.operation, keras.Layer):
            return self._layer(node.operation, model)
        numbers = [value for value in node.arguments.args if isinstance(value, float)]
        return type(node.operation).__name__.lower(), {"x2": numbers[0]} if numbers else {}

    def _layer(self, layer, model):
        config = {}
        nested = isinstance(layer, keras.Sequential)
        given = {"layers": layer.layers, "name": layer.name} if nested else self.arguments[layer]
        for key, value in given.items():
            if key == "layers":
                config[key] = [[*self._layer(inner, model), [1]] for inner in value]
            elif key == "name" and value:
                config[key] = value.replace(model.name, "{name}")
            elif hasattr(value, "kernel"):
                config["for_kernel"] = value.kernel
            elif not key.endswith("_initializer") and key != "data_format":
                config[key] = with_placeholders(value)
        return type(layer).__name__, config


def leave_empty(variable, initializer):
    variable._value = np.broadcast_to(np.zeros((), variable.dtype), variable.shape)


def with_placeholders(value):
    if isinstance(value, tuple | list):
        return [with_placeholders(item) for item in value]
    if callable(value):
        return value.__name__
    return next((f"${name}" for name, marker in MARKERS.items() if value == marker), value)


def record_variant(recorder, name, options):
    """The stems and heads that the options choose between, and the body that they share."""
    stems, rests = {}, {}
    for stem, head, build in BUILDS:
        build = {"include_top": head == "top", "input_shape": (160, 160, 3)} | build | options
        steps = recorder.steps(recorder.build(name, build))
        stems[stem] = list(takewhile(lambda s: s[0] in ("Rescaling", "Normalization"), steps))
        rests[head] = steps[len(stems[stem]) :]
    columns = zip(*rests.values(), strict=False)
    body = [steps[0] for steps in takewhile(lambda s: s.count(s[0]) == len(s), columns)]
    heads = {head: rest[len(body) :] for head, rest in rests.items()}
    assert max(map(len, heads.values())) < 10, f"the builds of {name} share no body"
    return {"stems": stems, "body": body, "heads": heads}


def record(recorder, name):
    signature = inspect.signature(getattr(keras.applications, name))
    recorder.sizes = {"default_size": None, "min_size": 32}
    variants = {"standard": record_variant(recorder, name, {})}
    if "minimalistic" in signature.parameters:
        variants["minimalistic"] = record_variant(recorder, name, {"minimalistic": True})
    if name.startswith("NASNet"):  # its cells compare sizes, and None equals None
        recorder.build(name, {"include_top": False})
        unsized = {"include_top": False, "input_shape": (None, None, 3)}
        steps = recorder.steps(recorder.build(name, unsized))
        variants["unsized"] = variants["standard"] | {"body": steps}
    for options in WIDTHS if "alpha" in signature.parameters else []:
        recorder.build(name, options)
    if name in CHANNELS_FIRST:
        recorder.build(name, {"input_shape": (3, 99, 128)}, "channels_first")
    recorder.build(name, {})
    return {"signature": str(signature)[1:-1], **recorder.sizes, "variants": variants}


def main(names):
    warnings.simplefilter("ignore")
    DATA.mkdir(exist_ok=True)
    recorder = Recorder()
    if names:
        cases = json.loads(REFERENCE.read_text())
        recorder.cases = [case for case in cases if case["application"] not in names]
    for name, value in vars(keras.applications).items():
        if inspect.isfunction(value) and (name in names or not names):
            text = json.dumps(record(recorder, name), separators=(",", ":"))
            (DATA / f"{name}.json.gz").write_bytes(gzip.compress(text.encode(), mtime=0))
            recorder.arguments.clear()
            print(name, flush=True)
    recorder.cases.sort(key=lambda case: case["application"])
    REFERENCE.write_text("[\n" + ",\n".join(map(json.dumps, recorder.cases)) + "\n]\n")


if __name__ == "__main__":
    main(sys.argv[1:])
