"""One message in each wording, with what is to be read from it."""

ON_GPU = "on /job:localhost/replica:0/task:0/device:GPU:0 by allocator GPU_0_bfc"
MIB, GIB = 2**20, 2**30


def oom(shape, node=None, dtype="float"):
    """As TensorFlow 2 words it."""
    dims = ",".join(map(str, shape))
    message = f"OOM when allocating tensor with shape[{dims}] and type {dtype} {ON_GPU}"
    place = f"\n\t [[{{{{node {node}}}}}]]" if node else ""
    return f"ResourceExhaustedError: {message}{place}\n"


MESSAGES = {
    "early": (
        "ResourceExhaustedError (see above for traceback): OOM when allocating tensor with "
        "shape[98304,700]\n\t [[Node: training_2/Adam/mul_8 = Mul[T=DT_FLOAT, "
        '_device="/job:localhost/replica:0/task:0/gpu:0"](a, b)]]',
        {"shape": (98304, 700), "bytes": 275251200, "node": "training_2/Adam/mul_8", "op": "Mul"},
    ),
    "xla's request": (
        "XlaRuntimeError: RESOURCE_EXHAUSTED: Failed to allocate request for 3.00GiB "
        "(3221225472B) on device ordinal 0",
        {"kind": "step", "bytes": 3 * GIB, "slack": 0},
    ),
    "tpu": (
        "XlaRuntimeError: RESOURCE_EXHAUSTED: XLA:TPU compile permanent error. Ran out of memory "
        "in memory space hbm. Used 18.50G of 15.75G hbm.",
        {"kind": "step", "bytes": 18.5 * GIB, "capacity": 15.75 * GIB},
    ),
    "apple": (
        "RuntimeError: MPS backend out of memory (MPS allocated: 8.00 GiB, other allocations: "
        "400.00 KiB, max allowed: 9.00 GiB). Tried to allocate 1536.00 MiB on private pool.",
        {"bytes": 1536 * MIB, "device": "gpu", "capacity": 9 * GIB},
    ),
    "the driver": (
        "failed to allocate 4.00G (4294967296 bytes) from device: CUDA_ERROR_OUT_OF_MEMORY: "
        "out of memory",
        {"bytes": 4 * GIB, "device": "gpu", "others": 0},
    ),
    "early without a node": (
        "OOM when allocating tensor with shape[98304,700]",
        {"shape": (98304, 700), "dtype": None, "bytes": None},
    ),
    "two root errors": (
        "ResourceExhaustedError: 2 root error(s) found.\n"
        f"  (0) {oom((64, 48, 500, 500), 'conv2d_3/convolution', 'half')}"
        "\t [[loss/mul/_91]]\nHint: If you want to see a list of allocated tensors when OOM "
        f"happens, add an option.\n  (1) {oom((64, 48, 500, 500), 'conv2d_3/convolution', 'half')}",
        {"bytes": 1536000000, "node": "conv2d_3/convolution", "device": "gpu", "others": 0},
    ),
    "defined at": (
        oom((16, 9), dtype="double") + "[[node model/dense/MatMul (defined at a.py:7) ]]",
        {"dtype": "float64", "bytes": 1152, "node": "model/dense/MatMul"},
    ),
    "detected at": (
        "Graph execution error:\n\nDetected at node 'net/stem/Relu' defined at (most recent call "
        f"last):\n{oom((8, 4), dtype='int32')} [Op:__inference_train_function_7]",
        {"dtype": "int32", "node": "net/stem/Relu", "op": None},
    ),
    "eager": (
        "Exception encountered when calling Conv2D.call().\n\n\x1b[1m{{function_node __wrapped__"
        f"Conv2D}}}} {oom((8, 6, 6, 2))} [Op:Conv2D]\x1b[0m\n\nArguments received by "
        "Conv2D.call():\n  • inputs=tf.Tensor(shape=(8, 6, 6, 1), dtype=float32)",
        {"op": "Conv2D", "layer_type": "Conv2D", "layer_input": (8, 6, 6, 1)},
    ),
    "eager in Keras 2": (
        f"Exception encountered when calling layer 'head' (type Dense).\n\n{oom((8, 2))}",
        {"layer_type": "Dense", "layer_name": "head"},
    ),
    "constant": (
        "OOM when allocating tensor of shape [400000,300] and type float",
        {"shape": (400000, 300), "bytes": 480000000},
    ),
    "temporary": ("OOM when allocating temporary tensor with shape[7,5]", {"shape": (7, 5)}),
    "translated": (
        "ResourceExhaustedError: OOM al asignar un tensor de forma [32,9,9,4]",
        {"shape": (32, 9, 9, 4)},
    ),
    "bare": (
        "ResourceExhaustedError: failed to allocate memory [Op:AddV2]",
        {"kind": "tensor", "op": "AddV2", "bytes": None},
    ),
    "bare after the allocator": (
        "Allocator (GPU_0_bfc) ran out of memory trying to allocate 96.00MiB (rounded to 100663296)"
        "requested by op Mul\nIf the cause is fragmentation, try another allocator.\n"
        "Limit: 2254123828\nInUse: 2200000000\nfailed to allocate memory [Op:Mul]",
        {"bytes": 96 * MIB, "op": "Mul", "device": "gpu", "capacity": 2254123828},
    ),
    "copy": (
        "InternalError: Failed copying input tensor from /job:localhost/replica:0/task:0/device:"
        "CPU:0 to /job:localhost/replica:0/task:0/device:GPU:0 in order to run _EagerConst: "
        "Dst tensor is not initialized.",
        {"kind": "copy", "device": "gpu"},
    ),
    "allocator": (
        "Allocator (GPU_0_bfc) ran out of memory trying to allocate 1.50GiB.  Current allocation",
        {"kind": "tensor", "bytes": 3 * GIB // 2, "device": "gpu"},
    ),
    "harmless": (
        "Allocator (GPU_0_bfc) ran out of memory trying to allocate 2.25GiB with freed_by_count=0. "
        "The caller indicates that this is not a failure, but there may be gains.",
        {"kind": "warning"},
    ),
    "XLA with a dump": (
        "RESOURCE_EXHAUSTED: Out of memory while trying to allocate 2097152 bytes.\n"
        "BufferAssignment OOM Debugging.\nPeak buffers:\n\tBuffer 1:\n\t\tSize: 8.00MiB\n"
        "\t\tShape: f32[2048,1024]\n\tBuffer 2:\n\t\tSize: 2.00MiB\n"
        '\t\tOperator: op_name="net/dense/MatMul" source_line=3\n\t\tShape: bf16[1024,1024]',
        {"bytes": 2 * MIB, "shape": (1024, 1024), "dtype": "bfloat16", "node": "net/dense/MatMul"},
    ),
    "XLA": (
        "Out of memory while trying to allocate 1.25TiB with allocator cpu on device 0. [Op:__f_1]",
        {"kind": "step", "bytes": 1280 * GIB, "device": "cpu", "shape": None},
    ),
    "JAX": (
        "jax.errors.JaxRuntimeError: RESOURCE_EXHAUSTED: Out of memory allocating 4096000 bytes.",
        {"kind": "step", "bytes": 4096000},
    ),
    "older PyTorch": (
        "RuntimeError: CUDA out of memory. Tried to allocate 1.50 GiB (GPU 0; 8.00 GiB total "
        "capacity; 6.10 GiB already allocated; 1.03 GiB free)",
        {"bytes": 3 * GIB // 2, "capacity": 8 * GIB, "device": "gpu"},
    ),
    "newer PyTorch": (
        "torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 20.00 MiB. GPU 0 has a "
        "total capacty of 12.00 GiB of which 2.00 MiB is free.",
        {"bytes": 20 * MIB, "capacity": 12 * GIB},
    ),
    "PyTorch on a CPU": (
        "DefaultCPUAllocator: can't allocate memory: you tried to allocate 123456789012 bytes.",
        {"bytes": 123456789012, "device": "cpu"},
    ),
    "PyTorch on Windows": (
        "DefaultCPUAllocator: not enough memory: you tried to allocate 4096 bytes.",
        {"bytes": 4096},
    ),
    "NumPy": (
        "MemoryError: Unable to allocate 149. GiB for an array with shape (200000, 100000) and "
        "data type float64\n2024-01-01 done",
        {"kind": "array", "shape": (200000, 100000), "dtype": "float64", "bytes": 160 * 10**9},
    ),
    "NumPy strings": (
        "MemoryError: Unable to allocate 29.8 GiB for an array with shape (2000000,) and data "
        "type <U4000\n2024-01-01 done",
        {"shape": (2000000,), "dtype": "<U4000", "bytes": 32 * 10**9},
    ),
    "NumPy without a size": (
        "MemoryError: Unable to allocate array with shape (9, 9) and data type uint8",
        {"bytes": 81},
    ),
    "Python": ("    rows = load()\nMemoryError", {"kind": "array", "bytes": None}),
    "overflow": ("ValueError: array is too big; `arr.size` is larger", {"kind": "array"}),
    "tensor proto": (
        "ValueError: Cannot create a tensor proto whose content is larger than 2GB. Size of "
        "tensor is 3000000000 bytes.",
        {"kind": "graph", "bytes": 3 * 10**9},
    ),
    "GraphDef": ("ValueError: GraphDef cannot be larger than 2GB.", {"kind": "graph"}),
    "protobuf": ("GraphDef exceeded maximum protobuf size of 2GB: 2500000000", {"kind": "graph"}),
}

TRACEBACKS = {
    "Python": (
        'Traceback (most recent call last):\n  File "C:\\me\\train.py", line 12, in main\n'
        '    net.fit(x)\n  File "C:\\py\\Lib\\site-packages\\keras\\engine.py", line 9, in fit\n'
        "    step()\n"
    ),
    "IPython 7": (
        "\x1b[0;31mError\x1b[0m   Traceback (most recent call last)\n\x1b[0;32m<ipython-input-3-ab>"
        "\x1b[0m in \x1b[0;36mmain\x1b[0m()\n     11 x = load()\n---> 12 net.fit(x)\n     13 \n\n"
        "/usr/lib/python3/dist-packages/keras/engine.py in fit(self)\n----> 9 step()\n"
    ),
    "IPython 8": (
        "Error   Traceback (most recent call last)\nCell In[4], line 12, in main()\n"
        "---> 12 net.fit(x)\n\nFile ~/env/site-packages/keras/engine.py:9, in Model.fit(self)\n"
        "----> 9 step()\n"
    ),
}
