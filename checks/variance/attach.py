"""Runs in the sandbox, in an MCP server's place: `attach.py MARKER VARIABLES COMMAND...`.

It gives the server the subject's variables, which an agent may withhold, and leaves the marker
once the agent has been sent a list of tools.
"""

import json
import os
import subprocess
import sys
from pathlib import Path


def lists_tools(line: bytes) -> bool:
    try:
        return bool(json.loads(line)["result"]["tools"])
    except (ValueError, LookupError, TypeError):
        return False


def main() -> int:
    marker, variables, *command = sys.argv[1:]
    environment = {**os.environ, **json.loads(variables)}
    is_attached = False
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=environment) as server:
        for line in server.stdout or ():
            # First, since an agent that has its tools may end at once.
            if not is_attached and (is_attached := lists_tools(line)):
                Path(marker).touch()
            sys.stdout.buffer.write(line)
            sys.stdout.buffer.flush()
    return server.returncode


if __name__ == "__main__":
    sys.exit(main())
