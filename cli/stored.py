"""The commands that read and copy stored sweeps."""

from itertools import chain

import click

from thrice.cli.output import Grid, Line, outcome, report
from thrice.cli.output import show as show_blocks
from thrice.cli.settings import json_option, with_options
from thrice.cli.views import sweep as views
from thrice.cli.views.reports import report_of
from thrice.cluster.options import Options
from thrice.results.errors import StoreUnavailableError, ThriceError, suggestion
from thrice.results.records import Blob
from thrice.results.store import archive as archiving
from thrice.results.store import verify as verifying
from thrice.results.store.sweeps import Store, open_store
from thrice.results.sweep import ExitCode
from thrice.results.text import plural, printable_lines


@click.command("list")
@with_options("store")
@json_option
def list_sweeps(options: Options, as_json: bool) -> ExitCode:
    """List the stored sweeps, oldest first.

    \b
    thrice list --store s3://bucket/thrice
    """
    store, sweeps, code = open_store(options.store), [], ExitCode.PASS
    for sweep_id in store.sweep_ids():
        try:
            sweeps.append(store.sweep(sweep_id))
        except StoreUnavailableError:
            raise
        except ThriceError as error:  # one damaged sweep must not hide the others
            show_blocks([Line(str(error), "red")], stderr=True)
            code = ExitCode.ERROR
    report(as_json, views.list_document(sweeps), views.list_blocks(sweeps, store.location))
    return code


@click.command()
@click.argument("reference", metavar="[SWEEP]", default="latest")
@click.option("--facts", is_flag=True, help="Add the counts by language and kind.")
@with_options("store")
@json_option
def show(reference: str, facts: bool, options: Options, as_json: bool) -> ExitCode:
    """Show a stored sweep.

    \b
    thrice show latest --facts
    """
    sweep = open_store(options.store).load(reference)
    found = report_of(sweep)
    report(as_json, found.document, chain(found.blocks, views.facts_blocks(sweep) if facts else ()))
    return ExitCode.PASS


@click.command()
@click.argument("reference", metavar="SWEEP")
@click.argument("repo")
@with_options("store")
@json_option
def logs(reference: str, repo: str, options: Options, as_json: bool) -> ExitCode:
    """Print what the subject wrote to stdout and stderr in each run.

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
        in_round = f" of round {run.round}" if sweep.plan.checks.rounds > 1 else ""
        lines.append(Line(f"== {run.label} run{in_round}, exit code {run.exit_code}", "bold"))
        for name, content in streams.items():
            lines += [Line(f"-- {name}", "dim"), Line(content.rstrip("\n"))] if content else []
    report(as_json, {"name": repo, "status": record.status, "runs": runs}, lines)
    return ExitCode.PASS


@click.command()
@click.argument("reference", metavar="SWEEP")
@with_options("store")
@json_option
def verify(reference: str, options: Options, as_json: bool) -> ExitCode:
    """Re-hash a sweep or a release, and name what is missing or damaged.

    \b
    thrice verify latest --store s3://bucket/thrice
    """
    store = open_store(options.store)
    found = verifying.verify(store, reference)
    said = f"{_named(store, found.id)}: {plural(found.records, 'record')}, "
    said += f"{plural(found.blobs, 'blob')}, "
    rows = [(outcome(problem.fault), problem.what, problem.key) for problem in found.problems]
    blocks = (
        Grid(("fault", "what", "key"), rows),
        Line(said + (plural(len(rows), "problem") if rows else "all intact"), "bold"),
    )
    report(as_json, found, blocks)
    return found.exit_code


@click.command()
@click.argument("reference", metavar="SWEEP")
@click.argument("destination")
@with_options("store")
@json_option
def archive(reference: str, destination: str, options: Options, as_json: bool) -> ExitCode:
    """Copy a sweep or a release to another store, and read it back. Safe to repeat.

    \b
    thrice archive latest s3://bucket/thrice
    """
    store = open_store(options.store)
    done = archiving.archive(store, reference, open_store(destination))
    said = (
        f"{_named(store, done.id)}{'' if done.complete else ', which is incomplete,'} is in "
        f"{done.destination}: {plural(done.blobs_copied, 'blob')} copied and verified, "
        f"{done.blobs_skipped:,} already there."
    )
    along = [Line(f"So is the release {it}.") for it in done.releases if it != done.id]
    report(as_json, done, [Line(said), *along])
    return ExitCode.PASS


def _named(store: Store, found: str) -> str:
    return f"{'Release' if found in store.release_ids() else 'Sweep'} {found}"
