"""A regression in a sentence, for the terminal and for code review."""

from collections.abc import Sequence

from thrice.extractor.gate.policies import RULES
from thrice.extractor.gate.regressions import Regression
from thrice.extractor.model.findings import Finding, WitnessStep

_MOST_NAMED = 6


def describe(regression: Regression) -> str:
    title, size = RULES[regression.kind].title, len(regression.members)
    if regression.change == "new":
        text = f"{title}: {_some(regression.members)}."
    else:
        how = "grew to" if regression.change == "grew" else "merged with another, to"
        text = f"{title} {how} {size} members, with {_some(regression.new_members)}."
    if regression.rule:
        text += f' Rule "{regression.rule}": {regression.reason}'
    return " ".join([text, *map(describe, regression.also)])


def describe_step(finding: Finding | Regression, step: WitnessStep) -> str:
    """What follows the name of whatever takes the step."""
    return f"{'uses' if finding.rule else 'imports'} {step.target}"


def witness_lines(finding: Finding | Regression) -> list[str]:
    return [f"  {it.file}:{it.line} {describe_step(finding, it)}" for it in finding.witness]


def _some(names: Sequence[str]) -> str:
    more = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + (f" and {more} more" if more > 0 else "")
