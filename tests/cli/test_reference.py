"""The generated pages and the schemas say what the code does, and links lead somewhere."""

import re
import subprocess
import tomllib
from fnmatch import fnmatch

import click
import pytest
from jsonschema import Draft202012Validator

from tests.support.machine import ROOT, write
from tests.support.manual import PAGES
from thrice.extractor.clusters import file as cluster_file
from thrice.extractor.commands.cli import main as thrice_graph
from thrice.extractor.constraints.tables import Table
from thrice.extractor.model.errors import GraphError
from thrice.results.errors import ThriceError
from thrice.results.support.userfiles import read_file
from tools.reference import graph_files
from tools.reference.commands import harness_commands
from tools.reference.files import FILES
from tools.reference.generated import generated
from tools.reference.schemas import schema_of

BY_NAME = {file.name: file for file in FILES}
# The first pattern that fits a tracked file names its schema. None is for files of other programs,
# the extractor's own data and the tests' inputs.
SHIPPED = {
    "images/subjects/contracts/*": "contracts",
    "images/subjects/*": "subject",
    "corpus/corpora/*": "corpus",
    "checks/arch/*": "expectations",
    "checks/coverage/*": "clusters",
    "checks/ratchet/*": "injections",
    "checks/variance/*": "questions",
    "*/ceilings.toml": "ceilings",
    "thrice-graph.toml": "thrice-graph",
    "tests/support/*-contracts.toml": "contracts",
    "tests/support/*": "subject",
    "pyproject.toml": None,
    "extractor/*": None,
    "tests/*": None,
}
SUBJECT = 'name = "a"\n[index]\ncommand = ["a"]\noutputs = ["{stdout}"]\n'
CASE = '[[case]]\nname = "a"\n[[case.step]]\nshell = "true"\n'
CONFIG = 'version = 1\n[[component]]\nname = "a"\npaths = "a"\n'
RULE = CONFIG + '[[rule]]\nname = "r"\nreason = "So."\nfrom = "a"\nallow_only = []\n'
PROVIDER = 'version = 1\n[[provider]]\nname = "p"\ncommand = ["true"]\n'
SERVICE = 'version = 1\n[[service]]\nrepo = "a"\n'
# A kind of file, a right one, and a line that makes it wrong.
MISTAKES = [
    ("settings", 'memory = "1GiB"\ndisk = 4000000000\n', "cpus = 0"),
    ("settings", "", 'sandbox = "vm"'),
    ("settings", "", "format = 2"),
    ("subject", SUBJECT + 'exit_codes = [0, "2-9"]\n', "exit_code = 1"),
    ("subject", 'files = ["a", { from = "b", to = "c" }]\n' + SUBJECT, "[gate]"),
    ("subject", SUBJECT + '[diagnostics]\nfile = "{stdout}"\nrule = "a"\n', 'format = "xml"'),
    ("corpus", '[[repo]]\nname = "a"\npath = "a"\nargs = { b = ["c"] }\n', 'paths = "src"'),
    ("accept", '[[accept]]\nreason = "So."\nkind = "a"\n', 'change = "added"'),
    ("ceilings", "", "[[shape]]"),
    ("contracts", CASE + 'exit = 1\nstdout.has = "a"\nstderr.has = ["a"]\n', "at_once = 17"),
    ("expectations", '[[repo]]\nname = "a"\nexpect = "nothing"\n', "says = 1"),
    ("thrice-graph", CONFIG, 'exlude = "b"'),
    ("thrice-graph", CONFIG, "exclude = []"),
    ("thrice-graph", RULE, 'include_tests = "yes"'),
    ("thrice-graph", RULE, '[[rule]]\nname = "s"\nfrom = "a"\nallow_only = []'),
    ("thrice-graph", PROVIDER, "timeout = 3601"),
    ("graph-cluster", SERVICE, 'hosts = "a"'),
    ("graph-cluster", SERVICE, 'host = ["a"]'),
    ("graph-cluster", SERVICE, "[[service]]"),
]


def problems(kind, text):
    validator = Draft202012Validator(schema_of(BY_NAME[kind]))
    return [f"{it.json_path}: {it.message}" for it in validator.iter_errors(tomllib.loads(text))]


def is_read(kind, text, folder):
    """By the program itself."""
    path = write(folder, {f"{kind}.toml": text, "a/a.py": ""}) / f"{kind}.toml"
    try:
        if kind == "thrice-graph":
            return thrice_graph(["constraints", "lint", str(folder)]) == 0
        if kind == "graph-cluster":
            return bool(cluster_file.load_cluster(str(path)))
        return bool(read_file(path, BY_NAME[kind].model))
    except (GraphError, ThriceError):
        return False


def test_the_generated_files_are_current():
    files = generated()
    stale = [name for name, text in files.items() if (ROOT / name).read_text("utf-8") != text]
    schemas = {f"docs/schemas/{it.name}" for it in (ROOT / "docs/schemas").iterdir()}
    assert [*stale, *(schemas - set(files))] == [], "Run `make docs`."


def test_every_option_is_described():
    undescribed = [
        f"{name} {option.opts[0]}"
        for name, command in harness_commands().items()
        for option in command.params
        if isinstance(option, click.Option) and not re.match(r"[A-Z].*\.", option.help or "")
    ]
    assert undescribed == []


@pytest.mark.parametrize("file", FILES, ids=BY_NAME)
def test_a_schema_is_valid_and_describes_every_key(file):
    Draft202012Validator.check_schema(schema := schema_of(file))
    definitions = (schema, *schema.get("$defs", {}).values())
    tables = (it for each in definitions for it in each.get("anyOf", [each]))
    keys = (pair for table in tables for pair in table.get("properties", {}).items())
    assert [name for name, key in keys if not key["description"]] == []


def test_every_shipped_file_fits_its_schema():
    names = subprocess.check_output(["git", "ls-files", "*.toml"], cwd=ROOT, text=True).splitlines()
    kinds = {it: next(SHIPPED[key] for key in SHIPPED if fnmatch(it, key)) for it in names}
    found = {it: problems(kind, (ROOT / it).read_text()) for it, kind in kinds.items() if kind}
    assert set(kinds.values()) == set(SHIPPED.values())
    assert {name: it for name, it in found.items() if it} == {}


@pytest.mark.parametrize(("kind", "text", "mistake"), MISTAKES)
def test_the_schema_and_the_program_refuse_the_same_mistake(kind, text, mistake, tmp_path):
    assert (problems(kind, text), is_read(kind, text, tmp_path)) == ([], True)
    wrong = text + mistake
    assert (bool(problems(kind, wrong)), is_read(kind, wrong, tmp_path)) == (True, False)


def test_the_extractors_schemas_have_the_keys_that_it_reads(tmp_path, monkeypatch):
    def keys_of(*models):
        return {frozenset(f.alias or name for name, f in it.model_fields.items()) for it in models}

    allowed = set()
    monkeypatch.setattr(Table, "allow_keys", lambda _, *keys: allowed.add(frozenset(keys)))
    assert is_read("thrice-graph", RULE + PROVIDER.partition("\n")[2], tmp_path)
    models = (graph_files.Config, graph_files.Component, graph_files.Rule, graph_files.Provider)
    assert allowed == keys_of(*models)
    structs = (cluster_file._Cluster, cluster_file.Service)
    fields = {frozenset(it.__struct_fields__) for it in structs}
    assert fields == keys_of(graph_files.Cluster, graph_files.Service)


def prose(page):
    return re.sub(r"(?ms)^```.*?^```", "", page.read_text("utf-8"))


def leads_somewhere(page, link):
    name, _, anchor = link.partition("#")
    target = page.parent / name if name else page
    if not (anchor and target.exists()):
        return target.exists()
    headings = re.findall(r"(?m)^#+ (.*)", prose(target))
    return anchor in (re.sub(r"[^\w\- ]", "", it.lower()).replace(" ", "-") for it in headings)


def test_every_link_leads_somewhere():
    broken = [
        f"{page.relative_to(ROOT)}: {link}"
        for page in (*PAGES, ROOT / "CHANGELOG.md")
        for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", re.sub("`.*?`", "", prose(page)))
        if not leads_somewhere(page, link)
    ]
    assert broken == []
