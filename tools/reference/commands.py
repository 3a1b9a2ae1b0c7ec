"""The pages of all commands and options, from the parsers of the two programs."""

import argparse
import inspect
import re
from collections.abc import Iterator

import click

from thrice.cli.main import thrice
from thrice.cli.settings import JOB_OPTIONS
from thrice.extractor.commands import COMMANDS
from thrice.extractor.commands.cli import parser_for
from tools.reference.markdown import code, link_to, page, sentence, table

_HEADINGS = ("option", "default", "variable", "meaning")
_SHARED = "Options for running jobs"


def harness_commands(name: str = "thrice", group: click.Group = thrice) -> dict[str, click.Command]:
    """By the words that start each, such as `thrice ceilings pin`."""
    found: dict[str, click.Command] = {}
    for word, command in sorted(group.commands.items()):
        if isinstance(command, click.Group):
            found |= harness_commands(f"{name} {word}", command)
        else:
            found[f"{name} {word}"] = command
    return found


def graph_commands() -> dict[str, argparse.ArgumentParser]:
    """The same for `thrice-graph`, whose parser knows only the command that it is asked for."""
    return {
        parser.prog: parser for name in sorted(COMMANDS) for parser in _leaves(parser_for([name]))
    }


def _leaves(parser: argparse.ArgumentParser) -> Iterator[argparse.ArgumentParser]:
    branches = [it for it in parser._actions if isinstance(it, argparse._SubParsersAction)]
    if not branches:
        yield parser
    for branch in branches:
        purposes = {it.dest: it.help for it in branch._choices_actions}
        for name, child in branch.choices.items():
            child.description = child.description or purposes[name]
            yield from _leaves(child)


def harness_page() -> str:
    commands = harness_commands()
    shared = [it for it in _options(commands["thrice sweep"]) if it.name in JOB_OPTIONS]
    return page(
        "The commands of thrice",
        [
            "`thrice COMMAND --help` prints the same text. The [glossary](../glossary.md) defines "
            "the terms. Where a command takes a SWEEP, give its id, a unique start of the id, or "
            "`latest`.",
            table(
                ("command", "purpose"),
                ((link_to(name), it.get_short_help_str(200)) for name, it in commands.items()),
            ),
            f"## {_SHARED}",
            "An option is taken from its flag, or else from its variable, or else from the nearest "
            "[`thrice.toml`](files.md#settings) in the working directory or above it.",
            table(_HEADINGS, map(_click_row, shared)),
            *(part for name, it in commands.items() for part in _click_section(name, it)),
        ],
    )


def _options(command: click.Command) -> list[click.Option]:
    return [it for it in command.params if isinstance(it, click.Option)]


def _click_section(name: str, command: click.Command) -> Iterator[str]:
    about, _, examples = inspect.cleandoc(command.help or "").partition("\b\n")
    options = _options(command)
    lacking = [it for it in JOB_OPTIONS if it not in {option.name for option in options}]
    runs_jobs = len(lacking) <= 1
    yield f"## {name}"
    yield f"Usage: `{' '.join([name, *command.collect_usage_pieces(click.Context(command))])}`"
    yield about.strip()
    yield examples and f"```text\n{examples}\n```"
    if runs_jobs:
        but = "".join(f", except `--{it}`" for it in lacking)
        yield f"It takes the {link_to(_SHARED.lower())}{but}, and these:"
    own = (it for it in options if not (runs_jobs and it.name in JOB_OPTIONS))
    yield table(_HEADINGS, map(_click_row, own))


def _click_row(option: click.Option) -> tuple[str, str, str, str]:
    record = option.get_help_record(click.Context(click.Command(None)))
    assert record
    meaning, _, written = (option.help or "").partition("[default: ")
    default = written.removesuffix("]") or (str(option.default) if option.show_default else "")
    default = "required" if option.required else default
    return code(record[0]), default, code(str(option.envvar or "")), sentence(meaning)


def graph_page() -> str:
    commands = graph_commands()
    return page(
        "The commands of thrice-graph",
        [
            "`thrice-graph COMMAND --help` prints the same text. The [glossary](../glossary.md) "
            "defines the terms.",
            table(
                ("command", "purpose"),
                ((link_to(name), sentence(it.description or "")) for name, it in commands.items()),
            ),
            *(part for name, it in commands.items() for part in _argparse_section(name, it)),
        ],
    )


def _argparse_section(name: str, parser: argparse.ArgumentParser) -> Iterator[str]:
    actions = [it for it in parser._actions if it.dest != "help"]
    arguments = [_spelled(it) for it in actions if not it.option_strings]
    example = re.sub("^Examples?: ", "", parser.epilog or "")
    yield f"## {name}"
    yield f"Usage: `{' '.join([name, '[OPTIONS]', *arguments])}`"
    yield sentence(parser.description or "")
    yield example and f"```text\n{example}\n```"
    rows = ((code(_spelled(it)), sentence((it.help or "") % vars(it))) for it in actions)
    yield table(("argument or option", "meaning"), rows)


def _spelled(action: argparse.Action) -> str:
    """argparse's own usage differs between releases of Python."""
    value = str(action.metavar or "|".join(map(str, action.choices or ())) or action.dest.upper())
    forms = {0: "", "?": f"[{value}]", "*": f"[{value}...]", "+": f"{value}...", None: value}
    return f"{', '.join(action.option_strings)} {forms.get(action.nargs, value)}".strip()
