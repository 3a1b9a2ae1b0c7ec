"""Whether a graph helps a coding agent, by trials of the same questions with it and without."""

from collections.abc import Iterable, Sequence

from thrice.checks.base import Budget, Check, Jobs, refuse
from thrice.checks.expectations import DESCRIBED_CORPUS
from thrice.checks.variance.equipment import with_agent
from thrice.checks.variance.grader import grade_trial
from thrice.checks.variance.job import run_trial
from thrice.checks.variance.records import CONVERSATION, Allowance, Study
from thrice.checks.variance.spending import DollarBudget, Ledger
from thrice.checks.variance.subject import OFFER
from thrice.checks.variance.view import variance_blocks, variance_document
from thrice.corpus.files import Corpus
from thrice.images.recipe import Recipe
from thrice.jobs.observed import Observed
from thrice.jobs.workspace import Workspace
from thrice.results.errors import ThriceError, suggestion
from thrice.results.records.job import JobRecord
from thrice.results.records.sweep import Plan, Sweep
from thrice.results.records.verdict import Graded
from thrice.results.report.blocks import Block


class Variance(Check):
    kind = "variance"
    title = "Variance"
    subject_table = OFFER
    payload = CONVERSATION
    job_nouns = ("trial", "trials")
    entry_noun = "trial"
    default_corpus = DESCRIBED_CORPUS
    may_change_on_resume = ("allowance",)
    in_release = False
    runs_other_code = True

    study: Study | None = None
    allowance: Allowance | None = None

    @property
    def _study(self) -> Study:
        if not self.study:
            raise ThriceError("Resuming needs the stored sweep. Name its store with --store.")
        return self.study

    @property
    def network(self) -> str | None:
        return self.allowance.network if self.allowance else None

    def own_jobs(self) -> Jobs:
        return {trial.name: [trial.question.repo] for trial in self._study.all_trials()}

    def jobs(self, corpus: Corpus, only: Sequence[str]) -> Jobs:
        """`only` may name trials, questions, or the repositories that questions are about."""
        trials = {it.name: {it.question.repo, it.question.name} for it in self._study.all_trials()}
        known = {name for names in trials.values() for name in names}
        refuse(
            f'There is no question "{it}", nor one about it. {suggestion(it, known)}'
            for it in only
            if it not in known and it not in trials
        )
        meant = [name for name, names in trials.items() if not {name, *names}.isdisjoint(only)]
        return super().jobs(corpus, meant)

    def equip(self, recipe: Recipe) -> Recipe:
        return with_agent(recipe, self._study.agent)

    def budget(self, earlier: Iterable[JobRecord]) -> Budget:
        if not self.allowance:
            raise ThriceError("An agent's trials need a --budget and a --network.")
        ledger = Ledger(estimate=self._study.agent.trial_estimate).add(earlier)
        return DollarBudget(limit=self.allowance.budget, ledger=ledger)

    def for_counting(self) -> None:
        """An agent costs money, and never does the same twice."""

    def examine(self, workspace: Workspace, observed: Observed) -> None:
        run_trial(workspace, observed, self._study)

    def grade(self, record: JobRecord, plan: Plan) -> Graded:
        return grade_trial(record, self._study)

    def blocks(self, sweep: Sweep) -> Iterable[Block]:
        return variance_blocks(sweep, self._study)

    def summary(self, sweep: Sweep) -> dict[str, object]:
        return {"variance": variance_document(sweep, self._study)}


CHECK = Variance
