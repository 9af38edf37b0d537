"""Writing a file so that, whatever happens, it is either the old one or the new one."""

import os
import shutil
import tempfile
from contextlib import suppress


def replace_file(path: str, data: bytes) -> None:
    """It keeps its owner, permissions and attributes, and a link to it stays. Raises `OSError`."""
    path = os.path.realpath(path)
    with tempfile.TemporaryDirectory(prefix=".kerlint-", dir=os.path.dirname(path)) as folder:
        draft = os.path.join(folder, "draft")
        with open(draft, "wb") as stream:
            stream.write(data)
            stream.flush()
            os.fsync(stream.fileno())
        with suppress(FileNotFoundError):
            _copy_properties(path, draft)
        os.replace(draft, path)


def _copy_properties(path: str, draft: str) -> None:
    old, new = os.stat(path), os.stat(draft)
    if (old.st_uid, old.st_gid) != (new.st_uid, new.st_gid):
        os.chown(draft, old.st_uid, old.st_gid)
    shutil.copystat(path, draft)
    os.utime(draft)  # or git and Python's cache of bytecode could miss the change
