"""The ordinary sweep: each job runs the subject cold, warm and warm, and the outputs must agree."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from itertools import chain
from typing import Self

from thrice.checks.base import Check
from thrice.checks.three_runs.edits import try_edits
from thrice.checks.three_runs.leftovers import leave_out_leftovers
from thrice.checks.three_runs.profile import PROFILER, profile
from thrice.checks.three_runs.runs import run_three_times
from thrice.checks.three_runs.runtime_heaps import ask_runtimes
from thrice.checks.three_runs.shrink import shrink_repository, shrink_to_change
from thrice.checks.three_runs.vary import try_variations
from thrice.checks.three_runs.view import sweep_blocks
from thrice.images.recipe import Recipe
from thrice.jobs.observed import Observed
from thrice.jobs.spec import OpenWorkspace, Side
from thrice.jobs.workspace import Workspace
from thrice.results.records.changes import Change
from thrice.results.records.job import JobRecord
from thrice.results.records.sweep import THREE_RUNS, Plan, RunOptions, Sweep
from thrice.results.records.verdict import Graded, plain_grade
from thrice.results.report.blocks import Block, Report
from thrice.results.report.sweeps import sweep_document


class ThreeRuns(Check, RunOptions):
    kind = THREE_RUNS
    title = "Sweep"
    in_release = False  # a release has its own steps for its two sweeps

    @classmethod
    def command(cls) -> str:
        return "sweep"

    def flags(self) -> list[str]:
        return ["--vary"] * self.vary + ["--edits"] * self.edits

    def equip(self, recipe: Recipe) -> Recipe:
        return recipe.with_packages([PROFILER]).counting_instructions() if self.profile else recipe

    def for_counting(self) -> Self | None:
        return None if self.shrink_s else type(self)(rounds=self.rounds)

    def observe(self, sides: Sequence[Side], open_workspace: OpenWorkspace) -> list[Observed]:
        """Every round gets a new sandbox. The order alternates, so no build always goes first."""
        if self.shrink_to and self.shrink_s:
            return self._shrink_to_change(sides, open_workspace, self.shrink_to, self.shrink_s)
        builds = [(side, Observed(), letter) for side, letter in zip(sides, "AB", strict=False)]
        leftovers: dict[str, frozenset[str]] = {}
        for number in range(1, self.rounds + 1):
            for side, observed, letter in builds if number % 2 else reversed(builds):
                if observed.failure:
                    continue
                prefix = f"{letter}, round {number}: " if len(sides) > 1 else ""
                with open_workspace(side, observed, prefix) as workspace:
                    workspace.round = number
                    with observed.until_a_run_fails():
                        leftovers[letter] = leave_out_leftovers(workspace, leftovers.get(letter))
                        self.examine(workspace, observed)
                    self._follow_up(workspace, observed)
        return [observed for _, observed, _ in builds]

    def examine(self, workspace: Workspace, observed: Observed) -> None:
        workspace.start_afresh()
        run_three_times(workspace, observed)
        if self.edits and workspace.round == 1 and not observed.failure:
            try_edits(workspace, observed)
        if self.vary and workspace.round == 1 and not observed.failure:
            try_variations(workspace, observed)

    def _follow_up(self, workspace: Workspace, observed: Observed) -> None:
        if not (observed.failure or self.shrink_s):
            ask_runtimes(workspace, observed)
        if self.profile and workspace.round == self.rounds and not observed.failure:
            profile(workspace, observed)
        if self.shrink_s and observed.status.is_subject_failure:
            observed.shrunk = shrink_repository(workspace, observed, self.shrink_s, self.examine)

    def _shrink_to_change(
        self,
        sides: Sequence[Side],
        open_workspace: OpenWorkspace,
        wanted: Mapping[Change, str],
        budget_s: float,
    ) -> list[Observed]:
        """Both builds keep their sandboxes, and take turns in the slot."""
        seen, workspaces = [Observed() for _ in sides], []
        with ExitStack() as held:
            for side, observed in zip(sides, seen, strict=True):
                workspace = held.enter_context(open_workspace(side, observed, f"{side.letter}: "))
                workspaces.append(workspace)
                with observed.until_a_run_fails():
                    leave_out_leftovers(workspace, None)
                    self.examine(workspace, observed)
            if not any(it.failure for it in seen):
                seen[-1].shrunk = shrink_to_change(workspaces, seen, wanted, budget_s)
        return seen

    def grade(self, record: JobRecord, plan: Plan) -> Graded:
        return plain_grade(record)

    def blocks(self, sweep: Sweep) -> Iterable[Block]:
        return sweep_blocks(sweep)

    def outcomes(self, sweep: Sweep) -> list[str]:
        return [record.status for record in sweep.records]

    def report(self, sweep: Sweep) -> Report:
        """A job's status is its verdict."""
        blocks = chain(self.blocks(sweep), self.closing_lines(sweep))
        return Report(document=sweep_document(sweep), blocks=blocks, exit_code=sweep.exit_code)


CHECK = ThreeRuns
