"""What an error from Keras or a backend says, without the frames and arguments around it."""

import re

_COLOURS = r"\x1b\[[\d;]*m"
_AFTERWORD = r"\n\s*(?:Call a|A)rguments received|\n\s*\[\[|\n-{10}"
# A frame, with the line of code that may be quoted under it.
_FRAME = r'(?m)^( *)File ".*(?:\n\1 +(?!File ").*)*'
_HEADING = (
    r"(?m)^\s*(?:Graph execution error:|Detected at node .*|in user code:|Traceback \(most .*"
    r"|<stack traces unavailable>|\d+ root error\(s\) found\.|\(\d\) [A-Z_]+:"
    r"|(?:\w+: )?Exception encountered when calling .*)|\{\{function_node [^}]*\}\}"
)
_DUMPED_ARRAY = r"[\[(]*-?\d+\.\d[-+\d\s.,e\[\]]{40,}"
_LONGEST_REASON = 300
# These depend on the machine, and say nothing against the script.
_MACHINE_LIMITS = re.compile(
    r"ResourceExhausted|RESOURCE_EXHAUSTED|MemoryError|[Oo]ut of memory|can't allocate memory"
    r"|supports? (?:the |only )?N[DH]*WC|No OpKernel was registered|libdevice|DNN library"
)


def reason_of(error: BaseException) -> str:
    """One line, which starts with the name of the error."""
    text = re.split(_AFTERWORD, re.sub(_COLOURS, "", str(error)))[0]
    text = re.sub(_HEADING, "", re.sub(_FRAME, "", text))
    text = " ".join(text.strip().partition("\n\n")[0].split()).removesuffix(".")
    text = re.sub(_DUMPED_ARRAY, "[...] ", text)
    if len(text) > _LONGEST_REASON:
        text = text[:_LONGEST_REASON].rpartition(" ")[0] + " ..."
    # TensorFlow passes on an error of Python's under its own name.
    named = re.match(r"\w+(?:Error|Exception): ", text)
    return text if named else f"{type(error).__name__}: {text}".removesuffix(": ")


def underlying(error: BaseException) -> BaseException:
    """Keras hides an error in `call` behind advice to build the model first."""
    is_advice = str(error).startswith("Unable to automatically build")
    return error.__context__ if is_advice and error.__context__ else error


def is_machine_limit(error: BaseException) -> bool:
    return bool(_MACHINE_LIMITS.search(f"{type(error).__name__} {error}"))


def is_missing_gradient(error: BaseException) -> bool:
    """PyTorch refuses `backward`, and so never gets to the optimizer."""
    return "does not require grad and does not have a grad_fn" in str(error)
