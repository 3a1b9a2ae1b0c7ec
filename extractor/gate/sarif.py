"""A report as SARIF 2.1.0, which code review tools show beside the lines."""

from urllib.parse import quote

from thrice.extractor.gate.check import Report
from thrice.extractor.gate.policies import RULES
from thrice.extractor.gate.regressions import Regression
from thrice.extractor.gate.wording import describe, describe_step
from thrice.extractor.indexing.version import extractor_version
from thrice.extractor.model.findings import WitnessStep

_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)


def sarif_of(report: Report) -> dict[str, object]:
    rules = [
        {
            "id": kind,
            "shortDescription": {"text": rule.title},
            "properties": {"tags": [rule.policy]},
        }
        for kind, rule in RULES.items()
    ]
    driver = {"name": "thrice-graph", "version": extractor_version()[:12], "rules": rules}
    run = {"tool": {"driver": driver}, "results": [_result(it) for it in report.regressions]}
    return {"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}


def _result(regression: Regression) -> dict[str, object]:
    steps = [_location(regression, step) for step in regression.witness]
    result: dict[str, object] = {
        "ruleId": regression.kind,
        "ruleIndex": list(RULES).index(regression.kind),
        "level": "error" if regression.fails else "warning",
        "message": _message(describe(regression)),
        "baselineState": "new" if regression.change == "new" else "updated",
        "partialFingerprints": {"findingId/v1": regression.id},
        "locations": steps[:1],
    }
    if len(steps) > 1:
        result["codeFlows"] = [{"threadFlows": [{"locations": [{"location": it} for it in steps]}]}]
    return result


def _location(regression: Regression, step: WitnessStep) -> dict[str, object]:
    return {
        "physicalLocation": {
            "artifactLocation": {"uri": quote(step.file), "uriBaseId": "%SRCROOT%"},
            "region": {"startLine": step.line},
        },
        "message": _message(f"{step.source} {describe_step(regression, step)}"),
    }


def _message(text: str) -> dict[str, str]:
    # In a message, square brackets would be a link, and paths such as `[id].ts` have them.
    return {"text": text.replace("[", r"\[").replace("]", r"\]")}
