"""The command that measures whether a graph helps an agent."""

import math
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import click
from click.core import ParameterSource
from pydantic import ValidationError

from thrice.checks.variance import Variance
from thrice.checks.variance.agents import Agent, Price
from thrice.checks.variance.equipment import built_in_agent, load_agent
from thrice.checks.variance.job import keys_of
from thrice.checks.variance.records import Allowance, Arm, Study, load_questions
from thrice.checks.variance.view import estimate_blocks, estimate_document
from thrice.cli.output import print_result
from thrice.cli.running import run_sweep, sweep_options
from thrice.cli.settings import split_list
from thrice.cluster.options import Options
from thrice.corpus.files import load_corpus
from thrice.results.errors import ThriceError, suggestion
from thrice.results.records.sweep import ExitCode
from thrice.results.report.terminal import show
from thrice.results.support.userfiles import cause_of

_OF_THE_BUILT_IN = ("endpoint", "model", "price", "key_env", "turns")
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_COUNT = click.IntRange(min=1)


@click.command("variance")
@click.option(
    "--agent",
    type=Path,
    metavar="FILE",
    help="Use the command-line agent that this file describes.",
)
@click.option(
    "--endpoint", metavar="URL", help="Use the built-in agent, with this OpenAI-compatible API."
)
@click.option("--model", metavar="NAME", help="The model to ask the endpoint for.")
@click.option(
    "--price",
    metavar="IN,OUT",
    help="The model's price in dollars for a million input and output tokens.",
)
@click.option("--key-env", metavar="NAME", help="The variable that holds the endpoint's key.")
@click.option(
    "--turns",
    type=_COUNT,
    default=20,
    metavar="N",
    help="The most turns that the built-in agent may take. [default: 20]",
)
@click.option(
    "--questions",
    type=Path,
    metavar="FILE",
    help="The questions to ask. [default: the shipped six]",
)
@click.option(
    "--arms",
    metavar="A,B",
    help=f"The ways to offer the graph: any of {', '.join(Arm)}. [default: all]",
)
@click.option(
    "--trials",
    type=_COUNT,
    default=5,
    metavar="N",
    help="How often to ask each question in each arm. [default: 5]",
)
@click.option(
    "--network", metavar="NAME", help="The Docker network that trials join, such as bridge or host."
)
@click.option(
    "--budget",
    type=float,
    metavar="DOLLARS",
    help="Start no trial that would take the sweep's cost above this.",
)
@click.option("--estimate", is_flag=True, help="Print what it would cost, and run nothing.")
@sweep_options
def command(
    options: Options,
    resume: str | None,
    detach: bool,
    as_json: bool,
    network: str | None,
    budget: float | None,
    estimate: bool,
    **design: Any,
) -> ExitCode:
    """Ask an agent structural questions, with a tool's graph offered in six ways.

    It costs money, and its jobs reach the network. Here --repos also names questions. Their
    repositories come from the full corpus unless another is named.

    \b
    thrice variance --endpoint http://127.0.0.1:8080/v1 --model local --price 0,0 \\
        --network host --budget 0
    """
    options = options.with_default_corpus(Variance.default_corpus)
    check = Variance()
    if resume:
        _refuse_given([*design, "estimate"], "--resume, which keeps the sweep's own settings")
    else:
        study = _study(design)
        check = Variance(study=study)
        names = list(check.jobs(load_corpus(options.corpus), options.repos))
        if estimate:
            print_result(as_json, estimate_document(study, names), estimate_blocks(study, names))
            return ExitCode.PASS
        show(estimate_blocks(study, names), stderr=True)
        if not options.address:
            keys_of(study.agent)
    allowance = _allowance(network, budget)
    is_local = urlsplit(design["endpoint"] or "").hostname in _LOOPBACK
    if is_local and network != "host" and options.sandbox != "process":
        raise ThriceError("A container reaches its node's loopback only with --network host.")
    check = check.model_copy(update={"allowance": allowance})
    return run_sweep(check, options, resume, detach, as_json)


def _allowance(network: str | None, budget: float | None) -> Allowance:
    if not network:
        raise ThriceError(
            "An agent needs the network, which no job has unless you allow it. Add --network "
            "bridge, or --network host for an endpoint on this machine."
        )
    if budget is None or not 0 <= budget < math.inf:
        raise ThriceError("Say how many dollars the whole sweep may cost, as in --budget 20.")
    return Allowance(budget=budget, network=network)


def _study(design: dict[str, Any]) -> Study:
    named = split_list(design["arms"] or "") or tuple(Arm)
    for name in named:
        if name not in tuple(Arm):
            raise ThriceError(f'--arms: there is no arm "{name}". {suggestion(name, Arm)}')
    return Study(
        questions=load_questions(design["questions"]),
        arms=tuple(arm for arm in Arm if arm in named),
        trials=design["trials"],
        agent=_agent(design),
    )


def _agent(design: dict[str, Any]) -> Agent:
    if design["agent"]:
        _refuse_given(_OF_THE_BUILT_IN, "--agent, whose file has those settings")
        return load_agent(design["agent"])
    if not (design["endpoint"] and design["model"] and design["price"]):
        raise ThriceError(
            "Name an agent: --agent FILE, or --endpoint URL with --model NAME and --price IN,OUT."
        )
    try:
        read, written = map(float, design["price"].split(","))
        price = Price(input=read, output=written)
    except ValueError:
        raise ThriceError(
            "--price should be the dollars for a million input and output tokens, as in 0.5,2."
        ) from None
    try:
        return built_in_agent(
            design["endpoint"],
            design["model"],
            price=price,
            key_env=design["key_env"],
            turns=design["turns"],
        )
    except ValidationError as error:
        raise ThriceError(f"--key-env {cause_of(error.errors()[0])}") from None


def _refuse_given(names: list[str] | tuple[str, ...], other: str) -> None:
    for name in names:
        if click.get_current_context().get_parameter_source(name) is not ParameterSource.DEFAULT:
            raise ThriceError(f"--{name.replace('_', '-')} cannot be combined with {other}.")
