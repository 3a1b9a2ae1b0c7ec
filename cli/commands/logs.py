"""`thrice logs`."""

import click

from thrice.cli.output import print_result
from thrice.cli.settings import json_option, with_options
from thrice.cluster.options import Options
from thrice.results.errors import ThriceError, suggestion
from thrice.results.records.job import Blob
from thrice.results.records.sweep import ExitCode
from thrice.results.report.blocks import Line, outcome
from thrice.results.store.sweeps import open_store
from thrice.results.support.text import printable_lines


@click.command("logs")
@click.argument("reference", metavar="SWEEP")
@click.argument("repo")
@with_options("store")
@json_option
def command(reference: str, repo: str, options: Options, as_json: bool) -> ExitCode:
    """Print what the tool wrote to stdout and stderr in each run on one repository.

    \b
    thrice logs latest requests
    """
    store = open_store(options.store)
    sweep = store.load(reference)
    record = sweep.by_name().get(repo)
    if not record:
        hint = "It has not run yet." if repo in sweep.pending else suggestion(repo, sweep.by_name())
        raise ThriceError(f'Sweep {sweep.id} has no record of "{repo}". {hint}')

    def read(log: Blob | None) -> str:
        if not log:
            return ""
        with store.open_blob(log) as stream:
            return printable_lines(stream.read().decode(errors="replace"))

    runs, lines = [], [Line(f"{repo}: {record.status}", outcome(record.status).style)]
    lines += [Line(record.reason)] if record.reason else []
    for run in (*record.runs, *record.trials):
        streams = {"stdout": read(run.stdout), "stderr": read(run.stderr)}
        runs.append({**run.model_dump(include={"kind", "label", "round", "exit_code"}), **streams})
        in_round = f" of round {run.round}" if sweep.plan.rounds > 1 else ""
        lines.append(Line(f"== {run.label} run{in_round}, exit code {run.exit_code}", "bold"))
        for name, content in streams.items():
            lines += [Line(f"-- {name}", "dim"), Line(content.rstrip("\n"))] if content else []
    print_result(as_json, {"name": repo, "status": record.status, "runs": runs}, lines)
    return ExitCode.PASS
