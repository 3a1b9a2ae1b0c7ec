"""A study: what it will cost, and then each question in each arm."""

from collections.abc import Iterator, Sequence

from thrice.cli.output import Block, Grid, Line
from thrice.cli.views import figures
from thrice.results.agents import ASSUMED_INPUT_TOKENS, ASSUMED_OUTPUT_TOKENS
from thrice.results.graders.variance import ArmSummary, Cell, arms_of, cells_of, study_of
from thrice.results.spending import Ledger, dollars
from thrice.results.sweep import Sweep
from thrice.results.text import plural
from thrice.results.variance import Question, Study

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
    yield Grid(
        ("question", "repository", ">files in key", "sha256 of key"),
        [(it.name, it.repo, str(len(it.key)), it.key_sha256[:16]) for it in _asked(study, names)],
    )
    basis = f"if each reads {ASSUMED_INPUT_TOKENS:,} tokens and writes {ASSUMED_OUTPUT_TOKENS:,}"
    if study.agent.estimate is not None:
        basis = f"at the agent file's {dollars(study.agent.estimate)} each"
    total = dollars(len(names) * study.agent.trial_estimate)
    yield Line(f"Estimate: {total} for {plural(len(names), 'trial')}, {basis}.", "bold")


def variance_document(sweep: Sweep) -> dict[str, object]:
    study, cells = study_of(sweep.plan), cells_of(sweep)
    return {
        **estimate_document(study, list(sweep.plan.conditions.repos)),
        "spent": round(_ledger(sweep).spent, 6),
        "cells": cells,
        "arms": arms_of(cells),
    }


def variance_blocks(sweep: Sweep) -> Iterator[Block]:
    cells, ledger = cells_of(sweep), _ledger(sweep)
    yield Line(f"Agent: {study_of(sweep.plan).agent.label}")
    yield Grid(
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
    yield Grid(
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


def _ledger(sweep: Sweep) -> Ledger:
    return Ledger(estimate=study_of(sweep.plan).agent.trial_estimate).add(sweep.records)
