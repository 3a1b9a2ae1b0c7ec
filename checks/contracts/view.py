"""The cases of `thrice contracts`, for a terminal and as JUnit XML."""

import re
from collections import Counter
from collections.abc import Iterator
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from thrice.checks.contracts.files import Contracts
from thrice.checks.contracts.grader import CACHE_CASE, CaseGrade, grade_contracts
from thrice.results.records.sweep import Sweep
from thrice.results.records.verdict import Verdict
from thrice.results.report import figures
from thrice.results.report.blocks import Block, Line, Table, outcome
from thrice.results.support.text import printable_lines

_TAGS = {Verdict.FAIL: "failure", Verdict.ERROR: "error", Verdict.UNSUPPORTED: "skipped"}
_TOTALS = {"failure": "failures", "error": "errors", "skipped": "skipped"}


def contracts_blocks(sweep: Sweep, contracts: Contracts | None) -> Iterator[Block]:
    rows: list[list[str | Line]] = []
    alike: dict[CaseGrade, list[str]] = {}
    for record in sweep.records:
        grade = grade_contracts(record, contracts)
        counts = Counter(case.verdict for case in grade.cases)
        numbers = [counts[Verdict.PASS], counts[Verdict.FAIL]]
        numbers.append(len(grade.cases) - sum(numbers))
        cache = [it.verdict is Verdict.PASS for it in grade.cases if it.name == CACHE_CASE]
        state = ("unchanged" if all(cache) else "changed (!)") if cache else figures.NOT_MEASURED
        rows.append([record.name, outcome(grade.verdict), *map(figures.count, numbers), state])
        for case in grade.cases:
            if case.verdict is not Verdict.PASS:
                alike.setdefault(case.model_copy(update={"wall_s": 0}), []).append(record.name)
    yield Table(("repository", "verdict", ">passed", ">failed", ">not run", "cached source"), rows)
    for case, names in alike.items():
        heading = f"{case.verdict}: {case.name} [{figures.some(names)}]"
        yield Line(heading, outcome(case.verdict).style)
        yield from (Line(f"  {line}") for line in _account(case).split("\n"))
        yield Line("")


def _account(case: CaseGrade) -> str:
    step = [f"step {case.step}: {case.command}"] if case.step else []
    return "\n".join([*step, *case.differences])


def junit_xml(sweep: Sweep, contracts: Contracts | None) -> bytes:
    """A suite for each job. One that ran no case has a single test, which says why."""
    root = Element("testsuites", name=_plain(f"contracts of {sweep.plan.subject}"))
    for record in sweep.records:
        grade = grade_contracts(record, contracts)
        whole = CaseGrade(
            name="contracts", verdict=grade.verdict, differences=(grade.reason or "",)
        )
        suite = SubElement(root, "testsuite", name=record.name, time=f"{record.duration_s:.3f}")
        for case in grade.cases or (whole,):
            test = SubElement(suite, "testcase", name=_plain(case.name), time=f"{case.wall_s:.3f}")
            test.set("classname", f"{sweep.plan.subject.name}.{record.name}")
            if case.verdict is not Verdict.PASS:
                message = _plain(case.differences[0].partition("\n")[0])
                problem = SubElement(test, _TAGS.get(case.verdict, "skipped"), message=message)
                problem.text = _plain(_account(case))
    for element in (root, *root):
        element.set("tests", str(len(element.findall(".//testcase"))))
        for tag, total in _TOTALS.items():
            element.set(total, str(len(element.findall(f".//{tag}"))))
    indent(root)
    document: bytes = tostring(root, encoding="utf-8", xml_declaration=True)
    return document + b"\n"


def _plain(text: str) -> str:
    """XML has no way to spell most control characters, or these two."""
    return re.sub("[\ufffe\uffff]", "\ufffd", printable_lines(text))
