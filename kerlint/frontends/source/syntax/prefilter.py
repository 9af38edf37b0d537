"""Whether code may use Keras, told from its text alone so that other files cost next to nothing."""

import re

_WORDS = ("keras", "tensorflow")
_CLASSES = """
    Sequential Dense EinsumDense Flatten Reshape Permute RepeatVector Embedding Activation Softmax
    ReLU LeakyReLU PReLU ELU Lambda Masking Concatenate Rescaling Resizing CenterCrop InputLayer
    LSTM GRU SimpleRNN RNN Bidirectional TimeDistributed GaussianNoise TextVectorization
    CategoryEncoding Discretization Hashing
    Adam AdamW SGD RMSprop Adagrad Adadelta Adamax Nadam
    EarlyStopping ModelCheckpoint ReduceLROnPlateau LearningRateScheduler TensorBoard
    ImageDataGenerator VGG16 VGG19 Xception InceptionV3 InceptionResNetV2
    to_categorical pad_sequences load_model from_tensor_slices from_generator
    fit_generator predict_generator evaluate_generator predict_classes train_on_batch save_weights
    flow_from_directory image_dataset_from_directory
"""
_FAMILIES = (
    r"\w*(?:[123]D|[123]DTranspose|Crossentropy|Normalization|Attention|Dropout)"
    r"|(?:LSTM|GRU|SimpleRNN)Cell"
    r"|(?:Res|Mobile|Dense|Efficient|NAS)Net\w*|ConvNeXt\w+|(?:String|Integer)Lookup"
    r"|Random(?:Flip|Rotation|Zoom|Crop|Contrast|Brightness|Translation)"
)
_NAMES = frozenset(_CLASSES.split())
# A pattern that starts with plain text is searched for much faster than a word or a choice.
_CALLED_BACKWARDS = re.compile(r"\( *+(\w++)(?!\.nn\b)")  # `nn.LSTM` is PyTorch's
_GIVEN = r"['\"]? *[=:]"
_USES = {  # a word, and what follows it
    "epochs": _GIVEN,
    "nb_epoch": _GIVEN,
    "steps_per_epoch": _GIVEN,
    "validation_": f"(?:data|split|steps){_GIVEN}",
    "input_shape": _GIVEN,
    "tf.": "[a-zA-Z]",
    "layers.": "[A-Z]",
    "Input": r" *\(\s*(?:shape|batch_shape|\()",
    "Model": r" *\(\s*inputs?\b",
    "compile": r"(?<=\.compile) *\([^()]{0,200}(?:loss|optimizer|metrics)",
}


def mentions_keras(code: str) -> bool:
    """Generous: pasted code often has no imports."""
    if "keras" in code or any(map(code.lower().__contains__, _WORDS)):
        return True
    code = _without_docstrings(code)
    called = {name[::-1] for name in set(_CALLED_BACKWARDS.findall(code[::-1]))}
    known = called & _NAMES | set(filter(re.compile(_FAMILIES).fullmatch, called))
    # A name that the file defines is its own, as `Concatenate` is in typing_extensions.
    if any(f"def {name}(" not in code and f"class {name}(" not in code for name in known):
        return True
    words = {re.escape(word): after for word, after in _USES.items() if word in code}
    return any(re.search(rf"{word}(?<!\w{word}){after}", code) for word, after in words.items())


def _without_docstrings(code: str) -> str:
    parts = code.split('"""')
    return "".join(parts[::2]) if len(parts) % 2 else code
