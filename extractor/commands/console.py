"""What every command shares: exit codes, printing, and types of argument."""

import argparse
import sys
from typing import Final

from msgspec import json

PASSED: Final = 0
FAILED: Final = 1
COULD_NOT_BE_DONE: Final = 2
NOT_COMPARABLE: Final = 3


def count(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f'"{text}" is not a count. Give 0 or more.')
    return int(text)


def print_json(document: object) -> None:
    print_text(json.encode(document).decode())


def print_text(text: str) -> None:
    # UTF-8 whatever the locale, like the files.
    sys.stdout.buffer.write(text.encode() + b"\n")
    sys.stdout.buffer.flush()
