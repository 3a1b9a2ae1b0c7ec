"""What commit 09d0e25 offered to programs is still there. The fixture lists that commit's names."""

import re
from importlib import import_module
from pathlib import Path

import pytest

from tests.support import public_names
from tests.support.machine import ROOT
from tests.support.sweeps import job, stored
from thrice.cli.main import thrice
from thrice.extractor.commands import COMMANDS
from thrice.extractor.commands.cli import parser_for
from tools.reference.files import FILES

RELEASED = Path(__file__).with_name("fixtures") / "names-09d0e25.txt"


def test_commands_options_variables_and_keys():
    today = {
        *public_names.of_click("thrice", thrice),
        *(it for name in COMMANDS for it in public_names.of_argparse(parser_for([name]))),
        *(it for file in FILES for it in public_names.of_file(file.name, file.model)),
    }
    assert sorted(set(RELEASED.read_text().splitlines()) - today) == []


@pytest.mark.parametrize(
    "name",
    [
        "thrice.cluster.commands.sweep",
        "thrice.cluster.options.Options",
        "thrice.results.errors.ThriceError",
        "thrice.results.store.sweeps.open_store",
    ],
)
def test_python_names(name):
    module, _, attribute = name.rpartition(".")
    assert callable(getattr(import_module(module), attribute))


def test_a_sweeps_attributes(store):
    sweep = stored(store, job(store, "a"))
    again = store.load(sweep.id)
    found = (again.complete, again.shape.id, list(again.pending), again.records[0].status)
    assert found == (True, sweep.shape.id, [], "ok")


def test_moved_files_are_where_the_changelog_says():
    moves = re.findall(r"`(\S+\.toml)` is now `(\S+)`", (ROOT / "CHANGELOG.md").read_text())
    assert [(ROOT / new).is_file() for _, new in moves] == [True] * 4
