"""`thrice-graph history`."""

import os
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable

from thrice.extractor.commands.columns import columns
from thrice.extractor.commands.common import (
    COULD_NOT_BE_DONE,
    NOT_COMPARABLE,
    PASSED,
    count,
    print_result,
)
from thrice.extractor.history.entries import describe
from thrice.extractor.history.questions import LATEST, NOW, appearances, difference, log
from thrice.extractor.history.recording import record_state
from thrice.extractor.history.store import HISTORY_FOLDER, History, Record
from thrice.extractor.indexing.output import require_folder
from thrice.extractor.model.errors import GraphError
from thrice.extractor.support.console import print_errors

_Action = Callable[[Namespace, History], int]
_LIMIT = 100

EXAMPLE = "thrice-graph history record . --label v1"


def add_arguments(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(required=True, metavar="ACTION")

    def add(name: str, action: _Action, purpose: str, example: str) -> ArgumentParser:
        epilog = f"Example: thrice-graph history {name} {example}"
        it = actions.add_parser(name, help=purpose, description=purpose, epilog=epilog)
        it.set_defaults(action=action, folder=None)
        it.add_argument("--repo", default=".", help="the repository (default: this folder)")
        it.add_argument(
            "--history", metavar="DIR", help=f"the records' folder (default: REPO/{HISTORY_FOLDER})"
        )
        it.add_argument("--json", action="store_true", help="print one JSON document")
        if action in (_record, _log):
            it.add_argument("folder", metavar="REPO", nargs="?", help="the same as --repo")
        else:
            limit = f"list at most N (default: {_LIMIT})"
            it.add_argument("--limit", type=count, default=_LIMIT, metavar="N", help=limit)
        return it

    record = add("record", _record, "index the repository, and save a record of it", ". --label v1")
    record.add_argument("--label", type=_label, help="a name for the record")
    add("log", _log, "list the records", ".")
    diff = add(
        "diff", _diff, "list the facts and findings that were added and removed", "v1 latest"
    )
    diff.add_argument("one", metavar="A", help=f"a number, label, commit or `{LATEST}`")
    diff.add_argument(
        "other",
        metavar="B",
        nargs="?",
        default=NOW,
        help="a second record (default: the present files)",
    )
    first = add("first", _first, "say when a fact or finding first appeared", "symbol Cart.add")
    first.add_argument("words", metavar="WORD", nargs="+", help="words from its line in `diff`")


def _label(text: str) -> str:
    if not text.strip() or not text.isprintable() or text.isdecimal() or text in (LATEST, NOW):
        raise ArgumentTypeError(f"{text!r} cannot name a record. Try one like v1.2.")
    return text


def run(options: Namespace) -> int:
    options.repo = options.folder or options.repo
    require_folder(options.repo)
    place = options.history or os.path.join(options.repo, HISTORY_FOLDER)
    if not options.history and os.path.islink(place):
        raise GraphError(f"{place}: is a link. Move it away, or name its folder with --history.")
    action: _Action = options.action
    return action(options, History(place))


def _record(options: Namespace, history: History) -> int:
    done = record_state(options.repo, history, options.label)
    record = done.record
    text = (
        f"recorded {_name(record)}: facts: {record.facts}, findings: {record.findings};"
        f" {record.added} added, {record.removed} removed"
        if done.is_new
        else f"nothing has changed since record {_name(record)}"
    )
    _show(options, done, [text], [done.warning] if done.warning else [])
    return PASSED


def _log(options: Namespace, history: History) -> int:
    answer = log(history)
    heading = ("record", "time", "commit", "facts", "findings", "change", "label")
    rows = [
        (
            it.number,
            it.time,
            (it.commit or "-")[:10],
            it.facts,
            it.findings,
            f"+{it.added} -{it.removed}" if it.parent else "whole",
            it.label or "",
        )
        for it in answer.records
    ]
    lines = [*(columns([heading, *rows]) if rows else ()), f"records: {len(rows)}"]
    _show(options, answer, lines, answer.unreadable)
    return COULD_NOT_BE_DONE if answer.unreadable else PASSED


def _diff(options: Namespace, history: History) -> int:
    answer = difference(options.repo, history, options.one, options.other, options.limit)
    lines = [
        *(f"- {describe(it)}" for it in answer.removed),
        *(f"+ {describe(it)}" for it in answer.added),
        *([f"only {options.limit} each way are shown. Raise --limit."] * answer.truncated),
        f"facts: {answer.facts_added} added, {answer.facts_removed} removed;"
        f" findings: {answer.findings_added} added, {answer.findings_removed} removed",
    ]
    warning = "not comparable: the extractor or its config differs, and may be the cause."
    _show(options, answer, lines, [] if answer.comparable else [warning])
    return PASSED if answer.comparable else NOT_COMPARABLE


def _first(options: Namespace, history: History) -> int:
    words = os.fsencode(" ".join(options.words)).decode(errors="replace").split()
    answer = appearances(history, words, options.limit)
    lines = []
    for it in answer.matches:
        when = f"  first in record {_name(it.first)}, {it.first.time}"
        when += ", where the extractor changed too" * it.extractor_changed
        when += f"; gone since record {_name(it.gone_since)}" if it.gone_since else ""
        lines += [describe(it.entry), when]
    shown = f", shown: {len(answer.matches)}" * answer.truncated
    _show(options, answer, [*lines, f"matches: {answer.total_count}{shown}"], answer.unreadable)
    return COULD_NOT_BE_DONE if answer.unreadable else PASSED


def _name(record: Record) -> str:
    names = ", ".join(filter(None, (record.label, (record.commit or "")[:10])))
    return f"{record.number} ({names})" if names else str(record.number)


def _show(options: Namespace, answer: object, lines: list[str], warnings: list[str]) -> None:
    print_errors(warnings)
    print_result(options, answer, lines)
