"""`python -m kerlint`."""

import os
import sys

if __name__ == "__main__":
    # `-m` puts the working directory first, where a user's `yaml.py` would be imported.
    if not sys.flags.safe_path and sys.path[0] == os.getcwd():
        del sys.path[0]

    from kerlint.cli import main

    sys.exit(main())
