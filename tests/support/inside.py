"""Running the command in this process, which spares Python's start and can share a Ray."""

import io
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from unittest.mock import patch

from thrice.cli.main import _run


class _Watched(io.StringIO):
    def __init__(self, stop_at):
        super().__init__()
        self._stop_at = stop_at

    def write(self, text):
        written = super().write(text)
        if self._stop_at and self._stop_at in self.getvalue():
            self._stop_at = None
            raise KeyboardInterrupt
        return written


def thrice_inside(*arguments, stop_at=None):
    """Ctrl-C is pressed when progress shows `stop_at`."""
    words, out, err = ["thrice", *map(str, arguments)], io.StringIO(), _Watched(stop_at)
    with patch.object(sys, "argv", words), redirect_stdout(out), redirect_stderr(err):
        code = _run()
    assert "Traceback" not in err.getvalue(), err.getvalue()
    return subprocess.CompletedProcess(words, code, out.getvalue(), err.getvalue())
