"""Run `thrice-graph` from a plain copy of the folder."""

import sys

from thrice.extractor.cli import main

if __name__ == "__main__":
    sys.exit(main())
