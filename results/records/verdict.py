"""What a check says of one repository. Whatever could not be checked is never a pass."""

from collections.abc import Iterable
from enum import StrEnum

from thrice.results.errors import ThriceError
from thrice.results.records.base import Record
from thrice.results.records.job import JobRecord, Status
from thrice.results.records.sweep import ExitCode

NOT_COUNTED = "its instructions could not be counted"


class Verdict(StrEnum):
    PASS = "pass"
    FAIL = "fail"
    NOT_COMPARABLE = "not_comparable"
    ERROR = "error"
    UNSUPPORTED = "unsupported"
    NOT_APPLICABLE = "not_applicable"
    KNOWN_GAP = "known_gap"
    GAP_CLOSED = "gap_closed"
    PARTIAL = "partial"
    """Nothing was wrong, but the subject cannot say all that was expected."""
    NOT_GRADED = "not_graded"
    """For one part of an expectation, or a step of a release that was not run."""


class Graded(Record):
    """What a check makes of one job's record. Each check adds its own details."""

    verdict: Verdict
    reason: str | None = None


class NotComparableError(ThriceError):
    pass


def exit_code_of(verdicts: Iterable[Verdict]) -> ExitCode:
    seen = set(verdicts)
    nothing_was_checked = bool(seen) and seen <= {Verdict.UNSUPPORTED, Verdict.NOT_APPLICABLE}
    return ExitCode.of(
        failed=Verdict.FAIL in seen,
        error=Verdict.ERROR in seen or nothing_was_checked,
        not_comparable=Verdict.NOT_COMPARABLE in seen,
    )


def trouble_with(record: JobRecord | None) -> tuple[Verdict, str] | None:
    """The verdict and its reason for a job that did not end well, or had nothing to do."""
    if record is None:
        return Verdict.ERROR, "the sweep is incomplete and has no record of it"
    if record.status.is_our_failure or record.status.is_subject_failure:
        verdict = Verdict.ERROR if record.status.is_our_failure else Verdict.FAIL
        return verdict, f"{record.status}: {record.reason}"
    if record.cold_runs_differ:
        return Verdict.FAIL, f"{Status.DRIFT}: the cold runs of its rounds differ"
    if unchecked := record.unchecked:
        verdict = Verdict.UNSUPPORTED if unchecked.applies else Verdict.NOT_APPLICABLE
        return verdict, unchecked.reason
    return None


def trouble_in_figures(record: JobRecord | None) -> tuple[Verdict, str] | None:
    """Also for a job that ended well, but could not count the instructions that it was to."""
    lacking = record and record.lacks_a_count
    return trouble_with(record) or ((Verdict.ERROR, NOT_COUNTED) if lacking else None)


def plain_grade(record: JobRecord | None) -> Graded:
    """The grade of a job that passes if it ended well."""
    verdict, reason = trouble_in_figures(record) or (Verdict.PASS, None)
    return Graded(verdict=verdict, reason=reason)
