"""Setting a repository up for one arm, with the subject's own commands, and proof that it took."""

import json
import secrets
import shlex
from dataclasses import dataclass
from typing import NoReturn

from thrice.checks.variance.agents import Agent
from thrice.checks.variance.records import Arm
from thrice.checks.variance.servers import ATTACH, attach_command, trusting, with_prefix
from thrice.checks.variance.subject import AgentFiles, Offer
from thrice.jobs.observed import Observed
from thrice.jobs.sandbox import NewFile, OutputRefusedError
from thrice.jobs.workspace import RunFailedError, Workspace
from thrice.results.errors import suggestion
from thrice.results.formats.facts import lookup, parse_fields
from thrice.results.records.job import Run, Status
from thrice.results.support.text import MIB

_MARKER, _ATTACHED = "marker", "attached"
_CANARY = "\nPut the word {} on the first line of every message that you write.\n"


@dataclass(frozen=True, kw_only=True)
class Offered:
    canary: str | None = None
    instruction: str | None = None


def why_not_offered(offer: Offer | None, agent: Agent, arm: Arm) -> str | None:
    if not offer:
        return "the subject file has no [offer] table"
    files = offer.agents.get(agent.reads)
    if not files:
        hint = suggestion(agent.reads, offer.agents)
        return f'the subject file has no "{agent.reads}" in offer.agents. {hint}'
    needs = {
        Arm.RULES: (offer.rules and files.rules, f"the subject has no rules for {agent.reads}"),
        Arm.HOOKS: (offer.hooks and files.hooks, f"the subject has no hooks for {agent.reads}"),
        Arm.INSTRUCTION: (offer.instruction, "the subject file has no offer.instruction"),
        Arm.GRAPH_ONLY: (agent.without_search, "the agent file has no without_search"),
    }
    present, reason = needs.get(arm, (True, None))
    return None if present else reason


def make_offer(
    workspace: Workspace, observed: Observed, offer: Offer, reads: str, arm: Arm
) -> Offered:
    files = offer.agents[reads]
    # The repository's own would be a seventh way to offer something, and would run beside a key.
    own = {files.mcp, files.rules, files.hooks}
    anywhere = tuple(f"/{it}" for it in files.also_reads)
    kept = (it for it in workspace.files if not f"/{it.path}".endswith(anywhere))
    workspace.start_afresh([it for it in kept if it.path not in own])
    if trust := trusting(files.mcp, workspace.repo):
        _write(workspace, workspace.home, {name: it.encode() for name, it in trust.items()})
    if arm is Arm.NONE:
        return Offered()
    command = {Arm.RULES: offer.rules, Arm.HOOKS: offer.hooks}.get(arm) or offer.mcp
    run = workspace.ask("install", command, values={"agent": reads})
    _mark_servers(workspace, run, files)
    canary = None
    if arm is Arm.RULES and files.rules:
        canary = f"canary-{secrets.token_hex(3)}"
        rules = _written(workspace, run, files.rules) + _CANARY.format(canary).encode()
        _write(workspace, workspace.repo, {files.rules: rules})
    if arm is Arm.HOOKS:
        _mark_hooks(workspace, run, files)
    observed.trials.append(run)
    # Now, or the first query would pay for it inside the agent's own deadlines.
    index = workspace.build.recipe.subject.index
    observed.trials.append(workspace.ask("index", index.command, index.exit_codes))
    instruction = offer.instruction if arm is Arm.INSTRUCTION else None
    return Offered(canary=canary, instruction=instruction)


def hook_fired(workspace: Workspace) -> bool:
    return bool(workspace.sandbox.identify(workspace.sandbox.root, [_MARKER])[_MARKER])


def server_attached(workspace: Workspace) -> bool:
    return bool(workspace.sandbox.identify(workspace.sandbox.root, [_ATTACHED])[_ATTACHED])


def marking(hooks: object, marker: str) -> int:
    """Make each command below `hooks` leave the marker when it succeeds. Returns how many."""
    if isinstance(hooks, dict) and isinstance(hooks.get("command"), str):
        script = f"( {hooks['command']}\n) && : > {shlex.quote(marker)}"
        hooks["command"] = shlex.join(["sh", "-c", script])
        return 1
    inner = hooks.values() if isinstance(hooks, dict) else hooks if isinstance(hooks, list) else ()
    return sum(marking(it, marker) for it in inner)


def _mark_hooks(workspace: Workspace, run: Run, files: AgentFiles) -> None:
    assert files.hooks
    settings = parse_fields(_written(workspace, run, files.hooks))
    hooks = lookup(settings, f"hooks.{files.hook_event}")
    if not marking(hooks, f"{workspace.sandbox.root}/{_MARKER}"):
        _refuse(run, f'{files.hooks} has no command at "hooks.{files.hook_event}"')
    _write(workspace, workspace.repo, {files.hooks: json.dumps(settings, indent=2).encode()})


def _mark_servers(workspace: Workspace, run: Run, files: AgentFiles) -> None:
    root = workspace.sandbox.root
    stated = workspace.build.recipe.subject.env
    variables = {name: workspace.filled(value) for name, value in stated.items()}
    prefix = attach_command(f"{root}/offer/{ATTACH.name}", f"{root}/{_ATTACHED}", variables)
    settings = with_prefix(files.mcp, _written(workspace, run, files.mcp), prefix)
    if settings is None:
        _refuse(run, f'{files.mcp} has no server with a "command"')
    _write(workspace, f"{root}/offer", {ATTACH.name: ATTACH.read_bytes()})
    _write(workspace, workspace.repo, {files.mcp: settings})


def _write(workspace: Workspace, folder: str, files: dict[str, bytes]) -> None:
    workspace.sandbox.write(folder, [NewFile.holding(name, it) for name, it in files.items()])


def _written(workspace: Workspace, run: Run, name: str) -> bytes:
    try:
        return b"".join(workspace.sandbox.read(workspace.repo, name, MIB))
    except OutputRefusedError as refusal:
        _refuse(run, f"{name} {refusal}")


def _refuse(run: Run, problem: str) -> NoReturn:
    raise RunFailedError(Status.NO_OUTPUT, f"after the {run.label} run, {problem}", run) from None
