"""The command that runs every check before a release."""

import re
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from thrice.cli.judging import CEILINGS_FILE, FILE, accept_option, markdown_option, report_any
from thrice.cli.output import Line, show
from thrice.cli.progress import Display
from thrice.cli.settings import JOB_OPTIONS, json_option, with_default_corpus, with_options
from thrice.cli.views.release import release_blocks
from thrice.cluster.options import Options
from thrice.corpus.expected import DESCRIBED_CORPUS
from thrice.results.errors import ThriceError, explained
from thrice.results.graders.accepted import read_accepted
from thrice.results.graders.ceilings_file import read_ceilings
from thrice.results.graders.verdict import Verdict
from thrice.results.release import NOT_RUN, Release, StepName
from thrice.results.store.sweeps import Store, open_store, release_key
from thrice.results.sweep import ExitCode

if TYPE_CHECKING:
    from thrice.cluster.release_plan import Underway

_UNITS = {"": 1, "s": 1, "m": 60, "min": 60, "h": 3600}
_SKIPPABLE = [step.value for step in StepName if step is not StepName.FIRST_SWEEP]


def parse_duration(text: str) -> float:
    match = re.fullmatch(r"(\d{1,6}(?:\.\d+)?) ?([a-z]*)", text.strip())
    if not match or match[2] not in _UNITS:
        raise ValueError(f'"{text}" is not a time. Write it like 90s, 40m or 2h.')
    return float(match[1]) * _UNITS[match[2]]


@click.command()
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
    help=f"[default: {CEILINGS_FILE}, if it is there]",
)
@click.option(
    "--against", metavar="SWEEP", help="Compare with this. [default: the last release that passed]"
)
@accept_option
@click.option("--expectations", type=FILE, help="For arch. [default: the shipped rows]")
@click.option("--clusters", type=FILE, help="For coverage. [default: the shipped ones]")
@click.option("--contracts", type=FILE, help="[default: the subject's own]")
@click.option(
    "--skip",
    metavar="STEP",
    type=click.Choice(_SKIPPABLE),
    multiple=True,
    help=f"Leave out a step, and so the pass: {', '.join(_SKIPPABLE)}. Can be repeated.",
)
@click.option("--out", metavar="DIR|s3://...", help="For the report. [default: in the store]")
@click.option("--resume", metavar="RELEASE", help="Do what it lacks, and grade it again.")
@with_options(*JOB_OPTIONS)
@markdown_option
@json_option
def release(
    gap: float | None,
    ceilings: Path | None,
    against: str | None,
    accept: Path | None,
    expectations: Path | None,
    clusters: Path | None,
    contracts: Path | None,
    skip: tuple[str, ...],
    out: str | None,
    resume: str | None,
    options: Options,
    as_markdown: bool,
    as_json: bool,
) -> ExitCode:
    """Run two sweeps and every check, then give one verdict and a report.

    It takes the full corpus unless another is named.

    \b
    thrice release --subject mytool.toml --ceilings ceilings.toml --out report
    """
    from thrice.cluster.release import run_release
    from thrice.cluster.release_plan import Asked, begin, reopen
    from thrice.results.report.site import open_site

    if options.address and not options.store:
        raise ThriceError("A release on a cluster needs a --store that this machine reaches too.")
    if out is not None:
        open_site(out)  # refused now, and not after hours
    store, display = open_store(options.store), Display()
    asked = Asked(
        gap_s=gap,
        skip=skip,
        against=against,
        ceilings=read_ceilings(ceilings) if ceilings else None,
        accepted=tuple(read_accepted(accept)) if accept else None,
        expectations=expectations,
        clusters=clusters,
        contracts=contracts,
    )
    if resume:
        plan, options = reopen(resume, options, asked, store)
    else:
        options = with_default_corpus(options, DESCRIBED_CORPUS)
        plan = begin(options, asked, store)
    if plan.ceilings is None and CEILINGS_FILE.is_file():
        plan = plan.model_copy(update={"ceilings": read_ceilings(CEILINGS_FILE)})
    show(_opening(plan), stderr=True)
    again = f"thrice release --resume {plan.id}{_where(options)}"
    with _saying_how_to_go_on(plan, store, again), display.shown():
        done = run_release(plan, options, store, display)

    index, trouble = _write_report(done, store, out)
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
    report_any(as_json, as_markdown, document, release_blocks(done, advice, index))
    return ExitCode.ERROR if trouble and done.exit_code is not ExitCode.FAILED else done.exit_code


def _where(options: Options, *, with_address: bool = True) -> str:
    store = f" --store {shlex.quote(open_store(options.store).location)}" if options.store else ""
    return store + (f" --address {options.address}" if options.address and with_address else "")


@contextmanager
def _saying_how_to_go_on(plan: Release, store: Store, again: str) -> Iterator[None]:
    said = f"What was recorded is kept. Go on with `{again}`."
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


def _opening(plan: "Underway") -> Iterator[Line]:
    """What is lacking is said now, while it costs nothing to stop and mend it."""
    against = f"against sweep {plan.against}" if plan.against else "with no earlier one to go by"
    yield Line(f"Release {plan.id}: {plan.subject}, {against}.", "bold")
    if plan.ceilings is None and StepName.CEILINGS not in plan.skipped:
        yield Line("There are no ceilings yet. They can be pinned from this release's sweeps.")


def _write_report(done: Release, store: Store, out: str | None) -> tuple[str | None, str | None]:
    """The page to open, or why there is none. The verdict is worth showing either way."""
    from thrice.results.report.site import write_report

    try:
        with explained():
            place = out or f"{store.location.rstrip('/')}/reports/{done.id}"
            return write_report(store, place, release=done).index, None
    except ThriceError as error:
        return None, str(error)


def _advice(done: "Underway", ceilings: Path, options: Options, again: str) -> Iterator[str]:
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
    if verdicts.get(StepName.CONTRACTS) is Verdict.FAIL:
        yield "`thrice contracts` shows how each broken contract differs."
    if not done.complete:
        yield f"A check could not run. `{again}` tries it again."
