import platform
import subprocess
import sys

import pytest

from tests.support.machine import ROOT, commit, write
from tests.support.subjects import load_contracts, recipe_of
from thrice.checks import find_subject
from thrice.images.probe import cross_compile
from thrice.results.errors import ThriceError

SMALLEST = """\
name = "mytool"
files = ["tool.py"]
[index]
command = ["python3", "{subject}/tool.py", "{repo}"]
outputs = [".mytool/facts.jsonl"]
[facts]
file = ".mytool/facts.jsonl"
kind = "kind"
language = "props.language"
"""
GATE = '[gate]\npin = ["pin"]\ncheck = ["check", "-xy"]\n'


def recipe(folder, version="", text=None):
    if text:
        write(folder, {"subject.toml": text, "tool.py": "one"})
    return recipe_of(f"{folder}/subject.toml{version}", folder.parent)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("outputs", "output", 'index: unknown key "output". Did you mean "outputs"?'),
        (
            '["python3", "{subject}/tool.py", "{repo}"]',
            '"tool"',
            "index, command: should be a list",
        ),
        ('"{repo}"', '"{rpeo}"', '{rpeo} is not a placeholder. Did you mean "repo"?'),
        ('[".mytool/', '["../', 'index, outputs number 1: "../facts.jsonl" should be a relative'),
        ('file = ".mytool/facts', 'file = ".mytool/fact', "is not in index.outputs. Did you mean"),
        ("[facts]", '[heap]\nprobe = "reported"\n[facts]', 'heap: probe = "reported" needs peak'),
        ("[facts]", '[heap]\npeak = "x"\n[facts]', "heap, peak: needs exactly one (group)"),
        ("[facts]", f'{GATE}policy = "-x"\n[facts]', "must be part of the check command"),
        ("[facts]", f"{GATE}failing_exit_codes = [0]\n[facts]", "cannot hold 0"),
        ("[facts]", f'{GATE}findings.file = "f"\n[facts]', 'gate.findings.file "f" is not in'),
        ('["tool.py"]', '["other.py"]', "other.py does not exist"),
    ],
)
def test_a_mistake_names_the_file_the_entry_and_the_cause(tmp_path, old, new, message):
    with pytest.raises(ThriceError) as caught:
        recipe(tmp_path / "tool", text=SMALLEST.replace(old, new))
    assert str(caught.value).startswith(str(tmp_path / "tool/subject.toml"))
    assert message in str(caught.value)


def test_the_key_follows_content_and_not_place_or_line_ends(tmp_path):
    key = recipe(tmp_path / "a", text=SMALLEST).key
    assert recipe(tmp_path / "b", text="\ufeff" + SMALLEST.replace("\n", "\r\n")).key == key
    assert recipe(write(tmp_path / "a", {"tool.py": "two"})).key != key


def test_a_version_is_a_revision_of_the_files_and_none_is_the_working_tree(tmp_path):
    folder = tmp_path / "tool"
    first = commit(folder, {"subject.toml": SMALLEST, "tool.py": "one"})
    commit(folder, {"subject.toml": SMALLEST.replace('"python3"', '"python"'), "tool.py": "two"})
    write(folder, {"tool.py": "uncommitted"})
    found = [recipe(folder, version) for version in ("@HEAD~1", "@HEAD", "", "@worktree")]
    assert [(r.folder / "tool.py").read_text() for r in found] == [
        "one",
        "two",
        *["uncommitted"] * 2,
    ]
    assert (found[0].subject.version, found[0].subject.index.command[0]) == (first[:12], "python3")
    with pytest.raises(ThriceError, match='has no revision "nope"'):
        recipe(folder, "@nope")


def test_a_git_subject_is_checked_out_at_its_version(tmp_path):
    first = commit(tmp_path / "upstream", {"tool.py": "old"})
    commit(tmp_path / "upstream", {"tool.py": "new"})
    text = SMALLEST.replace('files = ["tool.py"]', f'git = "../upstream"\nversion = "{first}"')
    found = [recipe(tmp_path / "s", version, text) for version in ("", "@HEAD")]
    assert [(r.folder / "tool.py").read_text() for r in found] == ["old", "new"]


def test_a_version_of_a_package_replaces_its_pin(tmp_path):
    assert recipe_of("enola@0.4.30", tmp_path).subject.pip == ("enola-cli==0.4.30",)
    text = SMALLEST.replace('files = ["tool.py"]', 'pip = ["tool[fast]==1", "other==2"]')
    assert recipe(tmp_path / "s", "@3", text).subject.pip == ("tool[fast]==3", "other==2")


def test_graph_is_swept_with_the_dependencies_that_it_is_tested_with(tmp_path):
    pinned = {line.split(" ;")[0] for line in (ROOT / "requirements.txt").read_text().splitlines()}
    graph = find_subject("graph").read()
    wanted = {*graph.pip, *graph.queries.pip, *graph.offer.pip, *load_contracts("graph").pip}
    assert wanted <= pinned


@pytest.mark.skipif(sys.platform != "linux", reason="the probe needs glibc")
def test_the_probe_can_be_built_without_a_compiler_on_the_machine(tmp_path):
    cross_compile(platform.machine(), tmp_path / "heap_probe.so")
    counters = write(tmp_path, {"counters": bytes(1 << 20)}) / "counters"
    env = {"LD_PRELOAD": str(tmp_path / "heap_probe.so"), "THRICE_HEAP_COUNTERS": str(counters)}
    subprocess.run([sys.executable, "-Sc", "bytes(100 << 20)"], env=env, check=True)
    peak = int.from_bytes(counters.read_bytes()[8:16], sys.byteorder)
    assert peak == pytest.approx(100 << 20, rel=0.05)
