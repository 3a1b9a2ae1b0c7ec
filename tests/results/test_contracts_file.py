"""Contracts files as people write them, and those that are shipped."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.corpora import MOODY
from tests.support.machine import thrice, write
from tests.support.subjects import load_contracts, recipe_of
from thrice.checks.contracts.files import OWN_FILES, Contracts
from thrice.extractor.commands import COMMANDS
from thrice.results.errors import ThriceError
from thrice.results.support.patterns import covers

CASE = '[[case]]\nname = "one"\n[[case.step]]\n'
RUN = f'{CASE}run = ["tool"]\n'
STEP = 'case "one", step number 1'


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("", ': "case" is missing.'),
        (CASE, f", {STEP}: needs either run, a list of arguments, or shell, a script."),
        (RUN + "exit_code = 1", f', {STEP}: unknown key "exit_code". Did you mean "exit"?'),
        (RUN + "exit = true", f", {STEP}, exit: should be a valid integer, not True."),
        (RUN + "stdout.has = ''", f", {STEP}, stdout, has: should not be empty."),
        (RUN + "stdout = 'x'", f", {STEP}, stdout: should be a table, not 'x'."),
        (RUN + "files.a.py = ''", f', {STEP}, files: a name with a dot needs quotes: "a.py".'),
        (
            RUN + "may_change = '{hone}'",
            f', {STEP}, may_change: "{{hone}}" starts in no known place. Did you mean "{{home}}"?',
        ),
        (
            RUN + "file.a = { exists = false, has = 'x' }",
            f", {STEP}, file, a: a file with exists = false has no content to expect.",
        ),
        (RUN + RUN, ': the case "one" is there twice. Remove or rename one.'),
        (CASE + "run = []", ': case "one": run is empty, and there is no program.'),
        (
            RUN.replace("[[case.step]]", "use = 'shop'\n[[case.step]]"),
            ': case "one": there is no set of files "shop". Known: none.',
        ),
    ],
)
def test_a_mistake_is_named_with_its_place(tmp_path, text, problem):
    path = write(tmp_path, {"c.toml": text}) / "c.toml"
    with pytest.raises(ThriceError) as raised:
        load_contracts("graph", path)
    assert str(raised.value) == f"{path}{problem}"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("files.'../a' = ''", "should be a path within the repository"),
        ("file.'/etc/hostname'.has = 'x'", "should be a path within the repository"),
        ("stdout.json.'a[' = 1", "not a JMESPath query"),
        ("stdout.matches = '('", "not a regular expression"),
        ("stdout.json.a = 2026-01-01", "not a valid JSON value"),
        ("stdout = { json.a = 1, jsonl.a = 1 }", "has both json and jsonl"),
    ],
)
def test_what_could_not_be_run_is_refused_beforehand(tmp_path, line, cause):
    with pytest.raises(ThriceError, match=cause):
        load_contracts("graph", write(tmp_path, {"c.toml": RUN + line}) / "c.toml")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_means_the_same(tmp_path, encoding):
    text = MOODY.with_name("moody-contracts.toml").read_text().replace("\n", "\r\n")
    path = write(tmp_path, {"c.toml": text.encode(encoding)}) / "c.toml"
    assert load_contracts("graph", path) == load_contracts(str(MOODY))


@pytest.mark.parametrize(
    ("pattern", "covered"),
    [
        (".out", [".out", ".out/a/b.log"]),
        ("*.log", ["a.log"]),
        ("**/*.log", [".out/a/b.log", "a.log"]),
        ("**", [".out", ".out/a/b.log", ".outer", "a.log", "[id].ts"]),
        ("[id].ts", ["[id].ts"]),
        ("{home}/*", ["{home}/a.log"]),
        ("../*", ["../a.log"]),
        ("/tmp", ["/tmp/a.log"]),
    ],
)
def test_a_pattern_covers_what_is_below_it_and_nothing_outside(pattern, covered):
    inside = [".out", ".out/a/b.log", ".outer", "a.log", "[id].ts"]
    outside = ["{home}/a.log", "../a.log", "../../a.log", "/tmp/a.log"]
    assert [path for path in inside + outside if covers(pattern, path)] == covered


@given(st.lists(st.text("ab[]é ", min_size=1), min_size=1), st.integers(1, 5))
def test_a_path_is_covered_by_each_of_its_folders(parts, depth):
    assert covers("/".join(parts[:depth]), "/".join(parts))


def test_cases_are_chosen_by_name_and_only_their_jobs_run():
    def jobs(*cases):
        return load_contracts(str(MOODY), cases=cases).jobs(["a"])

    assert jobs() == {OWN_FILES: [], "a": ["a"]}
    assert jobs("cycle") == {"a": ["a"]}
    assert jobs("overlap") == {OWN_FILES: []}
    with pytest.raises(ThriceError, match='have no case with "cylce"'):
        jobs("cylce")


@pytest.mark.parametrize("subject", ["graph", "enola"])
def test_shipped_contracts_survive_the_way_to_a_cluster(subject):
    contracts = load_contracts(subject)
    assert Contracts.model_validate(contracts.model_dump(mode="json")) == contracts


def test_every_command_of_the_extractor_succeeds_in_a_contract_that_expects_something():
    steps = [step for case in load_contracts("graph").case for step in case.step]
    expecting = [it for it in steps if 0 in it.exit and (it.stdout.is_about_content or it.file)]
    commands = {step.run[0] for step in expecting if step.run}
    scripted = {name for name in COMMANDS for it in expecting if f'"$@" {name}' in (it.shell or "")}
    assert commands | scripted == set(COMMANDS)


def test_naming_contracts_makes_no_other_build(tmp_path):
    subject = "name = 'a'\nindex = { command = ['true'], outputs = ['x'] }\n"
    write(tmp_path, {"a.toml": subject, "b.toml": f"{subject}contracts = 'c.toml'"})
    a, b = (recipe_of(str(tmp_path / name), tmp_path) for name in ("a.toml", "b.toml"))
    assert a.key == b.key


def test_a_junit_path_that_cannot_be_written_stops_the_command_at_once(tmp_path):
    done = thrice("contracts", "--junit", tmp_path)
    said = f"error: --junit: {tmp_path} cannot be a plain file. Choose another path.\n"
    assert (done.returncode, done.stderr) == (2, said)
