"""Index a repository, choose probes, and count what the subject and a search each return."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from thrice.checks.answers import read_answer, shown
from thrice.checks.tokens.asking import Asker, Printed, RefusedError, ask_widening
from thrice.checks.tokens.baselines import Count, baseline_costs, source_files
from thrice.checks.tokens.probes import Graph, Symbol, most_used, ordinary, read_graph
from thrice.checks.tokens.records import (
    TOKEN_COSTS,
    Probe,
    Reply,
    TokenCosts,
    TokenSettings,
    Workflow,
)
from thrice.checks.tokens.scripts import ScriptError, TokenizerCount, count_characters
from thrice.checks.tokens.subject import QUERIES, Queries
from thrice.checks.tokens.truth import Truth, ask_jedi, overlap_of
from thrice.corpus.tree import TreeFile
from thrice.images.subject import STDOUT
from thrice.jobs.observed import Observed
from thrice.jobs.workspace import Workspace
from thrice.results.graders.readable import readable
from thrice.results.records.blobs import lines_of
from thrice.results.records.job import Run, RunKind, Unchecked


def measure_tokens(workspace: Workspace, observed: Observed, settings: TokenSettings) -> None:
    subject, queries = workspace.build.recipe.subject, QUERIES.of(workspace.build.recipe)
    if not (queries and subject.facts):
        lacking = "facts" if queries else "queries"
        observed.unchecked = Unchecked(reason=f"the subject file has no [{lacking}] table")
        return
    sources = source_files(workspace.files)
    if not sources:
        observed.unchecked = Unchecked(reason="it has no source files", applies=False)
        return
    workspace.start_afresh()
    observed.runs.append(workspace.run(RunKind.COLD, "cold"))
    found = readable(workspace.build.summary(), observed.runs[0])
    assert found, "a run that ended well has all of its outputs"
    facts, layout = found
    lines = lines_of(workspace.blobs.open, facts)
    graph = read_graph(lines, layout, queries.symbols, workspace.name, sources)
    count = TokenizerCount(workspace) if settings.tokenizer else count_characters
    job = _Job(workspace, observed, queries, sources, graph, count)
    try:
        costs = job.costs(settings)
    except ScriptError as error:
        observed.unchecked = Unchecked(reason=f"the tokenizer failed: {error}")
        return
    TOKEN_COSTS.keep(observed, costs)
    if not costs.probes:
        reason = "the facts hold no symbol of a kind that [queries.symbols] names"
        observed.unchecked = Unchecked(reason=reason)


@dataclass(frozen=True)
class _Job:
    workspace: Workspace
    observed: Observed
    queries: Queries
    sources: Mapping[str, TreeFile]
    graph: Graph
    count: Count

    def costs(self, settings: TokenSettings) -> TokenCosts:
        instructions = settings.instruction_tokens
        always_on = self._instructions() if instructions is None else instructions
        top = list(islice(self._written(most_used(self.graph)), settings.queries))
        names = {it.name for it in top}
        others = (it for it in ordinary(self.graph, settings.seed) if it.name not in names)
        symbols = [*top, *islice(self._written(others), settings.queries)]
        truths = ask_jedi(self.workspace, symbols, self.sources)
        return TokenCosts(
            workflows=tuple(self.queries.workflows),
            instruction_tokens=always_on,
            probes=tuple(self._probe(it, truths.get(it), it not in top) for it in symbols),
        )

    def _instructions(self) -> float | None:
        runs = [self.workspace.ask("instructions", it) for it in self.queries.instructions]
        self.observed.trials += runs
        return sum(self.count([self._printed(run).text for run in runs])) if runs else None

    def _written(self, symbols: Iterable[Symbol]) -> Iterator[Symbol]:
        """No search finds a name that a tool made up, so it has no baseline."""
        return (it for it in symbols if it.name.encode() in self._content(it.file))

    def _content(self, path: str) -> bytes:
        return b"".join(self.workspace.content(self.sources[path]))

    def _probe(self, symbol: Symbol, truth: Truth | None, is_ordinary: bool) -> Probe:
        self.workspace.announce(f"asking about {symbol.name}")
        contents = ((path, self._content(path)) for path in self.sources)
        return Probe(
            symbol=shown(symbol.id),
            name=symbol.name,
            file=shown(symbol.file),
            line=symbol.line,
            inbound=self.graph.inbound[symbol.id],
            ordinary=is_ordinary,
            baselines=dict(baseline_costs(symbol.name, contents, self.count)),
            undecided_lines=truth.undecided if truth else None,
            replies={it: self._reply(it, symbol, truth) for it in self.queries.workflows},
        )

    def _reply(self, workflow: Workflow, symbol: Symbol, truth: Truth | None) -> Reply | None:
        asker, query = self._asker(f"{workflow} {symbol.name}"), self.queries.workflows[workflow]
        try:
            asked = ask_widening(asker, self.queries, query, symbol.id)
        except RefusedError:
            return None
        tokens, unbudgeted = self.count([asked.text, asked.unbudgeted_text])
        return Reply(
            asks=asked.asks,
            shown=len(asked.shown),
            tokens=tokens,
            unbudgeted_tokens=unbudgeted,
            overlap=overlap_of(workflow, asked, truth) if truth else None,
        )

    def _asker(self, label: str) -> Asker:
        quiet = replace(self.workspace, announce=lambda _: None)

        def run(command: Sequence[str], *, kept: bool = False) -> Run:
            done = quiet.ask(label, command, (0, *self.queries.refusing_exit_codes))
            if kept or done.exit_code:
                self.observed.trials.append(done)
            if done.exit_code:
                raise RefusedError
            return done

        return Asker(
            repo=self.workspace.name,
            read_json=lambda command: read_answer(self.workspace, run(command), STDOUT),
            read_text=lambda command: self._printed(run(command)),
            read_scored_text=lambda command: self._printed(run(command, kept=True)),
        )

    def _printed(self, run: Run) -> Printed:
        with self.workspace.blobs.open(run.outputs[0]) as stream:
            return Printed(run, stream.read().decode(errors="replace"))
