"""The command that sets thrice up for a new tool."""

import os
import shlex
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from thrice.cli.output import print_result
from thrice.cli.running import watched
from thrice.cli.settings import SETTINGS_FILE, json_option, split_list, with_options
from thrice.cluster.options import Options
from thrice.corpus.starter import corpus_text, starter_repos
from thrice.images.starter import THIS_PROJECT, Tool, completed, subject_text, with_ranges
from thrice.results.errors import ThriceError, suggestion
from thrice.results.formats.diagnostics import OutputKind
from thrice.results.formats.facts import FACT_KEYS
from thrice.results.records.shape import HeapProbe
from thrice.results.records.sweep import ExitCode
from thrice.results.report.blocks import Line
from thrice.results.support.disk import atomic_write
from thrice.results.support.text import plural

if TYPE_CHECKING:
    from thrice.cluster.workflows.trial import Findings

# Not NAME.toml, which many tools read as their own settings.
SUBJECT_FILE = "subject.toml"
CORPUS_FILE = "corpus.toml"

_NOUNS = {
    OutputKind.DIAGNOSTICS: "diagnostic",
    OutputKind.FACTS: "fact",
    OutputKind.TREE: "rewritten file",
}
_SETTINGS = f"""\
# Defaults for thrice's options, in this folder and below.
format = 1
subject = "{SUBJECT_FILE}"
corpus = "{CORPUS_FILE}"
"""


@click.command("init")
@click.argument("command", metavar="[-- COMMAND...]", nargs=-1)
@click.option(
    "--name", metavar="NAME", help="The tool's name. [default: that of the package or the script]"
)
@click.option(
    "--pip", metavar="REQUIREMENT", multiple=True, help="Install this with pip. Can be repeated."
)
@click.option(
    "--apt", metavar="PACKAGE", multiple=True, help="Install this Debian package. Can be repeated."
)
@click.option("--script", metavar="FILE", help="The tool is this one file.")
@click.option(
    "--output",
    "outputs",
    metavar="PATH",
    multiple=True,
    help="A file that the tool writes in the repository, or {tree} for a formatter. Can be "
    "repeated, and then the first is the one that is parsed. [default: found by trying the tool]",
)
@click.option(
    "--exit-codes",
    metavar="0,1",
    default="",
    help="The exit codes that mean success. [default: found by trying the tool]",
)
@click.option(
    "--facts",
    metavar="[KEY=PATH,...]",
    is_flag=False,
    flag_value="",
    help="The tool gives facts, as an indexer does, and not diagnostics. You may add the JSON "
    f"paths to their {', '.join(FACT_KEYS)}, as in kind=type,name=id.",
)
@click.option(
    "--heap",
    type=click.Choice(["malloc", "none"]),
    default="malloc",
    show_default=True,
    help="How to measure the heap. malloc suits any runtime, and none measures only RSS.",
)
@click.option(
    "--repo",
    "repos",
    metavar="NAME|DIR|URL",
    multiple=True,
    help="Put this shipped repository, folder or git URL in the corpus. Can be repeated. "
    "[default: the four smallest of quick]",
)
@click.option(
    "--try/--no-try",
    "tries",
    default=True,
    help="Run the tool, to find its output format and exit codes. [default: on]",
)
@with_options("mirror", "sandbox", "memory", "timeout", "address", "base_image", "registry")
@json_option
def command(
    command: tuple[str, ...],
    name: str | None,
    pip: tuple[str, ...],
    apt: tuple[str, ...],
    script: str | None,
    outputs: tuple[str, ...],
    exit_codes: str,
    facts: str | None,
    heap: str,
    repos: tuple[str, ...],
    tries: bool,
    options: Options,
    as_json: bool,
) -> ExitCode:
    """Try your own tool, and write a subject file and a small corpus for it.

    With no options, the tool is the Python project or the only script in this folder. COMMAND is
    how to run it. It runs inside each repository, unless it has {repo} for the repository's path.
    No file is overwritten.

    \b
    thrice init
    thrice init --pip pyflakes -- pyflakes .
    """
    folder = Path.cwd()
    for file in (SUBJECT_FILE, *([CORPUS_FILE] if repos else ())):
        if os.path.lexists(folder / file):
            raise ThriceError(f"{folder / file} is already there. Edit it, or remove it first.")
    asked = Tool(
        name=name,
        pip=pip,
        apt=apt,
        script=script,
        command=_words(command),
        outputs=outputs,
        exit_codes=_numbers(exit_codes),
        probe=HeapProbe(heap),
        kind=OutputKind.DIAGNOSTICS if facts is None else OutputKind.FACTS,
        keys=_fact_paths(facts or ""),
    )
    tool = completed(asked, folder)
    texts = {SUBJECT_FILE: subject_text(tool)}
    if not os.path.lexists(folder / CORPUS_FILE):
        texts[CORPUS_FILE] = corpus_text(starter_repos(repos, folder, options.mirrors))
    # A new settings file would hide one that is further up.
    if not any(os.path.lexists(place / SETTINGS_FILE) for place in (folder, *folder.parents)):
        texts[SETTINGS_FILE] = _SETTINGS
    for file, text in texts.items():
        with atomic_write(folder / file, overwrite=False) as stream:
            stream.write(text.encode())
    # The files are there first, so that a trial which cannot be made loses nothing.
    found = _tried(options, folder) if tries else None
    if found and found.best:
        tool = found.applied_to(tool)
        with atomic_write(folder / SUBJECT_FILE) as stream:
            stream.write(subject_text(tool).encode())
    steps = _next_steps(tool, has_defaults=SETTINGS_FILE in texts)
    document = {"name": tool.name, "command": tool.command, "written": [*texts], "next": [*steps]}
    lines = [*_files(tool, list(texts), folder), *_trial(tool, found), *_steps(steps)]
    print_result(as_json, document | {"trial": found and vars(found)}, lines)
    return ExitCode.of(failed=bool(found and found.failures))


def _tried(options: Options, folder: Path) -> "Findings":
    from thrice.cluster.workflows.trial import try_tool

    ours = {"subject": str(folder / SUBJECT_FILE), "corpus": str(folder / CORPUS_FILE)}
    with watched() as display:
        return try_tool(options.model_copy(update=ours | {"vary": False, "edits": False}), display)


def _words(command: tuple[str, ...]) -> tuple[str, ...]:
    """A whole command in one pair of quotes means the same as its words."""
    if len(command) != 1 or os.path.exists(command[0]):
        return command
    try:
        return tuple(shlex.split(command[0]))
    except ValueError as error:
        raise ThriceError(f"The command cannot be split into words: {error}.") from error


def _numbers(text: str) -> tuple[int, ...]:
    ranges = [word.split("-", 1) for word in split_list(text)]
    if not all(end.isdecimal() and int(end) < 256 for ends in ranges for end in ends):
        raise ThriceError(
            f'--exit-codes: "{text}" is not a list of codes. Write it like 0,1 or 0-9.'
        )
    spans = (sorted(map(int, ends)) for ends in ranges)
    return tuple(code for ends in spans for code in range(ends[0], ends[-1] + 1))


def _fact_paths(text: str) -> dict[str, str]:
    paths = {}
    for entry in split_list(text):
        key, _, path = (part.strip() for part in entry.partition("="))
        if key not in FACT_KEYS or not path:
            hint = "Write it like kind=code." if key in FACT_KEYS else suggestion(key, FACT_KEYS)
            raise ThriceError(f'--facts: "{entry}" is not KEY=PATH with a known key. {hint}')
        paths[key] = path
    return paths


def _next_steps(tool: Tool, *, has_defaults: bool) -> dict[str, str]:
    corpus = "" if has_defaults else f" --corpus {CORPUS_FILE}"
    subject = "" if has_defaults else f" --subject {SUBJECT_FILE}"
    steps = {
        f"thrice sweep{subject}{corpus}": "run it cold, warm and warm on each repository",
        "thrice show latest --facts": "see that all is counted as you expect",
        "thrice ceilings pin latest": "pin its memory in ceilings.toml",
    }
    if tool.files or tool.pip:
        older = "HEAD" if tool.files or tool.pip[0].startswith((".", "/")) else "VERSION"
        steps[f"thrice diff {SUBJECT_FILE}@{older} {SUBJECT_FILE}{corpus}"] = "compare two versions"
    return steps | {"thrice report --ceilings ceilings.toml": "write the report"}


def _files(tool: Tool, written: Sequence[str], folder: Path) -> Iterator[Line]:
    yield Line(f"Wrote {', '.join(written)}.", "bold")
    if CORPUS_FILE not in written:
        yield Line(f"Kept the {CORPUS_FILE} that you have.")
    if SETTINGS_FILE not in written:
        yield Line(
            f"Kept the {SETTINGS_FILE} here or above, so the new files are not the defaults."
        )
    yield Line(f"Check in {SUBJECT_FILE} that this is how {tool.name} runs:")
    origins = {"pip": tool.pip, "apt": tool.apt, "files": tool.files}
    yield from (Line(f"  {key:8} {', '.join(values)}") for key, values in origins.items() if values)
    yield Line(f"  command  {' '.join(tool.command)}")
    yield Line(f"  outputs  {', '.join(tool.outputs)}")
    if tool.exit_codes:
        yield Line(f"  exits    {', '.join(map(str, with_ranges(tool.exit_codes)))}")
    if "format" in tool.keys:
        yield Line(f"  format   {tool.keys['format']}")
    if THIS_PROJECT in tool.pip and not any(
        (it / ".git").exists() for it in (folder, *folder.parents)
    ):
        said = "This is not in a git work tree, so all of its files count as the tool's."
        yield Line(said, "yellow")


def _trial(tool: Tool, found: "Findings | None") -> Iterator[Line]:
    if not found:
        return
    if found.best:
        name, best = found.best
        counted = plural(best.count, _NOUNS[best.kind])
        yield Line(f"On {name} it exited with {best.exit_code}, and gave {counted}.", "bold")
        yield from (Line(f"  {example}") for example in best.examples)
        if not best.count:
            yield Line(
                "So its format is a guess. A repository with findings would show it.", "yellow"
            )
        if max(tool.exit_codes) > 1:
            yield Line("Remove from exit_codes any code that means that the tool failed.", "yellow")
    yield from (Line(f"{name}: {reason}", "red") for name, reason in found.failures.items())
    for obstacle in found.obstacles:
        yield from (Line(it, "yellow") for it in f"It could not be tried: {obstacle}".splitlines())
    if not found.best:
        yield Line(
            f"The format and the exit codes in {SUBJECT_FILE} are only the usual ones.", "yellow"
        )


def _steps(steps: Mapping[str, str]) -> Iterator[Line]:
    yield Line("Next:", "bold")
    width = max(map(len, steps))
    yield from (Line(f"  {command:{width}}  # {why}") for command, why in steps.items())
