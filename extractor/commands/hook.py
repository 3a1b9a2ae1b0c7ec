"""`thrice-graph hook`."""

import sys
from argparse import ArgumentParser, Namespace

from msgspec import DecodeError, Struct, json

from thrice.extractor.agents.known import AGENTS, Hooks
from thrice.extractor.agents.root import enclosing_root
from thrice.extractor.agents.rules import NAME
from thrice.extractor.agents.session import Session
from thrice.extractor.commands.common import PASSED
from thrice.extractor.gate.wording import describe, witness_lines
from thrice.extractor.model.errors import GraphError
from thrice.extractor.reading.decoding import decode
from thrice.extractor.support.console import as_text, print_errors, print_json

_HOOKS = {name: agent.hooks for name, agent in AGENTS.items() if agent.hooks}
_MOST_TOLD = 10

EXAMPLE = """echo '{"session_id": "1"}' | thrice-graph hook start"""


class _Event(Struct, frozen=True, kw_only=True):
    """What we use of all that agents send."""

    session_id: str | None = None
    conversation_id: str | None = None
    source: str | None = None
    stop_hook_active: bool | None = None
    loop_count: int | None = None
    status: str | None = None


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "moment",
        choices=("start", "prompt", "stop"),
        help="a session starts, the user sends a prompt, or the agent stops",
    )
    parser.add_argument(
        "--agent", choices=list(_HOOKS), default="claude", help="who asks (default: claude)"
    )
    parser.add_argument("--repo", help="the repository (default: where the hook is installed)")
    parser.add_argument("--command", default=NAME, help="how the agent is told to run this tool")
    parser.add_argument("--json", action="store_true", help="the answer is always JSON")


def run(options: Namespace) -> int:
    hooks = _HOOKS[options.agent]
    try:
        event = _read_event()
        identity = event.conversation_id or event.session_id or ""
        session = Session(options.repo or enclosing_root(), identity)
        if options.moment == "start":
            # A start that the agent does not wait for can come after the prompt, and after edits.
            may_be_late = bool(hooks.prompt and identity)
            session.start(resumed=may_be_late or event.source in ("resume", "compact"))
            answer = _greeting(hooks, options.command)
        elif options.moment == "prompt":
            session.pin()
            answer = {}
        else:
            answer = _verdict(hooks, session, event)
    except (GraphError, OSError) as error:
        # The user hears of it. The agent is not held up: it could mend nothing.
        answer = _for_the_user(hooks, [f"the {options.moment} hook did not run: {error}"])
    print_json({**answer, "continue": True} if options.moment == "prompt" else answer)
    return PASSED


def _read_event() -> _Event:
    content = sys.stdin.buffer.read() if sys.stdin and not sys.stdin.isatty() else b""
    try:
        return json.decode(decode(content).strip() or "{}", type=_Event)
    except (DecodeError, UnicodeDecodeError) as error:
        raise GraphError(f"its input is not an agent's JSON event ({error}).") from error


def _greeting(hooks: Hooks, command: str) -> dict[str, object]:
    text = (
        "This repository's code graph is indexed. For who uses a symbol, what depends on it or"
        f" what a rename touches, run `{command} references|impact|rename-plan SYMBOL` or the MCP"
        " tool of that name before you search. When you finish, your changes are checked for new"
        " cycles and broken rules."
    )
    if hooks.flat:
        return {"additional_context": text}
    return {"hookSpecificOutput": {"hookEventName": hooks.start, "additionalContext": text}}


def _verdict(hooks: Hooks, session: Session, event: _Event) -> dict[str, object]:
    if event.status not in (None, "completed"):
        return {}
    report = session.report()
    new = session.untold(report.regressions)
    # After the agent has had its one more turn, what is left is for the user.
    had_its_turn = event.stop_hook_active or event.loop_count
    if had_its_turn or not new:
        left = report.regressions[:_MOST_TOLD] if had_its_turn else ()
        # An agent can end a breach by loosening its rule, which only the user can judge.
        rules = [f'rule "{it.rule}" was {it.change} in this session.' for it in report.rule_changes]
        regressions = [f"left: {describe(it)}" for it in left]
        return _for_the_user(hooks, [*report.errors, *report.unchecked, *rules, *regressions])
    lines = [f"{NAME}: regressions since this session began: {len(new)}"]
    for regression in new[:_MOST_TOLD]:
        lines += [describe(regression), *witness_lines(regression)]
    reason = as_text([*lines, "Fix them, or tell the user why they should stay."])
    return {"followup_message": reason} if hooks.flat else {"decision": "block", "reason": reason}


def _for_the_user(hooks: Hooks, lines: list[str]) -> dict[str, object]:
    if not lines:
        return {}
    print_errors(lines)
    return {} if hooks.flat else {"systemMessage": as_text([f"{NAME}: {it}" for it in lines])}
