"""`thrice-graph install`."""

import shlex
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Sequence

from thrice.extractor.agents.changes import Draft
from thrice.extractor.agents.known import AGENTS
from thrice.extractor.agents.rules import NAME, rules
from thrice.extractor.agents.setup import Parts, agents_in, draft_install
from thrice.extractor.commands.common import PASSED
from thrice.extractor.model.errors import GraphError
from thrice.extractor.support.console import confirm, print_json, print_lines

EXAMPLE = "thrice-graph install --agent claude --hooks --yes"


def add_arguments(parser: ArgumentParser) -> None:
    add_shared(parser, "those that have files in REPO")
    parser.add_argument("--no-rules", action="store_true", help="add no agent instructions")
    parser.add_argument("--no-mcp", action="store_true", help="do not add the MCP server")
    parser.add_argument("--hooks", action="store_true", help="add hooks that check each turn")
    parser.add_argument(
        "--command", type=_command, default=NAME, help=f"how to run this tool (default: {NAME})"
    )
    parser.add_argument("--print-rules", action="store_true", help="only print the instructions")


def add_shared(parser: ArgumentParser, default_agents: str) -> None:
    """The arguments that `uninstall` has too."""
    parser.add_argument(
        "repo", metavar="REPO", nargs="?", default=".", help="the repository (default: this folder)"
    )
    parser.add_argument(
        "--agent",
        action="append",
        choices=list(AGENTS),
        help=f"which agent; may be repeated (default: {default_agents})",
    )
    parser.add_argument("--yes", action="store_true", help="write, instead of showing a preview")
    parser.add_argument("--json", action="store_true", help="print one JSON document")


def _command(text: str) -> str:
    try:
        if shlex.split(text) and text.isprintable() and "`" not in text:
            return text.strip()
    except ValueError:
        pass
    raise ArgumentTypeError(f"{text!r} is not a command. Give a program and its first arguments.")


def run(options: Namespace) -> int:
    if options.print_rules:
        text = rules(options.command)
        if options.json:
            print_json({"rules": text})
        else:
            print_lines(text.splitlines())
        return PASSED
    agents = list(dict.fromkeys(options.agent or agents_in(options.repo)))
    parts = Parts(rules=not options.no_rules, mcp=not options.no_mcp, hooks=options.hooks)
    if not any(AGENTS[name].hooks for name in agents) and (parts.hooks or not parts.rules):
        raise GraphError(
            "agents-md takes rules only, and no server or hooks. Name your agent with --agent."
        )
    return carry_out(draft_install(options.repo, agents, parts, options.command), agents, options)


def carry_out(draft: Draft, agents: Sequence[str], options: Namespace) -> int:
    changes, agreed = draft.changes(), options.yes
    if changes and not agreed and not options.json:
        print_lines([line.expandtabs() for it in changes for line in it.diff()])
        agreed = confirm("Make these changes?")
    if agreed:
        draft.apply()
    if options.json:
        rows = [
            {"file": it.file, "action": it.action, "diff": "\n".join(it.diff())} for it in changes
        ]
        print_json({"agents": agents, "applied": agreed, "changes": rows})
    elif not changes:
        print_lines(["nothing to change"])
    elif agreed:
        print_lines([f"{it.action}d {it.file}" for it in changes])
    else:
        print_lines(["nothing was written. Add --yes to make these changes."])
    return PASSED
