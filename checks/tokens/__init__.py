"""What a tool's answers cost an agent in tokens, against searching and reading."""

from collections.abc import Iterable

from thrice.checks.base import Check
from thrice.checks.tokens.grader import grade_tokens
from thrice.checks.tokens.job import measure_tokens
from thrice.checks.tokens.records import TOKEN_COSTS, TokenSettings
from thrice.checks.tokens.scripts import equipped
from thrice.checks.tokens.subject import QUERIES
from thrice.checks.tokens.view import tokens_blocks
from thrice.images.recipe import Recipe
from thrice.jobs.observed import Observed
from thrice.jobs.workspace import Workspace
from thrice.results.records.job import JobRecord
from thrice.results.records.sweep import Plan, Sweep
from thrice.results.records.verdict import Graded
from thrice.results.report.blocks import Block


class Tokens(Check):
    kind = "tokens"
    title = "Tokens"
    subject_table = QUERIES
    payload = TOKEN_COSTS
    default_corpus = "tokens"
    in_release = False

    tokens: TokenSettings | None = None

    @property
    def _settings(self) -> TokenSettings:
        return self.tokens or TokenSettings()

    def equip(self, recipe: Recipe) -> Recipe:
        return equipped(recipe, self._settings)

    def examine(self, workspace: Workspace, observed: Observed) -> None:
        measure_tokens(workspace, observed, self._settings)

    def grade(self, record: JobRecord, plan: Plan) -> Graded:
        return grade_tokens(record)

    def blocks(self, sweep: Sweep) -> Iterable[Block]:
        return tokens_blocks(sweep, self._settings)


CHECK = Tokens
