"""What a check says of one repository. Whatever could not be checked is never a pass."""

from collections.abc import Iterable
from enum import StrEnum

from thrice.results.errors import ThriceError
from thrice.results.records import JobRecord
from thrice.results.sweep import ExitCode


class Verdict(StrEnum):
    PASS = "pass"
    FAIL = "fail"
    NOT_COMPARABLE = "not_comparable"
    ERROR = "error"


class NotComparableError(ThriceError):
    pass


def exit_code_of(verdicts: Iterable[Verdict]) -> ExitCode:
    seen = set(verdicts)
    return ExitCode.of(
        failed=Verdict.FAIL in seen,
        error=Verdict.ERROR in seen,
        not_comparable=Verdict.NOT_COMPARABLE in seen,
    )


def trouble_with(record: JobRecord | None) -> tuple[Verdict, str] | None:
    """The verdict and its reason for a job that did not end well."""
    if record is None:
        return Verdict.ERROR, "the sweep is incomplete and has no record of it"
    if record.status.is_our_failure or record.status.is_subject_failure:
        verdict = Verdict.ERROR if record.status.is_our_failure else Verdict.FAIL
        return verdict, f"{record.status}: {record.reason}"
    return None
