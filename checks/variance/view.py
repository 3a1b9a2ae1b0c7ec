"""A study: what it will cost, and then each question in each arm."""

from collections.abc import Iterator, Sequence

from thrice.checks.variance.agents import ASSUMED_INPUT_TOKENS, ASSUMED_OUTPUT_TOKENS
from thrice.checks.variance.grader import ArmSummary, Cell, arms_of, cells_of
from thrice.checks.variance.records import Question, Study
from thrice.checks.variance.spending import Ledger, dollars
from thrice.results.records.sweep import Sweep
from thrice.results.report import figures
from thrice.results.report.blocks import Block, Line, Table
from thrice.results.support.text import plural

_FIGURES = (">F1", ">agreement", ">cost", ">turns", ">used graph")


def _asked(study: Study, names: Sequence[str]) -> list[Question]:
    return list(dict.fromkeys(study.trial(name).question for name in names))


def estimate_document(study: Study, names: Sequence[str]) -> dict[str, object]:
    return {
        "trials": len(names),
        "estimate": round(len(names) * study.agent.trial_estimate, 6),
        "keys": {question.name: question.key_sha256 for question in _asked(study, names)},
    }


def estimate_blocks(study: Study, names: Sequence[str]) -> Iterator[Block]:
    yield Table(
        ("question", "repository", ">files in key", "sha256 of key"),
        [(it.name, it.repo, str(len(it.key)), it.key_sha256[:16]) for it in _asked(study, names)],
    )
    basis = f"if each reads {ASSUMED_INPUT_TOKENS:,} tokens and writes {ASSUMED_OUTPUT_TOKENS:,}"
    if study.agent.estimate is not None:
        basis = f"at the agent file's {dollars(study.agent.estimate)} each"
    total = dollars(len(names) * study.agent.trial_estimate)
    yield Line(f"Estimate: {total} for {plural(len(names), 'trial')}, {basis}.", "bold")


def variance_document(sweep: Sweep, study: Study) -> dict[str, object]:
    cells = cells_of(sweep, study)
    return {
        **estimate_document(study, list(sweep.plan.conditions.repos)),
        "spent": round(_ledger(sweep, study).spent, 6),
        "cells": cells,
        "arms": arms_of(cells),
    }


def variance_blocks(sweep: Sweep, study: Study) -> Iterator[Block]:
    cells, ledger = cells_of(sweep, study), _ledger(sweep, study)
    yield Line(f"Agent: {study.agent.label}")
    yield Table(
        ("question", "arm", ">scored", ">invalid", ">no answer", *_FIGURES, ""),
        [
            (
                *(it.question, it.arm, f"{it.scored}/{it.trials}"),
                *(str(it.invalid), str(it.unanswered), *_figures(it)),
                Line("identically wrong" if it.identically_wrong else "", "bold red"),
            )
            for it in cells
        ],
    )
    yield Table(
        ("arm", ">questions", *_FIGURES, ">identically wrong"),
        [
            (it.arm, str(it.questions), *_figures(it), str(it.identically_wrong))
            for it in arms_of(cells)
        ],
    )
    for cell in cells:
        if cell.seen_and_left_out:
            files = [f"{path} ({n}/{cell.scored})" for path, n in cell.seen_and_left_out.items()]
            yield Line(f"{cell.question}, {cell.arm}: saw and left out {figures.some(files)}")
    unknown = f", counting {plural(ledger.unknown, 'attempt')} of unknown cost as the dearest"
    yield Line(f"Spent {dollars(ledger.spent)}{unknown if ledger.unknown else ''}.")


def _figures(row: Cell | ArmSummary) -> tuple[str, ...]:
    def number(value: float | None, digits: int) -> str:
        return figures.NOT_MEASURED if value is None else f"{value:.{digits}f}"

    return (
        number(row.f1, 2),
        number(row.agreement, 2),
        figures.NOT_MEASURED if row.cost is None else dollars(row.cost),
        number(row.turns, 1),
        f"{row.used_graph}/{row.scored}",
    )


def _ledger(sweep: Sweep, study: Study) -> Ledger:
    return Ledger(estimate=study.agent.trial_estimate).add(sweep.records)
