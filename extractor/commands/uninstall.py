"""`thrice-graph uninstall`."""

from argparse import ArgumentParser, Namespace

from thrice.extractor.agents.known import AGENTS
from thrice.extractor.agents.setup import draft_uninstall
from thrice.extractor.commands.install import add_shared, carry_out

EXAMPLE = "thrice-graph uninstall --yes"


def add_arguments(parser: ArgumentParser) -> None:
    add_shared(parser, "all")


def run(options: Namespace) -> int:
    agents = list(dict.fromkeys(options.agent or AGENTS))
    return carry_out(draft_uninstall(options.repo, agents), agents, options)
