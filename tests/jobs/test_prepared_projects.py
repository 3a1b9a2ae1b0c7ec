"""A corpus entry's own paths, arguments, dependencies and set-up commands."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
import zstandard

from tests.support.index import private_index
from tests.support.machine import NOBODY_LISTENS, write
from tests.support.subjects import recipe_of
from thrice.checks.three_runs import ThreeRuns
from thrice.cluster.options import Options
from thrice.cluster.ray.keeper import HeadKeeper, Shelf
from thrice.corpus.files import Repo, load_corpus
from thrice.corpus.groups import Group
from thrice.corpus.sources import pinned
from thrice.images.base import BaseChoice
from thrice.images.build import Build
from thrice.images.in_docker import build_in_docker
from thrice.images.on_host import build_on_host
from thrice.images.system import this_system
from thrice.jobs.errors import PreparationError
from thrice.jobs.job import run_job
from thrice.jobs.prepared import pin_as_prepared
from thrice.jobs.project import Project, fitted, planned_pin
from thrice.jobs.spec import Activity, Chunk, JobSpec, Result, Side
from thrice.results.records.job import Status

SUBJECT = """
name = "looker"
files = ["look.sh"]
[index]
command = ["sh", "{subject}/look.sh", "{python}", "{args}", "{paths}"]
cwd = "{repo}"
outputs = ["{stdout}"]
[heap]
probe = "none"
"""
# The first argument is a script, and the rest are its own.
LOOK = 'python=$1; script=$2; shift 2; eval "$script"\n'
RANDOM = "setup = ['od -N8 -x /dev/urandom > made']\nargs = ['cat made']"


class Job:
    """Run as a worker runs it."""

    def __init__(self, build, folder, keys, engine=None, keeper=None, side="a", **options):
        entry = f'[[repo]]\nname = "{folder.name}"\npath = "repo"\n{keys}\n'
        if not (folder / "corpus.toml").exists():
            write(folder, {"repo/src/a.txt": "a\n", "repo/src/b.txt": "b\n", "repo/old.txt": "o\n"})
        write(folder, {f"{side}.toml": entry, "corpus.toml": ""})
        self.group = Group(
            name=folder.name, repos=(pinned(load_corpus(folder / f"{side}.toml").repos[0]),)
        )
        spec = JobSpec(
            group=self.group,
            sides=(Side(sweep_id=f"{folder.name}-{side}", build=build),),
            label=folder.name,
            task=ThreeRuns(**options),
            invocation=Options(memory=1 << 29, timeout=100).invocation(),
            mirrors={},
        )
        self.said = []
        with ThreadPoolExecutor(1) as pool:  # a job pins its thread to a core
            pool.submit(run_job, spec, engine, self.said.append, keeper).result()
        (self.record,) = [it.record for it in self.said if isinstance(it, Result)]

    @property
    def prepared(self):
        return "preparing" in [it.doing for it in self.said if isinstance(it, Activity)]

    @property
    def lines(self):
        assert self.record.status is Status.OK, (self.record.reason, self.record.drift)
        wanted = self.record.runs[0].outputs[0].sha256
        packed = b"".join(
            it.data for it in self.said if isinstance(it, Chunk) and it.sha256 == wanted
        )
        return zstandard.ZstdDecompressor().decompressobj().decompress(packed).decode().splitlines()


@pytest.fixture(scope="module")
def recipe(tmp_path_factory):
    folder = write(tmp_path_factory.mktemp("looker"), {"subject.toml": SUBJECT, "look.sh": LOOK})
    return recipe_of(folder / "subject.toml", folder)


@pytest.fixture(scope="module")
def build(recipe):
    with build_on_host(recipe, print) as build:
        yield build


@pytest.fixture
def index(tmp_path, monkeypatch):
    with private_index(tmp_path, monkeypatch) as index:
        index.wheel("left", "1.0", ["leaf"])
        index.wheel("leaf", "1.0")
        index.wheel("leaf", "2.0")
        index.wheel("extra", "3.0")
        yield index


def test_a_project_is_prepared_in_a_container_and_run_without_the_index(
    engine, recipe, index, tmp_path
):
    keys = f"""
paths = ["src", "made"]
dependencies = ["left==1.0", "leaf==1.0", "gone==1 ; sys_platform == 'win32'"]
setup = ["pip install extra", "mkdir made; leaf > made/by; pwd > made/in; rm old.txt; id -u > ~/id"]
args.looker = ['''
echo "$@" *; cat made/by ~/id; extra; test "$(cat made/in)" = "$PWD" && echo moved along
$python -c 'import left, extra; print(left.VERSION, extra.VERSION)'
env | grep -c -e PIP_ -e UV_; grep -rls {index.password[:8]}[{index.password[8]}] /job /tmp | wc -l
tail -n +2 /proc/net/route | wc -l''']
"""
    with build_in_docker(engine, recipe, BaseChoice(registry=NOBODY_LISTENS), print) as build:
        first = Job(build, tmp_path, keys, engine, vary=True)
        index.asked.clear()
        second = Job(build, tmp_path, keys, engine)
    expected = ["src made made src", "1.0", "10001", "3.0", "moved along", "1.0 3.0", "0", "0", "0"]
    assert first.lines == second.lines == expected
    assert (first.prepared, second.prepared, index.asked) == (True, False, [])
    assert first.record.pin == second.record.pin


def test_dependencies_never_replace_what_the_tool_has(index, tmp_path):
    subject = SUBJECT.replace("[index]", 'build = ["pip install leaf==2.0 extra"]\n[index]')
    write(tmp_path, {"subject.toml": subject, "look.sh": LOOK})
    keys = """
dependencies = ["left==1.0", "leaf==1.0"]
args = ['''leaf; python3 -c 'import left, leaf; print(left.VERSION, leaf.VERSION)'
$python -c 'import leaf; print(leaf.VERSION); import extra' 2>/dev/null || echo not the tools''']
"""
    with build_on_host(recipe_of(tmp_path / "subject.toml", tmp_path), print) as build:
        assert Job(build, tmp_path, keys).lines == ["2.0", "1.0 2.0", "1.0", "not the tools"]
        bare = Job(build, tmp_path, """args = ['$python -c "import leaf" 2>&1 | tail -1']""")
    assert bare.lines == ["ModuleNotFoundError: No module named 'leaf'"]


@pytest.mark.parametrize(
    ("keys", "reason"),
    [
        ('dependencies = ["left==1.0"]', "its dependencies need leaf, which no pin meets"),
        ('dependencies = ["leaf==9"]', "No matching distribution found for leaf==9"),
        ('paths = ["scr"]', 'it has no "scr"'),
        (
            "setup = ['true', 'echo ${PIP_INDEX_URL#*team:} | cut -d@ -f1; exit 3']",
            "set-up command 2 exited with 3: ***",
        ),
        ("setup = ['env > .env']", "set-up wrote a login for a package index into repo/.env"),
    ],
)
def test_a_failed_preparation_is_not_the_subjects(build, index, tmp_path, keys, reason):
    record = Job(build, tmp_path, keys).record
    assert (record.status, record.status.is_our_failure) == (Status.UNPREPARED, True)
    assert reason in record.reason and index.password not in record.reason


def test_two_builds_that_start_together_get_one_set_up(build, tmp_path):
    Job(build, tmp_path, "args = ['echo']")
    with ThreadPoolExecutor(2) as pool:
        a, b = pool.map(lambda side: Job(build, tmp_path, RANDOM, side=side), "ab")
    assert (a.lines, a.record.pin, a.prepared + b.prepared) == (b.lines, b.record.pin, 1)
    planned = planned_pin(a.group, build)
    assert pin_as_prepared(tmp_path.name, planned, "looker", build.system.base) == a.record.pin


class _Head:
    """The head's actor, called in this process with the head's cache."""

    def __init__(self, folder, monkeypatch):
        self._shelf, self._cache = Shelf(write(folder, {})), folder / "cache"
        self._monkeypatch = monkeypatch
        monkeypatch.setattr("ray.get", lambda value: value)

    def __getattr__(self, name):
        def remote(*arguments):
            with self._monkeypatch.context() as patch:
                patch.setenv("THRICE_CACHE", str(self._cache))
                return getattr(self._shelf, name)(*arguments)

        return type("Method", (), {"remote": remote})


def test_nodes_differ_in_their_pins_unless_the_head_keeps_one_set_up(build, tmp_path, monkeypatch):
    def on(node, keeper):
        monkeypatch.setenv("THRICE_CACHE", str(tmp_path / node))
        return Job(build, tmp_path, RANDOM, keeper=keeper)

    one, two = on("one", None), on("two", None)
    assert one.record.pin != two.record.pin
    keeper = HeadKeeper(_Head(tmp_path / "head", monkeypatch))
    agreed = [on(node, keeper) for node in ("one", "two")]
    assert [(it.lines, it.record.pin, it.prepared) for it in agreed] == 2 * [
        (one.lines, one.record.pin, False)
    ]


def test_edits_and_shrinking_work_on_what_set_up_made(build, tmp_path):
    keys = "setup = ['echo bad > src/made.txt']\npaths = ['src']\nargs = ['{}']"
    crashed = Job(build, tmp_path, keys.format("! grep -rq bad $1"), shrink_s=60).record
    assert (crashed.status, crashed.shrunk.files) == (Status.CRASHED, ("src/made.txt",))
    stale = "test -e ~/seen || cat $1/* > ~/seen; cat ~/seen"
    drifted = Job(build, tmp_path, keys.format(stale), edits=True).record
    assert {it.cause for it in drifted.drift} >= {"edit", "delete"}


def made_up(folder, index):
    write(folder, {"subject.toml": f'name = "tool"\n[index]\n{index}\n'})
    return Build(recipe=recipe_of(folder / "subject.toml", folder), system=this_system(), root="/")


def test_a_pin_changes_with_all_that_reaches_the_subject_and_nothing_else(tmp_path):
    build = made_up(tmp_path, 'command = ["t"]\noutputs = ["o"]')

    def pin(**keys):
        repo = Repo(name="a", path=".", sha256="0" * 64, **keys)
        return planned_pin(Group(name="a", repos=(repo,)), build)

    unchanged = pin(args={"other": ["-x"]}, paths=["."], dependencies=["a==1; os_name == 'nt'"])
    assert pin() == unchanged == f"tree:{'0' * 64}"
    assert pin(dependencies=["A_b==1", "c==1"]) == pin(dependencies=["c==1", "a-b == 1"])
    changed = [pin(paths=["x"]), pin(args=["x"]), pin(setup=["x"]), pin(dependencies=["x==1"])]
    assert len({pin(), *changed, pin(dependencies=["x==2"])}) == 6


INSIDE = 'cwd = "{repo}"\noutputs = ["{stdout}"]'
OUTSIDE = 'outputs = ["{stdout}"]'


@pytest.mark.parametrize(
    ("command", "more", "expected", "notes"),
    [
        (["t", "{args}", "{paths}"], INSIDE, ["t", "-x", "a b", "c"], 0),
        (["t", "{args}", "{paths}"], OUTSIDE, ["t", "-x", "{repo}/a b", "{repo}/c"], 0),
        (["sh", "-c", "t {args} {paths}"], INSIDE, ["sh", "-c", "t -x 'a b' c"], 0),
        (["t", "{repo}", "-q"], OUTSIDE, ["t", "{repo}/a b", "{repo}/c", "-x", "-q"], 2),
        (["t", "."], INSIDE, ["t", "a b", "c", "-x"], 2),
        (["t", "check"], INSIDE, ["t", "check", "a b", "c", "-x"], 2),
        (["t", "{repo}"], 'outputs = [".t/facts"]', ["t", "{repo}", "-x"], 2),
        (["sh", "-c", "t ."], INSIDE, None, 0),
    ],
)
def test_paths_and_args_are_placed_or_said_not_to_be(tmp_path, command, more, expected, notes):
    build = made_up(tmp_path, f"command = {command}\n{more}")
    repo = Repo(name="a", path=".", paths=["a b", "c/"], args=["-x"])
    with ExitStack() as held:
        if expected is None:
            held.enter_context(pytest.raises(PreparationError, match=r"Put \{args\} in it"))
        build, said = fitted(build, repo)
        words = Project.of(repo, build, None, "/job").expanded(build.recipe.subject.index.command)
        assert (words, len(said)) == (expected, notes)
