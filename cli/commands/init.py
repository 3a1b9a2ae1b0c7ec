"""The command that sets thrice up for a new tool."""

import os
import shlex
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import click

from thrice.cli.output import print_result
from thrice.cli.settings import SETTINGS_FILE, json_option, split_list, with_options
from thrice.cluster.options import Options
from thrice.corpus.starter import corpus_text, starter_repos
from thrice.images.starter import THIS_PROJECT, Tool, completed, subject_text
from thrice.results.errors import ThriceError, suggestion
from thrice.results.formats.facts import FACT_KEYS
from thrice.results.records.shape import HeapProbe
from thrice.results.records.sweep import ExitCode
from thrice.results.report.blocks import Line
from thrice.results.support.disk import atomic_write

# Not NAME.toml, which many tools read as their own settings.
SUBJECT_FILE = "subject.toml"
CORPUS_FILE = "corpus.toml"

_SETTINGS = f"""\
# Defaults for thrice's options, in this folder and below.
format = 1
subject = "{SUBJECT_FILE}"
corpus = "{CORPUS_FILE}"
"""


@click.command("init")
@click.argument("command", metavar="[-- COMMAND...]", nargs=-1)
@click.option("--name", metavar="NAME", help="[default: that of the package or the script]")
@click.option("--pip", metavar="REQUIREMENT", multiple=True, help="Install this. Can be repeated.")
@click.option("--apt", metavar="PACKAGE", multiple=True, help="Install this. Can be repeated.")
@click.option("--script", metavar="FILE", help="The tool is this one file.")
@click.option(
    "--output",
    "outputs",
    metavar="PATH",
    multiple=True,
    help="A file that it writes in the repository, facts first. Can be repeated. [default: stdout]",
)
@click.option("--exit-codes", metavar="0,1", default="0", help="Those that mean success.")
@click.option(
    "--facts",
    metavar="KEY=PATH,...",
    default="",
    help=f"Where a JSON line of the output has its {', '.join(FACT_KEYS)}.",
)
@click.option(
    "--heap",
    type=click.Choice(["malloc", "none"]),
    default="malloc",
    show_default=True,
    help="none is for a tool with its own allocator, whose RSS is then used.",
)
@click.option(
    "--repo",
    "repos",
    metavar="NAME|DIR|URL",
    multiple=True,
    help="For the corpus: a shipped repository, a folder or a git URL. Can be repeated.",
)
@with_options("mirror")
@json_option
def command(
    command: tuple[str, ...],
    name: str | None,
    pip: tuple[str, ...],
    apt: tuple[str, ...],
    script: str | None,
    outputs: tuple[str, ...],
    exit_codes: str,
    facts: str,
    heap: str,
    repos: tuple[str, ...],
    options: Options,
    as_json: bool,
) -> ExitCode:
    """Write a subject file and a small corpus for your own tool.

    With no flags, the tool is the Python project or the one script in this folder. COMMAND runs it,
    with {repo} for the repository. No file is overwritten.

    \b
    thrice init
    thrice init --pip pyflakes --exit-codes 0,1 -- pyflakes {repo}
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
        facts=_fact_paths(facts),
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
    steps = _next_steps(tool, has_defaults=SETTINGS_FILE in texts)
    document = {"name": tool.name, "command": tool.command, "written": [*texts], "next": [*steps]}
    print_result(as_json, document, _lines(tool, list(texts), steps, folder))
    return ExitCode.PASS


def _words(command: tuple[str, ...]) -> tuple[str, ...]:
    """A whole command in one pair of quotes means the same as its words."""
    if len(command) != 1 or os.path.exists(command[0]):
        return command
    try:
        return tuple(shlex.split(command[0]))
    except ValueError as error:
        raise ThriceError(f"The command cannot be split into words: {error}.") from error


def _numbers(text: str) -> tuple[int, ...]:
    if not all(word.isdecimal() and int(word) < 256 for word in split_list(text)):
        raise ThriceError(f'--exit-codes: "{text}" is not a list of codes. Write it like 0,1.')
    return tuple(map(int, split_list(text)))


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
        "thrice show latest --facts": "see that the facts are counted as you expect",
        "thrice ceilings pin latest": "pin its memory in ceilings.toml",
    }
    if tool.files or tool.pip:
        older = "HEAD" if tool.files or tool.pip[0].startswith((".", "/")) else "VERSION"
        steps[f"thrice ab {SUBJECT_FILE}@{older} {SUBJECT_FILE}{corpus}"] = "compare two versions"
    return steps | {"thrice report --ceilings ceilings.toml": "write the report"}


def _lines(
    tool: Tool, written: Sequence[str], steps: Mapping[str, str], folder: Path
) -> Iterator[Line]:
    yield Line(f"Wrote {', '.join(written)}.", "bold")
    if CORPUS_FILE not in written:
        yield Line(f"Kept the {CORPUS_FILE} that you have.")
    if SETTINGS_FILE not in written:
        yield Line(f"Kept the {SETTINGS_FILE} here or above, so the new files are no defaults.")
    yield Line(f"Check in {SUBJECT_FILE} that this is how {tool.name} runs:")
    origins = {"pip": tool.pip, "apt": tool.apt, "files": tool.files}
    yield from (Line(f"  {key:8} {', '.join(values)}") for key, values in origins.items() if values)
    yield Line(f"  command  {' '.join(tool.command)}")
    yield Line(f"  outputs  {', '.join(tool.outputs)}")
    if THIS_PROJECT in tool.pip and not any(
        (it / ".git").exists() for it in (folder, *folder.parents)
    ):
        said = "This is not in a git work tree, so all of its files count as the tool's."
        yield Line(said, "yellow")
    yield Line("Next:", "bold")
    width = max(map(len, steps))
    yield from (Line(f"  {command:{width}}  # {why}") for command, why in steps.items())
