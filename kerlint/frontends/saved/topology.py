"""The layers of a serialized model and their connections, as Keras 1, 2 and 3 write them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from kerlint.frontends.plan import configs
from kerlint.frontends.plan.parts import Body, Invocation, Part, Port, chain, keys_of, ports_in
from kerlint.layers.registry import layer_specs
from kerlint.layers.signature import parameters
from kerlint.model.errors import KerlintError
from kerlint.model.shape import Shape, as_shape
from kerlint.model.span import Span
from kerlint.model.unknown import UNKNOWN, Maybe, Unknown

MAX_LAYERS = 20_000
MAX_OUTPUTS = 4_096  # of one call

_OP_LAYERS = ("TFOpLambda", "SlicingOpLambda")


class Topology:
    def __init__(self, span: Span, major: int) -> None:
        self.span, self.major = span, major
        self._shared: dict[object, Part] = {}
        self._unshared: dict[object, Part] = {}
        self._count = 0

    def part(self, entry: Mapping[str, Any]) -> Part:
        self._count += 1
        if self._count > MAX_LAYERS:
            raise KerlintError(f"the model has more than the limit of {MAX_LAYERS:,} layers")
        # A layer that several models hold is written out in each. All but the first have an id.
        config, identity = entry["config"], entry.get("shared_object_id")
        name = entry["class_name"], config.get("name") if isinstance(config, dict) else None
        if identity is None:
            part = self._unshared[name] = self._describe(entry)
            return part
        if identity not in self._shared:
            first = self._unshared.pop(name, None)
            self._shared[identity] = first or self._describe(entry)
        return self._shared[identity]

    def _describe(self, entry: Mapping[str, Any]) -> Part:
        name, config = configs.class_name(entry), entry["config"]
        if isinstance(config, list):  # a Sequential from before Keras 2.2.3
            config = {"name": "sequential", "layers": config}
        if name in _OP_LAYERS:
            return Part(configs.tensorflow_op(config["function"]), "op", span=self.span)
        if self._is_op(entry):
            return Part(configs.keras_op(name), "op", configs.layer_config(config, self.span))
        common = {key: config[key] for key in ("name", "trainable", "dtype") if key in config}
        part = Part(name, "model", configs.layer_config(common, self.span), self.span)
        if "input_layers" in config and "layers" in config:
            part.body = _Network(self, config, part).body()
        elif name == "Sequential":
            part.body = self._sequential(entry, config, part)
        elif name == "Lambda" or configs.is_custom(entry) or not _is_like_keras(entry):
            part.kind = "custom"
        else:
            held = (key for key in configs.WRAPPED if _holds_layers(config.get(key)))
            wrapped = {key: self._wrapped(config[key]) for key in held}
            rest = {key: value for key, value in config.items() if key not in wrapped}
            part.kind, part.config = "layer", configs.layer_config(rest, self.span) | wrapped
        return part

    def _is_op(self, entry: Mapping[str, Any]) -> bool:
        if "module" in entry:
            return str(entry["module"]).startswith(("keras.src.ops", "keras.src.activations"))
        return self.major == 3 and "inbound_nodes" in entry and "trainable" not in entry["config"]

    def _wrapped(self, value: Any) -> object:
        return list(map(self.part, value)) if isinstance(value, list) else self.part(value)

    def _sequential(self, entry: Mapping[str, Any], config: Mapping[str, Any], part: Part) -> Body:
        entries = list(config["layers"])
        source = Port(dtype="float32", span=self.span)
        if entries and entries[0]["class_name"] == "InputLayer":
            source = self.input(entries.pop(0))
        elif entries:
            first = entries[0]["config"]
            own = first.get("batch_input_shape") if isinstance(first, dict) else None
            source.shape = _shape(own or config.get("build_input_shape") or _built_for(entry))
        part.members = list(map(self.part, entries))
        # Keras builds a Sequential as soon as it knows the shape of the input.
        body = chain(source, part.members, accepted=not isinstance(source.shape, Unknown))
        port = body.outputs[0]
        for each in reversed(entries):
            assert port.producer
            (port,) = port.producer.inputs
            _recall_shape(port, each)
        return body

    def input(self, entry: Mapping[str, Any]) -> Port:
        config = entry["config"]
        shape = _shape(config.get("batch_shape") or config.get("batch_input_shape"))
        return Port(shape, _dtype(config), name=str(config["name"]), span=self.span)


class _Network:
    """A functional model. A tensor is named by its layer, that layer's call, and an index."""

    def __init__(self, topology: Topology, config: Mapping[str, Any], model: Part) -> None:
        self._config = config
        self._inputs: dict[str, Port] = {}
        self._invocations: dict[str, list[Invocation]] = {}
        self._keras2 = topology.major == 2
        for entry in config["layers"]:
            if entry["class_name"] == "InputLayer":
                self._inputs[entry["name"]] = topology.input(entry)
                continue
            part = topology.part(entry)
            self._invocations[entry["name"]] = [
                Invocation(part, span=topology.span) for _ in entry["inbound_nodes"]
            ]
            if part.kind != "op":
                model.members.append(part)
        # Keras 2 counts the calls of most nested models from 1. Every call is referred to.
        self._first_call: dict[str, int] = {}
        nodes = [entry["inbound_nodes"] for entry in config["layers"]]
        for name, call, *_ in self._references([nodes, config["output_layers"]]):
            self._first_call[name] = min(call, self._first_call.get(name, 1))

    def body(self) -> Body:
        for entry in self._config["layers"]:
            invocations = self._invocations.get(entry["name"], ())
            for invocation, node in zip(invocations, entry["inbound_nodes"], strict=False):
                self._connect(invocation, node)
            if len(invocations) == 1 and len(invocations[0].inputs) == 1 and self._keras2:
                _recall_shape(invocations[0].inputs[0], entry)
        inputs = self._resolve(self._config["input_layers"])
        outputs = self._resolve(self._config["output_layers"], ends=True)
        ports = list(ports_in(inputs)), list(ports_in(outputs))
        if not all(ports) or any(port.producer for port in ports[0]):
            raise ValueError("it has no inputs or no outputs")
        return Body(*ports, "functional", keys_of(inputs), keys_of(outputs))

    def _connect(self, invocation: Invocation, node: Any) -> None:
        if isinstance(node, dict) and "args" in node:
            positional, keywords = self._resolve(node["args"]), self._resolve(node["kwargs"])
        else:
            # Keras 2 lists the tensors of the first argument, each with all the keywords.
            first = self._resolve(node)
            single = isinstance(first, list) and len(first) == 1
            positional = first if single else [first]
            edge = next((each for each in self._references(node) if len(each) > 3), None)
            keywords = self._resolve(edge[3]) if edge else {}
        decoded: Any = configs.decode([positional, keywords])
        invocation.positional, invocation.keywords = list(decoded[0]), dict(decoded[1])

    def _is_reference(self, value: object) -> bool:
        match value:
            case [str(name), int(), int(), *rest] if len(rest) < 2:
                return (
                    name in self._inputs or name in self._invocations or name == "_CONSTANT_VALUE"
                )
            case ["_CONSTANT_VALUE", *_]:
                return True
        return False

    def _references(self, value: Any) -> Iterator[list[Any]]:
        if self._is_reference(value):
            yield value
        if isinstance(value, (dict, list)):
            for item in value.values() if isinstance(value, dict) else value:
                yield from self._references(item)

    def _resolve(self, value: Any, ends: bool = False) -> Any:
        """The same value with ports in place of references."""
        if self._is_reference(value):
            name, call, index = value[:3]
            if name == "_CONSTANT_VALUE":
                return {"class_name": "__numpy__", "config": {"value": index, "dtype": None}}
            return self._port(name, call, index, ends)
        if isinstance(value, list):
            return [self._resolve(item, ends) for item in value]
        if not isinstance(value, dict):
            return value
        if value.get("class_name") == "__keras_tensor__":
            tensor = value["config"]
            port = self._port(*tensor["keras_history"])
            if port.producer:
                port.shape, port.dtype = _shape(tensor["shape"]), _dtype(tensor)
            return port
        if value.get("class_name") == "__tuple__":
            return self._resolve(value.get("items") or value["config"]["value"], ends)
        return {key: self._resolve(item, ends) for key, item in value.items()}

    def _port(self, name: str, call: int, index: int, ends: bool = False) -> Port:
        if name in self._inputs:
            return self._inputs[name]
        invocations = self._invocations[name]
        body = invocations[0].part.body
        if self._keras2:
            call -= self._first_call[name] if body else 0
        elif ends and body and body.style == "functional":
            call -= 1
        if not 0 <= index < MAX_OUTPUTS:
            raise ValueError(f"{name} has no output {index}")
        # Early releases of Keras 3 also counted the calls made for other models.
        return invocations[max(0, min(call, len(invocations) - 1))].output(index)


def _holds_layers(value: object) -> bool:
    return isinstance(value, list) or (
        isinstance(value, dict) and value["class_name"] not in ("function", "__lambda__")
    )


def _is_like_keras(entry: Mapping[str, Any]) -> bool:
    """Whether it is Keras's layer of that name. An HDF5 file does not say whose a class is."""
    spec = layer_specs().get(entry["class_name"])
    if spec is None or "module" in entry:
        return spec is not None
    given = {spec.renamed.get(key, key) for key in entry["config"]}
    expected = parameters(spec.signature)
    if not expected:
        return given <= {"name", "trainable", "dtype", "batch_input_shape", "autocast"}
    required = {key for key, default in expected.items() if isinstance(default, Unknown)}
    return required <= given and not given.isdisjoint(expected)


def _built_for(entry: Mapping[str, Any]) -> object:
    return (entry.get("build_config") or {}).get("input_shape")


def _shape(value: object) -> Maybe[Shape]:
    dims = configs.decode(value)
    sizes = isinstance(dims, (list, tuple)) and all(
        dim is None or (isinstance(dim, int) and dim >= 0) for dim in dims
    )
    return as_shape(dims) if sizes else UNKNOWN


def _recall_shape(port: Port, consumer: Mapping[str, Any]) -> None:
    """Where nothing else gives it. The consumer may have been built in another model."""
    if port.producer and port.producer.part.kind == "custom" and "shared_object_id" not in consumer:
        port.shape = _shape(_built_for(consumer))


def _dtype(config: Mapping[str, Any]) -> Maybe[str]:
    dtype = config.get("dtype") or config.get("input_dtype") or "float32"
    return dtype if isinstance(dtype, str) else UNKNOWN
