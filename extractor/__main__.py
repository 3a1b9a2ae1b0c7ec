"""The process of `thrice-graph`, installed or run from a plain copy of the folder."""

import atexit
import os
import sys

from thrice.extractor.cli import main


def run() -> int:
    """Leave without taking the interpreter apart, which is a tenth of a small warm run."""
    status = main()
    if sys.gettrace() or sys.getprofile():
        return status  # A debugger or a profiler has yet to report.
    atexit._run_exitfuncs()
    try:
        sys.stdout.flush()
        sys.stderr.flush()
    except (OSError, AttributeError):
        return status  # A stream is full or closed, and Python's own exit deals with that.
    os._exit(status)


if __name__ == "__main__":
    sys.exit(run())
