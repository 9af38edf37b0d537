"""`python -m kerlint`."""

import sys

from kerlint.cli import main

if __name__ == "__main__":
    sys.exit(main())
