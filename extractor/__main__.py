"""The process of `thrice-graph`, installed or run from a plain copy of the folder."""

import atexit
import os
import sys

from thrice.extractor.commands.cli import main
from thrice.extractor.commands.common import COULD_NOT_BE_DONE
from thrice.extractor.support.console import print_traceback


def run() -> int:
    """Leave without taking the interpreter apart, which is a tenth of a small warm run."""
    if sys.argv[1:2] != ["serve"]:
        # msgspec does without it, and its import takes a tenth of a run after an edit.
        sys.modules.setdefault("typing_extensions", None)  # type: ignore[arg-type]
    try:
        status = main()
    except Exception:
        # Python's own report would print names as they are, and exit as a failed check does.
        print_traceback()
        status = COULD_NOT_BE_DONE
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
