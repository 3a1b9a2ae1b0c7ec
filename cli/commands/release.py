"""The command that runs every check before a release."""

import re
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from thrice.checks import CHECKS
from thrice.checks.expectations import DESCRIBED_CORPUS
from thrice.cli.output import print_result
from thrice.cli.progress import Display
from thrice.cli.settings import (
    CEILINGS_FILE,
    FILE,
    JOB_OPTIONS,
    accept_option,
    json_option,
    markdown_option,
    with_options,
)
from thrice.cluster.options import Options
from thrice.results.errors import ThriceError, explained
from thrice.results.records.accepted import read_accepted
from thrice.results.records.ceilings import read_ceilings
from thrice.results.records.release import NOT_RUN, Release, StepName
from thrice.results.records.sweep import ExitCode
from thrice.results.records.verdict import Verdict
from thrice.results.report.blocks import Line
from thrice.results.report.release import release_blocks
from thrice.results.report.terminal import show
from thrice.results.store.sweeps import Store, open_store, release_key

if TYPE_CHECKING:
    from thrice.cluster.workflows.release_state import ReleaseState

_UNITS = {"": 1, "s": 1, "m": 60, "min": 60, "h": 3600}
_SKIPPABLE = [
    *(step.value for step in StepName if step is not StepName.FIRST_SWEEP),
    *(kind for kind, check in CHECKS.items() if check.in_release),
]


def parse_duration(text: str) -> float:
    match = re.fullmatch(r"(\d{1,6}(?:\.\d+)?) ?([a-z]*)", text.strip())
    if not match or match[2] not in _UNITS:
        raise ValueError(f'"{text}" is not a time. Write it like 90s, 40m or 2h.')
    return float(match[1]) * _UNITS[match[2]]


@click.command("release")
@click.option(
    "--gap",
    metavar="TIME",
    type=parse_duration,
    envvar="THRICE_GAP",
    help="The least time between the two sweeps, as in 90s, 40m or 2h. [default: 40m]",
)
@click.option(
    "--ceilings",
    type=FILE,
    envvar="THRICE_CEILINGS",
    help=f"The ceilings that both sweeps must stay under. [default: {CEILINGS_FILE}, if it exists]",
)
@click.option(
    "--against",
    metavar="SWEEP",
    help="The sweep to compare the output with. [default: the last release that passed]",
)
@accept_option
@click.option(
    "--expectations", type=FILE, help="The file for the arch step. [default: the shipped one]"
)
@click.option(
    "--clusters", type=FILE, help="The file for the coverage step. [default: the shipped one]"
)
@click.option(
    "--contracts", type=FILE, help="The file for the contracts step. [default: the subject's own]"
)
@click.option(
    "--skip",
    metavar="STEP",
    type=click.Choice(_SKIPPABLE),
    multiple=True,
    help=f"Leave out one of {', '.join(_SKIPPABLE)}. The release then cannot pass. "
    "Can be repeated.",
)
@click.option(
    "--out", metavar="DIR|s3://...", help="Where to write the report. [default: in the store]"
)
@click.option("--resume", metavar="RELEASE", help="Finish this release, and grade it again.")
@with_options(*JOB_OPTIONS)
@markdown_option
@json_option
def command(
    gap: float | None,
    ceilings: Path | None,
    against: str | None,
    accept: Path | None,
    skip: tuple[str, ...],
    out: str | None,
    resume: str | None,
    options: Options,
    as_markdown: bool,
    as_json: bool,
    **files: Path | None,
) -> ExitCode:
    """Run two sweeps and every check, then give one verdict and a report.

    It runs on the full corpus, unless you name another.

    \b
    thrice release --subject mytool.toml --ceilings ceilings.toml --out report
    """
    from thrice.cluster.workflows.release import run_release
    from thrice.cluster.workflows.release_state import ReleaseOptions, begin, reopen
    from thrice.results.report.site.writing import open_site

    if options.address and not options.store:
        raise ThriceError("A release on a cluster needs a --store that this machine reaches too.")
    if out is not None:
        open_site(out)  # refused now, and not after hours
    store, display = open_store(options.store), Display()
    asked = ReleaseOptions(
        gap_s=gap,
        skip=skip,
        against=against,
        ceilings=read_ceilings(ceilings) if ceilings else None,
        accepted=tuple(read_accepted(accept)) if accept else None,
        files=files,
    )
    if resume:
        plan, options = reopen(resume, options, asked, store)
    else:
        options = options.with_default_corpus(DESCRIBED_CORPUS)
        plan = begin(options, asked, store)
    if plan.ceilings is None and CEILINGS_FILE.is_file():
        plan = plan.model_copy(update={"ceilings": read_ceilings(CEILINGS_FILE)})
    show(_opening(plan), stderr=True)
    again = f"thrice release --resume {plan.id}{_where(options)}"
    with _saying_how_to_go_on(plan, store, again), display.shown():
        done = run_release(plan, options, store, display)

    index, trouble = _write_report(done, store, out, options)
    advice = [*_advice(done, ceilings or CEILINGS_FILE, options, again)]
    if trouble:
        advice.append(f"The report was not written: {trouble} `{again} --out DIR` tries again.")
    document = {
        **done.model_dump(include={"id", "subject", "started_at", "finished_at", "gap_s"}),
        "complete": done.complete,
        "verdict": done.verdict,
        "against": done.against,
        "steps": done.steps,
        "advice": advice,
        "report": index,
    }
    print_result(as_json, document, release_blocks(done, advice, index), as_markdown=as_markdown)
    return ExitCode.ERROR if trouble and done.exit_code is not ExitCode.FAILED else done.exit_code


def _where(options: Options, *, with_address: bool = True) -> str:
    store = f" --store {shlex.quote(open_store(options.store).location)}" if options.store else ""
    return store + (f" --address {options.address}" if options.address and with_address else "")


@contextmanager
def _saying_how_to_go_on(plan: Release, store: Store, again: str) -> Iterator[None]:
    said = f"What was recorded is kept. Continue with `{again}`."
    try:
        yield
    except (KeyboardInterrupt, ThriceError) as error:
        try:
            is_stored = store.backend.exists(release_key(plan.id))
        except ThriceError:
            is_stored = True  # a store that is down is what one resumes after
        if is_stored and isinstance(error, ThriceError):
            error.add_note(said)
        elif is_stored:
            show([Line(said)], stderr=True)
        raise


def _opening(plan: "ReleaseState") -> Iterator[Line]:
    """What is lacking is said now, while it costs nothing to stop and mend it."""
    against = (
        f"against sweep {plan.against}"
        if plan.against
        else "with no earlier release to compare with"
    )
    yield Line(f"Release {plan.id}: {plan.subject}, {against}.", "bold")
    if plan.ceilings is None and StepName.CEILINGS not in plan.skipped:
        yield Line("There are no ceilings yet. They can be pinned from this release's sweeps.")


def _write_report(
    done: Release, store: Store, out: str | None, options: Options
) -> tuple[str | None, str | None]:
    """The page to open, or why there is none. The verdict is worth showing either way."""
    from thrice.cli.source_files import source_opener
    from thrice.results.report.site.writing import write_report

    try:
        with explained():
            place = out or f"{store.location.rstrip('/')}/reports/{done.id}"
            opener = source_opener(options.mirrors) if out else None  # a store holds no source
            return write_report(store, place, CHECKS, release=done, open_source=opener).index, None
    except ThriceError as error:
        return None, str(error)


def _advice(done: "ReleaseState", ceilings: Path, options: Options, again: str) -> Iterator[str]:
    verdicts = {step.name: step.verdict for step in done.steps if step.name not in done.skipped}
    drift, store = done.step(StepName.DRIFT), _where(options, with_address=False)
    sweeps = " ".join((drift and drift.sweeps) or done.sweeps[:1])
    file = shlex.quote(str(ceilings))
    if (graded := verdicts.get(StepName.CEILINGS)) in (NOT_RUN, Verdict.NOT_COMPARABLE):
        yield (
            f"There are no ceilings {'yet' if graded is NOT_RUN else 'for this shape'}, so memory "
            "was not graded. Pin them, then grade this release again, which runs no job:"
        )
        yield f"  thrice ceilings pin {sweeps} --file {file}{store}"
        yield f"  {again} --ceilings {file}"
    if StepName.COMPARISON in verdicts and not done.against:
        yield (
            f"The store has no earlier release of {done.subject.partition('@')[0]} that passed, so "
            "no facts were compared. --against SWEEP names a sweep to compare with."
        )
    elif verdicts.get(StepName.COMPARISON) is Verdict.FAIL:
        yield f"`thrice compare {done.against} {sweeps.split()[-1]}{store}` shows what changed."
        yield f"If a loss is intended, say so in a file: `{again} --accept FILE`."
    elif verdicts.get(StepName.COMPARISON) is Verdict.NOT_COMPARABLE:
        yield (
            f"Not all of {done.against} was compared. Sweep the released build on this corpus, and "
            f"name that sweep: `{again} --against SWEEP`."
        )
    for kind, check in CHECKS.items():
        if verdicts.get(kind) is Verdict.FAIL and not check.is_stored:
            yield f"`thrice {check.command()}` shows each failure in full."
    if not done.complete:
        yield f"A check could not run. `{again}` tries it again."
