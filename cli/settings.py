"""Options that commands share: from flags, THRICE_* variables and thrice.toml, in that order."""

import functools
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import click
from pydantic import BaseModel, ValidationError

from thrice.checks.base import flag_for
from thrice.cluster.options import Options
from thrice.results.errors import ThriceError
from thrice.results.support.locations import anchored, parse_mirrors
from thrice.results.support.userfiles import cause_of, read_file

SETTINGS_FILE = "thrice.toml"

R = TypeVar("R")
M = TypeVar("M", bound=BaseModel)

_SHARED: dict[str, dict[str, Any]] = {
    "corpus": {
        "metavar": "NAME|FILE",
        "help": "The repositories to run on: quick, python, full, large, tokens or a corpus file. "
        "[default: quick, unless the command names another]",
    },
    "repos": {"metavar": "A,B", "help": "Run only on these repositories of the corpus."},
    "subject": {
        "metavar": "NAME|FILE[@VERSION]",
        "help": "The tool to run: graph, mypy, ruff, black, enola, ctags or a subject file. "
        "[default: graph]",
    },
    "memory": {"metavar": "SIZE", "help": "The memory limit of each job. [default: 2GiB]"},
    "disk": {"metavar": "SIZE", "help": "The disk space that each job may use. [default: 32GiB]"},
    "cpus": {"metavar": "N", "help": "The number of physical cores for each job. [default: 1]"},
    "slots": {
        "metavar": "N",
        "help": "The most jobs that run at once on one machine. [default: all that fit]",
    },
    "timeout": {"metavar": "SECONDS", "help": "The time limit of each run. [default: 900]"},
    "sandbox": {
        "type": click.Choice(["auto", "docker", "process"]),
        "help": "Run each job in a container, or as a plain process with no isolation. auto means "
        "Docker, except that graph also runs on a machine without it. [default: auto]",
    },
    "probe": {
        "is_flag": True,
        "help": "Measure the heap. Turn this off when you measure time. [default: on]",
    },
    "instructions": {
        "is_flag": True,
        "help": "Also count each run's instructions, which can take 25 times as long or more.",
    },
    "vary": {
        "is_flag": True,
        "help": "Add a run with another path, hash seed, locale, time zone and file times, which "
        "must give the same output.",
    },
    "edits": {
        "is_flag": True,
        "help": "Also change some files, and require a warm run to equal a cold one.",
    },
    "address": {
        "metavar": "FILE|URL",
        "help": "The cluster to run on: its cluster file, or its Ray dashboard.",
    },
    "store": {
        "metavar": "DIR|s3://...",
        "help": "Where sweeps are kept. [default: thrice/store in your data directory]",
    },
    "store_patience": {
        "metavar": "SECONDS",
        "help": "How long to wait at the end for a store that is down. [default: 600]",
    },
    "mirror": {
        "metavar": "PREFIX=TARGET",
        "multiple": True,
        "help": "Fetch URLs that start with PREFIX from TARGET. Can be repeated.",
    },
    "base_image": {
        "metavar": "IMAGE",
        "help": "The Docker image that subjects are built on. [default: python:3.13-slim]",
    },
    "registry": {"metavar": "HOST", "help": "The registry to pull the default base image from."},
}
JOB_OPTIONS = tuple(_SHARED)

FILE = click.Path(dir_okay=False, path_type=Path)
CEILINGS_FILE = Path("ceilings.toml")
accept_option = click.option(
    "--accept", type=FILE, envvar="THRICE_ACCEPT", help="Let the changes that this file lists pass."
)
markdown_option = click.option(
    "--markdown", "as_markdown", is_flag=True, help="Print Markdown for a pull-request comment."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")


def with_options(*names: str) -> Callable[[Callable[..., R]], Callable[..., R]]:
    """Give a command these shared flags, and pass it the result as `options`."""

    def decorate(command: Callable[..., R]) -> Callable[..., R]:
        @functools.wraps(command)
        def wrapped(**arguments: Any) -> R:
            given = {name: arguments.pop(name) for name in names}
            return command(options=resolve(given), **arguments)

        for name in reversed(names):
            flag, settings = name.replace("_", "-"), _SHARED[name]
            spelled = f"--{flag}/--no-{flag}" if settings.get("is_flag") else f"--{flag}"
            default = () if settings.get("multiple") else None
            add = click.option(
                spelled, envvar=f"THRICE_{name.upper()}", default=default, **settings
            )
            wrapped = add(wrapped)
        return wrapped

    return decorate


def split_list(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(word.strip() for word in text.split(",") if word.strip()))


def resolve(flags: dict[str, Any]) -> Options:
    given = {name: value for name, value in flags.items() if value not in (None, ())}
    saved = _from_file(Path.cwd())
    if "repos" in given:
        given["repos"] = split_list(given["repos"])
    if "mirror" in given:
        given["mirrors"] = saved.get("mirrors", {}) | parse_mirrors(given.pop("mirror"))
    options = from_flags(Options, saved | given)
    # The file holds defaults, and a resumed sweep's own options come before those.
    return Options.model_construct(set(given), **dict(options))


def from_flags(model: type[M], values: Mapping[str, object]) -> M:
    try:
        return model.model_validate(values)
    except ValidationError as error:
        problems = (f"{flag_for(str(it['loc'][0]))}: {cause_of(it)}" for it in error.errors())
        raise ThriceError("\n".join(problems)) from error


def _from_file(folder: Path) -> dict[str, Any]:
    """The nearest thrice.toml, here or above. Its relative paths start at the file."""
    candidates: Iterable[Path] = (place / SETTINGS_FILE for place in (folder, *folder.parents))
    path = next((candidate for candidate in candidates if candidate.is_file()), None)
    if not path:
        return {}
    options, home = read_file(path, Options), path.parent
    saved = options.model_dump(include=options.model_fields_set)
    for key in saved.keys() & {"corpus", "subject"}:
        if (home / saved[key].partition("@")[0]).is_file():
            saved[key] = str(home / saved[key])
    if options.store:
        saved["store"] = anchored(options.store, home)
    saved["mirrors"] = {prefix: anchored(url, home) for prefix, url in options.mirrors.items()}
    return saved


def required_address(options: Options) -> str:
    if not options.address:
        raise ThriceError("Name the cluster with --address or THRICE_ADDRESS.")
    return options.address
