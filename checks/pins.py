"""Writing a sweep's counts into its expectations file, as those of its subject."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import tomlkit

from thrice.results.errors import ThriceError
from thrice.results.support.disk import atomic_write
from thrice.results.support.userfiles import read_text


def write_pins(path: Path, start: tuple[str, ...], values: Mapping[tuple[str, ...], object]) -> int:
    """People's comments stay, and so do the pins that this sweep has nothing to say of."""
    if not values:
        raise ThriceError(f"{path}: no job gave any counts to pin. `thrice show` says why.")
    document = tomlkit.parse(read_text(path))
    for keys, value in values.items():
        *above, last = (*start, *keys)
        table: Any = document
        for depth, key in enumerate(above, start=1):
            if key not in table:
                inline = isinstance(table, tomlkit.items.InlineTable)
                table[key] = tomlkit.inline_table() if inline else tomlkit.table(depth < len(above))
            table = table[key]
        table[last] = value
    with atomic_write(path.resolve()) as stream:
        stream.write(tomlkit.dumps(document).encode())
    return len(values)
