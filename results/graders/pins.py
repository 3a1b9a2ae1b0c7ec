"""Writing a sweep's counts into its expectations file, as those of its subject."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import tomlkit

from thrice.results.architecture import Expectations
from thrice.results.coverage import Clusters
from thrice.results.disk import atomic_write
from thrice.results.errors import ThriceError
from thrice.results.graders.verdict import trouble_with
from thrice.results.sweep import Sweep
from thrice.results.userfiles import read_file, read_text


def pin_violations(sweep: Sweep, path: Path) -> int:
    """Returns how many counts were pinned. A subject that names nothing has none to pin."""
    rows = {row.name for row in read_file(path, Expectations).repo}
    counts: dict[tuple[str, ...], object] = {
        (record.name,): seen.violation_count
        for record in sweep.records
        if record.name in rows and not trouble_with(record)
        if (seen := record.architectures) and seen.named and seen.violations is not None
    }
    return _write(path, ("pinned_violations", sweep.plan.subject.name), counts)


def pin_calls(sweep: Sweep, path: Path) -> int:
    """Returns how many services were pinned. A cluster that has changed since is left alone."""
    now = {it.name: [s.name for s in it.service] for it in read_file(path, Clusters).cluster}
    counts: dict[tuple[str, ...], object] = {}
    for record in sweep.records:
        services = record.coverage.services if record.coverage else {}
        if not trouble_with(record) and services.keys() <= set(now.get(record.name, ())):
            for name, seen in services.items():
                counts[record.name, name] = table = tomlkit.inline_table()
                table.update(seen.counts.model_dump())
    return _write(path, ("pinned", sweep.plan.subject.name), counts)


def _write(path: Path, start: tuple[str, ...], values: Mapping[tuple[str, ...], object]) -> int:
    """People's comments stay, and so do the pins that this sweep has nothing to say of."""
    if not values:
        raise ThriceError(f"{path}: no job gave counts to pin. `thrice show` says why.")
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
