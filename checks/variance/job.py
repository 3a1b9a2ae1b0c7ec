"""One trial: offer the graph as its arm says, and let an agent answer in a new conversation."""

import os
from contextlib import suppress
from dataclasses import dataclass, fields
from pathlib import Path

from thrice.checks.variance.agents import FILES, PROMPT, Agent
from thrice.checks.variance.offering import (
    Offered,
    hook_fired,
    make_offer,
    server_attached,
    why_not_offered,
)
from thrice.checks.variance.records import (
    ANSWER_MARK,
    CONVERSATION,
    Arm,
    Conversation,
    Question,
    Study,
    Trial,
)
from thrice.checks.variance.subject import OFFER
from thrice.checks.variance.transcript import read_conversation
from thrice.jobs.errors import UnfitNodeError
from thrice.jobs.observed import Observed
from thrice.jobs.sandbox import NewFile, OutputRefusedError
from thrice.jobs.workspace import RunFailedError, Workspace
from thrice.results.errors import ThriceError, suggestion
from thrice.results.records.job import Run, Status, Unchecked
from thrice.results.support.text import MIB, excerpt

LARGEST_TRANSCRIPT = 64 * MIB
_SHORTEST_KEY = 8

_HOW_TO_ANSWER = (
    "The repository is your working directory. Change no file. End your last message with a line "
    f'"{ANSWER_MARK}", and after it the files that answer the question: one on each line, as paths '
    "from the root of the repository."
)


@dataclass(kw_only=True)
class _AgentsWorkspace(Workspace):
    folder: str
    prompt: str

    def filled(self, text: str) -> str:
        """The prompt goes in last, since a question about /users/{name} means just that."""
        return super().filled(text).replace(FILES, self.folder).replace(PROMPT, self.prompt)


def run_trial(workspace: Workspace, observed: Observed, study: Study) -> None:
    agent, trial = study.agent, study.trial(workspace.name)
    offer = OFFER.of(workspace.build.recipe)
    if reason := why_not_offered(offer, agent, trial.arm):
        observed.unchecked = Unchecked(reason=reason)
        return
    assert offer
    _require_the_key_files(trial.question, workspace)
    keys = keys_of(agent)
    workspace.sandbox.hide(keys.values())
    offered = make_offer(workspace, observed, offer, agent.reads, trial.arm)
    run, failure = _converse(workspace, agent, trial, offered, keys)
    output = b""
    with suppress(OutputRefusedError):
        root = workspace.sandbox.root
        output = b"".join(workspace.sandbox.read(root, "stdout", LARGEST_TRANSCRIPT))
    seen = read_conversation(
        output,
        agent,
        repo=workspace.repo,
        key=trial.question.key,
        used_when=offer.used_when,
        canary=offered.canary,
    )
    if cause := _false_start(seen, failure, output):
        # A wrong key or address would spoil every trial. With no record, resuming tries again.
        raise ThriceError(f"In {trial.name}, the agent did not get to its first turn: {cause}")
    observed.trials.append(run.model_copy(update={"stdout": workspace.blobs.add([output])}))
    ending = {
        "failure": failure and failure.reason,
        "hook_fired": hook_fired(workspace) if trial.arm is Arm.HOOKS else None,
        "server_attached": None if trial.arm is Arm.NONE else server_attached(workspace),
    }
    CONVERSATION.keep(observed, seen.model_copy(update=ending))


def keys_of(agent: Agent) -> dict[str, str]:
    keys = {name: os.environ.get(name, "").strip() for name in agent.key_env}
    if unset := [name for name, value in keys.items() if not value]:
        raise UnfitNodeError(
            f"The agent needs {', '.join(unset)}, which is not set. thrice sends no key anywhere, "
            "so export it where the jobs run: on a cluster, before Ray starts on each node."
        )
    if short := [name for name, value in keys.items() if len(value) < _SHORTEST_KEY]:
        raise UnfitNodeError(
            f"{', '.join(short)} is too short to be told from other text and kept out of the "
            f"records. If any value will do, use one of {_SHORTEST_KEY} characters."
        )
    return keys


def _require_the_key_files(question: Question, workspace: Workspace) -> None:
    paths = {file.path for file in workspace.files}
    for path in question.key:
        if path not in paths:
            raise ThriceError(
                f'The key of the question "{question.name}" has {path}, which {question.repo} '
                f"lacks. {suggestion(path, paths)}"
            )


def _converse(
    workspace: Workspace, agent: Agent, trial: Trial, offered: Offered, keys: dict[str, str]
) -> tuple[Run, RunFailedError | None]:
    """The agent's failure is not the subject's, so it is returned."""
    folder = f"{workspace.sandbox.root}/agent"
    sources = agent.sources | (_loop_sources() if agent.model else {})
    workspace.sandbox.write(
        folder, [NewFile.holding(name, text.encode()) for name, text in sources.items()]
    )
    # The agent runs as the subject would, but in the repository. Only this run gets the keys.
    recipe = workspace.build.recipe
    index = {"cwd": "{repo}", "max_output": LARGEST_TRANSCRIPT}
    recipe = recipe.with_subject(
        env=recipe.subject.env | agent.env | keys,
        index=recipe.subject.index.model_copy(update=index),
    )
    same = {it.name: getattr(workspace, it.name) for it in fields(workspace) if it.init}
    same["build"] = workspace.build.model_copy(update={"recipe": recipe})
    theirs = _AgentsWorkspace(
        **same,
        folder=folder,
        prompt="\n\n".join(filter(None, (trial.question.ask, offered.instruction, _HOW_TO_ANSWER))),
    )
    extra = agent.without_search if trial.arm is Arm.GRAPH_ONLY else ()
    try:
        return theirs.ask("agent", [*agent.command, *extra]), None
    except RunFailedError as failure:
        return failure.run, failure


def _false_start(seen: Conversation, failure: RunFailedError | None, output: bytes) -> str | None:
    if failure:
        has_worked = seen.calls or seen.cost or seen.output_tokens
        if has_worked or failure.status is not Status.CRASHED:
            return None
        return f"{failure.reason}. It said: {seen.answer[:200]}" if seen.answer else failure.reason
    if seen.turns or seen.answer or seen.calls:
        return None
    return f'[transcript] picks nothing from "{excerpt(output, 200)}"'


def _loop_sources() -> dict[str, str]:
    files = Path(__file__).with_name("loop").glob("*.py")
    return {f"loop/{path.name}": path.read_text("utf-8") for path in files}
