"""What a name means when its import is missing, as in pasted snippets and old notebooks."""

from functools import cache, lru_cache

from kerlint.layers.applications import application_names
from kerlint.layers.registry import layer_specs
from kerlint.model.origin import Assumption

from ..libraries.external import External
from ..python.runtime import Runtime
from ..python.values.unknowns import Undefined, UnknownValue
from .names import imported

_ALIASES = {
    "tf": "tensorflow", "np": "numpy", "pd": "pandas", "K": "keras.backend",
    "plt": "matplotlib.pyplot", "tfds": "tensorflow_datasets",
}  # fmt: skip
_MODEL_PARTS = ("keras.Input", "keras.Model", "keras.Sequential")
_BACKEND_MEMBERS = ("image_data_format", "int_shape")
_HANDED_IN = Assumption("name", "the objects that its layers come from are Keras's modules")
_HOMES = {
    "": "keras tensorflow numpy pandas sklearn cv2 os math",
    "numpy": "array asarray zeros arange loadtxt genfromtxt",
    "pandas": "read_csv",
    "keras": """Model Sequential Input layers models optimizers losses metrics callbacks
        regularizers initializers activations applications""",
    "keras.layers": """Layer add subtract multiply average maximum minimum concatenate dot""",
    "keras.models": "load_model",
    "keras.optimizers": "Adam AdamW SGD RMSprop Adagrad Adadelta Adamax Nadam",
    "keras.losses": """BinaryCrossentropy CategoricalCrossentropy SparseCategoricalCrossentropy
        MeanSquaredError MeanAbsoluteError binary_crossentropy categorical_crossentropy
        sparse_categorical_crossentropy mean_squared_error""",
    "keras.metrics": "AUC Precision Recall BinaryAccuracy CategoricalAccuracy",
    "keras.callbacks": """Callback EarlyStopping ModelCheckpoint ReduceLROnPlateau TensorBoard
        CSVLogger LearningRateScheduler""",
    "keras.regularizers": "l1 l2 l1_l2",
    "keras.utils": """to_categorical pad_sequences image_dataset_from_directory PyDataset np_utils
        plot_model load_img img_to_array text_dataset_from_directory""",
    "keras.preprocessing": "sequence",
    "keras.preprocessing.sequence": "TimeseriesGenerator",
    "keras.preprocessing.text": "Tokenizer",
    "keras.preprocessing.image": "ImageDataGenerator",
    "keras.datasets": "mnist fashion_mnist cifar10 cifar100 imdb reuters boston_housing",
    "sklearn.model_selection": "train_test_split KFold StratifiedKFold",
    "sklearn.preprocessing": """MinMaxScaler StandardScaler RobustScaler LabelEncoder OneHotEncoder
        LabelBinarizer MultiLabelBinarizer""",
    "sklearn.decomposition": "PCA",
    "sklearn.datasets": """load_iris load_digits load_wine load_breast_cancer load_boston
        load_diabetes fetch_california_housing make_classification make_regression make_blobs
        make_moons make_circles""",
    "sklearn.metrics": "confusion_matrix classification_report accuracy_score",
}


def guess(name: str) -> External | None:
    dotted = home_of(name)
    return imported(dotted, "bare") if dotted else None


def module_behind(vm: Runtime, unknown: UnknownValue, member: str) -> External | None:
    """The module that an unknown value stands for, to judge by the members that are read from it.

    Its import may be missing, or it was handed in, as code for several versions of Keras does.
    """
    if isinstance(unknown, Undefined):
        return _missing_import(unknown.name, member)
    if type(unknown) is not UnknownValue or unknown.tensors:
        return None
    module = _only_module_with(member) or unknown.module
    if not isinstance(module, External) or not _has(module, member):
        return None
    if not vm.assume(_HANDED_IN):
        return None
    unknown.module = module
    return module


@lru_cache(maxsize=4096)
def _only_module_with(member: str) -> External | None:
    if member in _BACKEND_MEMBERS:
        return imported("keras.backend", "private")
    home = home_of(member) or ""
    if home in _MODEL_PARTS[1:]:
        return imported("keras.models", "private")
    is_layer = member[:1].isupper() and home.startswith(("keras.layers.", "keras.Input"))
    return imported("keras.layers", "private") if is_layer else None


def _has(module: External, member: str) -> bool:
    return _only_module_with(member) is module or home_of(member) == f"{module.name}.{member}"


@lru_cache(maxsize=4096)
def _missing_import(name: str, member: str) -> External | None:
    if name == "backend":
        return imported("keras.backend", "private") if member in _BACKEND_MEMBERS else None
    module = (home_of(member) or "").rpartition(".")[0]
    if name == "image" and module == "keras.utils":
        module = "keras.preprocessing.image"
    return imported(module, "private") if module.endswith(f".{name}") else None


def home_of(name: str) -> str | None:
    if name in _listed():
        return _listed()[name]
    if not name[:1].isupper():
        return None
    if name in layer_specs():
        return f"keras.layers.{name}"
    return f"keras.applications.{name}" if name in application_names() else None


@cache
def _listed() -> dict[str, str]:
    homes = _HOMES.items()
    return _ALIASES | {n: f"{home}.{n}".lstrip(".") for home, names in homes for n in names.split()}
