"""Where a run's facts or diagnostics are to be read."""

from thrice.results.formats.facts import FactLayout
from thrice.results.records.job import Blob, Run
from thrice.results.records.sweep import SubjectBuild


def readable(build: SubjectBuild, run: Run) -> tuple[Blob, FactLayout] | None:
    """The lines, and the keys of their fields. None without a table, or for a run that failed."""
    if not build.facts or not (output := run.output(build.facts.file)):
        return None
    if output.parsed:
        return output.parsed, FactLayout(file=build.facts.file)
    return output, build.facts
