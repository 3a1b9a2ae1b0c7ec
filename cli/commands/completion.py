"""Shell completion. A parameter's metavar says what it takes, so a new command needs no entry."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path

import click
from click.shell_completion import (
    CompletionItem,
    FishComplete,
    add_completion_class,
    get_completion_class,
)

from thrice.checks import CHECKS
from thrice.checks.expectations import DESCRIBED_CORPUS
from thrice.checks.three_runs import ThreeRuns
from thrice.cli.settings import SETTINGS_FILE, resolve
from thrice.cluster.options import Options
from thrice.corpus import files as corpora
from thrice.corpus.starter import shipped_repos
from thrice.images import recipe as subjects
from thrice.results.errors import ThriceError, explained
from thrice.results.store.sweeps import Store, open_store
from thrice.results.support.text import printable
from thrice.results.support.userfiles import read_text

MOST_SWEEPS = 50

Completer = Callable[[click.Context, str], Iterable[CompletionItem]]


@click.command("completion")
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def command(context: click.Context, shell: str) -> None:
    """Print the script that completes commands, flags, sweeps, subjects and corpora.

    \b
    thrice completion bash > ~/.local/share/bash-completion/completions/thrice
    """
    script = get_completion_class(shell)
    assert script
    click.echo(script(context.find_root().command, {}, "thrice", "_THRICE_COMPLETE").source())


class _Fish(FishComplete):
    """click's own script cuts a value at its first comma, and `--repos a,b` has one."""

    source_template = """\
function %(complete_func)s
    for item in (env %(complete_var)s=fish_complete COMP_WORDS=(commandline -cp) \\
            COMP_CWORD=(commandline -t) %(prog_name)s)
        set -l parts (string split --max 1 , -- $item)
        switch "$parts[1]"
            case dir
                __fish_complete_directories $parts[2]
            case file
                __fish_complete_path $parts[2]
            case plain
                printf '%%s\\n' $parts[2]
        end
    end
end

complete --no-files --keep-order --command %(prog_name)s --arguments "(%(complete_func)s)"
"""

    def format_completion(self, item: CompletionItem) -> str:
        about = " ".join((item.help or "").split())
        return f"{item.type},{item.value}" + (f"\t{about}" if about else "")


def complete_values(command: click.Command) -> None:
    """Teach the parameters of a command, and of those below it, to complete their values."""
    add_completion_class(_Fish)
    for parameter in command.params:
        if completer := _completer_of(parameter):
            parameter.shell_complete = partial(_quietly, completer)  # type: ignore[method-assign]
    for child in command.commands.values() if isinstance(command, click.Group) else ():
        complete_values(child)


def _completer_of(parameter: click.Parameter) -> Completer | None:
    by_name: dict[str | None, Completer] = {
        "subject": _subjects,
        "corpus": _corpora,
        "repo": _recorded_repos,
    }
    by_metavar: dict[str, Completer] = {
        "SWEEP": _sweeps,
        "RELEASE": _releases,
        "SUBJECT": _subjects,
        "NAME|DIR|URL": _starter_repos,
        "FILE": lambda _, typed: [CompletionItem(typed, type="file")],
        "DIR": _folders,
        "DIR|s3://": _folders,
    }
    if "--repos" in parameter.opts:
        return _repos
    return by_name.get(parameter.name) or by_metavar.get((parameter.metavar or "").strip("[]."))


def _quietly(completer: Completer, context: click.Context, typed: str) -> list[CompletionItem]:
    """An error would land in the middle of the line that is being typed."""
    with suppress(ThriceError), explained():
        return list(completer(context, typed))
    return []


def _options(context: click.Context) -> Options:
    given = {name: context.params.get(name) for name in ("store", "corpus")}
    return resolve({name: value for name, value in given.items() if isinstance(value, str)})


def _local_store(context: click.Context) -> Store | None:
    """A key press must not wait for a bucket."""
    location = _options(context).store
    return None if "://" in (location or "") else open_store(location)


def _starting_with(typed: str, words: Iterable[str]) -> list[CompletionItem]:
    return [CompletionItem(word) for word in words if word.startswith(typed)]


def _folders(_: click.Context, typed: str) -> list[CompletionItem]:
    return [CompletionItem(typed, type="dir")]


def _sweeps(context: click.Context, typed: str) -> Iterable[CompletionItem]:
    yield from _starting_with(typed, ["latest"])
    if store := _local_store(context):
        ids = [it for it in sorted(store.backend.folders("sweeps")) if it.startswith(typed)]
        for sweep_id in ids[::-1][:MOST_SWEEPS]:
            with suppress(ThriceError):
                plan = store.plan(sweep_id)
                yield CompletionItem(sweep_id, help=printable(f"{plan.command} {plan.subject}"))


def _releases(context: click.Context, typed: str) -> list[CompletionItem]:
    store = _local_store(context)
    return _starting_with(typed, ["latest", *reversed(store.release_ids() if store else [])])


def _shipped_or_files(shipped: Path, mark: str, typed: str) -> list[CompletionItem]:
    """Shipped names, and the TOML files that hold `mark`. Failing those, the shell's own paths."""
    words = sorted(path.stem for path in shipped.glob("*.toml"))
    folder = typed[: typed.rfind("/") + 1]
    for path in sorted(Path(folder).expanduser().glob("*.toml")):
        with suppress(ThriceError):
            if path.name != SETTINGS_FILE and mark in read_text(path):
                words.append(folder + path.name)
    return _starting_with(typed, words) or [CompletionItem(typed, type="file")]


def _subjects(_: click.Context, typed: str) -> list[CompletionItem]:
    return _shipped_or_files(subjects.SHIPPED, "outputs", typed)


def _corpora(_: click.Context, typed: str) -> list[CompletionItem]:
    return _shipped_or_files(corpora.SHIPPED, "[[repo]]", typed)


def _repos(context: click.Context, typed: str) -> list[CompletionItem]:
    options, file = _options(context), context.params.get("file")
    kind = CHECKS.get(context.command.name or "")
    check = kind() if kind and kind.file_option else ThreeRuns()
    if isinstance(file, Path):
        check = check.with_file(file)
    if context.command.name == "release":
        options = options.with_default_corpus(DESCRIBED_CORPUS)
    names = check.own_jobs() or [repo.name for repo in corpora.load_corpus(options.corpus).repos]
    *chosen, _ = typed.split(",")
    return _starting_with(typed, (",".join([*chosen, it]) for it in names if it not in chosen))


def _recorded_repos(context: click.Context, typed: str) -> list[CompletionItem]:
    store, reference = _local_store(context), context.params.get("reference")
    if not store or not isinstance(reference, str):
        return []
    return _starting_with(typed, sorted(store.recorded_names(store.resolve(reference))))


def _starter_repos(context: click.Context, typed: str) -> list[CompletionItem]:
    return _starting_with(typed, shipped_repos()) or _folders(context, typed)
