"""The command that measures what a subject's answers cost an agent."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from thrice.checks import report_of
from thrice.checks.tokens import Tokens
from thrice.checks.tokens.records import Baseline, Tokenizer, TokenSettings
from thrice.cli.running import run_sweep, sweep_options
from thrice.cluster.options import Options
from thrice.corpus.single import corpus_for
from thrice.results.errors import ThriceError
from thrice.results.formats.facts import parse_fields
from thrice.results.records.sweep import ExitCode, Sweep
from thrice.results.report.terminal import json_text
from thrice.results.support.disk import atomic_write, require_writable, sha256_of


@click.command("tokens")
@sweep_options
@click.option(
    "--repo", metavar="URL|PATH", help="Measure this one repository, in place of a corpus."
)
@click.option(
    "--ref", metavar="REF", help="The revision of --repo. [default: HEAD, or a folder as it is]"
)
@click.option(
    "--queries",
    type=click.IntRange(1),
    metavar="N",
    help="How many much-used symbols, and how many ordinary ones, to ask about. [default: 10]",
)
@click.option(
    "--seed", type=int, metavar="N", help="The seed for drawing the ordinary symbols. [default: 0]"
)
@click.option(
    "--baseline",
    type=click.Choice([it.value for it in Baseline]),
    help="The baseline that the report leads with. All are reported. [default: grep-windows]",
)
@click.option(
    "--instruction-tokens",
    type=click.IntRange(0),
    metavar="N",
    help="The tokens that the tool adds to every conversation. "
    "[default: its rules and tool schemas, as measured]",
)
@click.option(
    "--tokenizer",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Count with this tokenizer.json. [default: characters / 4]",
)
@click.option(
    "--out", type=click.Path(dir_okay=False, path_type=Path), help="Also write the JSON here."
)
def command(
    options: Options,
    resume: str | None,
    detach: bool,
    as_json: bool,
    repo: str | None,
    ref: str | None,
    tokenizer: Path | None,
    out: Path | None,
    **settings: Any,
) -> ExitCode:
    """Measure what a tool's answers cost an agent, against searching and reading.

    It runs on the tokens corpus, unless you name another.

    \b
    thrice tokens --repos requests
    thrice tokens --repo https://github.com/pallets/flask --ref 3.1.2 --out flask.json
    """
    settings["tokenizer"] = _tokenizer(tokenizer) if tokenizer else None
    given = {name: value for name, value in settings.items() if value is not None}
    check = Tokens(tokens=TokenSettings(**given) if given else None)
    then = _writing(out, detach) if out else None
    return run_sweep(check, _with_corpus(options, repo, ref), resume, detach, as_json, then)


def _with_corpus(options: Options, repo: str | None, ref: str | None) -> Options:
    if repo is None:
        if ref is not None:
            raise ThriceError("--ref needs --repo. A corpus pins its own revisions.")
        return options
    for flag in ("corpus", "repos"):
        if click.get_current_context().get_parameter_source(flag) is ParameterSource.COMMANDLINE:
            raise ThriceError(f"--repo and --{flag} both say what to measure. Give one.")
    corpus = corpus_for(repo, ref, options.mirrors)
    return options.model_copy(update={"corpus": corpus, "repos": ()})


def _tokenizer(path: Path) -> Tokenizer:
    content = path.read_bytes()
    if not isinstance((parse_fields(content) or {}).get("model"), dict):
        raise ThriceError(f"{path} is not a tokenizer. Give the tokenizer.json of a model.")
    return Tokenizer(path=str(path.absolute()), sha256=sha256_of(content))


def _writing(out: Path, detach: bool) -> Callable[[Sweep], None]:
    if detach:
        raise ThriceError(
            "--out must wait for the figures. Write later, with --resume SWEEP --out."
        )
    require_writable(out, "--out")

    def write(sweep: Sweep) -> None:
        with atomic_write(out) as stream:
            stream.write(json_text(report_of(sweep).document).encode())

    return write
