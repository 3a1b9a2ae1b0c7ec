"""The checks. Each is a folder here that defines `CHECK`, and a line of the list below."""

from collections.abc import Mapping
from dataclasses import replace
from importlib import import_module
from typing import Any, cast

from pydantic import Field, create_model

from thrice.checks.base import Check
from thrice.images.recipe import SubjectFile
from thrice.images.subject import Subject
from thrice.results.graders.steps import chosen_check
from thrice.results.records.sweep import CheckChoice, Sweep
from thrice.results.report.blocks import Report

# A release takes them in this order. A build's key hashes their subject tables in it too, so a new
# check goes at the end.
_FOLDERS = (
    "three_runs",
    "ratchet",
    "arch",
    "coverage",
    "tokens",
    "contracts",
    "variance",
    "trial",
)

_ALL: list[type[Check]] = [import_module(f"{__name__}.{name}").CHECK for name in _FOLDERS]
CHECKS = {check.kind: check for check in _ALL}

_TABLES: dict[str, Any] = {
    table.key: (
        table.model | None,
        Field(default=None, description=table.description, exclude=not table.is_part_of_the_build),
    )
    for check in _ALL
    if (table := check.subject_table)
}
SUBJECT_FILE = create_model("Subject", __base__=Subject, **_TABLES)


def find_subject(reference: str) -> SubjectFile:
    """A subject file that may hold the table of any check."""
    return SubjectFile.find(reference, SUBJECT_FILE)


def check_of(choice: CheckChoice) -> Check:
    return chosen_check(choice, CHECKS)


def report_of(sweep: Sweep) -> Report:
    """Its JSON has the same keys for options and payloads whichever check ran."""
    report = check_of(sweep.plan.checks).report(sweep)
    options = {name: value for check in _ALL for name, value in check()}
    payloads = {check.payload.key: None for check in _ALL if check.payload}
    repos = cast(list[Mapping[str, object]], report.document["repos"])
    same_keys = {
        "checks": options | dict(sweep.plan.checks),
        "repos": [payloads | dict(repo) for repo in repos],
    }
    return replace(report, document=report.document | same_keys)
