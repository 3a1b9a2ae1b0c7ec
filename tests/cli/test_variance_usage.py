"""What `thrice variance` does before it spends anything."""

import json
import re

import pytest
from click.testing import CliRunner

from tests.support.machine import ROOT, write
from thrice.checks.variance import Variance
from thrice.checks.variance.equipment import load_agent
from thrice.checks.variance.records import Study, load_questions
from thrice.cli.commands.variance import command as variance
from thrice.corpus.files import load_corpus
from thrice.results.errors import ThriceError

BUILT_IN = "--endpoint http://127.0.0.1:9/v1 --model m --price 1,10"
AGENT = 'name = "a"\nreads = "claude"\ncommand = ["a", "{prompt}"]\nestimate = 1\n'
QUESTION = '[[question]]\nname = "q"\nrepo = "jq"\nask = "?"\nmethod = "m"\nkey = ["src/main.c"]\n'
FILES = {
    "a.toml": AGENT,
    "silent.toml": AGENT.replace(', "{prompt}"', ""),
    "free.toml": AGENT.replace("estimate = 1", ""),
    "leaky.toml": AGENT + 'env.MY_API_KEY = "sk-secret"',
    "edited.toml": QUESTION + 'sha256 = "00"',
    "outside.toml": QUESTION.replace("src/", "/src/"),
    "elsewhere.toml": QUESTION.replace('"jq"', '"jqq"'),
    "twice.toml": QUESTION * 2,
}


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path, FILES))
    monkeypatch.setenv("SHORT", "x")
    return lambda line: CliRunner().invoke(variance, line, catch_exceptions=False)


def test_the_estimate_is_for_six_questions_five_trials_and_six_arms(run):
    keys = {question.name: question.sha256 for question in load_questions()}
    estimate = json.loads(run(f"{BUILT_IN} --estimate --json").stdout)
    assert (len(keys), estimate) == (6, {"trials": 180, "estimate": 21.6, "keys": keys})


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        ("--network host --budget 1", "Name an agent"),
        (f"{BUILT_IN} --budget 1", "An agent needs the network"),
        ("--resume latest --budget 1", "An agent needs the network"),
        (f"{BUILT_IN} --network host", "how many dollars"),
        (f"{BUILT_IN} --network host --budget nan", "how many dollars"),
        (f"{BUILT_IN} --network bridge --budget 1", "only with --network host"),
        (f"{BUILT_IN} --key-env NO_SUCH_KEY", "needs NO_SUCH_KEY, which is not set"),
        (f"{BUILT_IN} --key-env SHORT", "SHORT is too short"),
        (f"{BUILT_IN} --key-env sk-secret", "should name an environment variable"),
        (f"{BUILT_IN} --endpoint http://me:sk-secret@127.0.0.1:9", "cannot hold a login"),
        (f"{BUILT_IN} --endpoint http://127.0.0.1:9?key=sk-secret", "cannot hold a login"),
        (f"{BUILT_IN} --endpoint 127.0.0.1:9", "should be a base URL"),
        (f"{BUILT_IN} --price 1,-1", "--price should be"),
        (f"{BUILT_IN} --arms rule", 'Did you mean "rules"?'),
        (f"{BUILT_IN} --repos cobra", 'There is no question "cobra", nor one about it'),
        ("--resume latest --trials 9", "--trials cannot be combined with --resume"),
        ("--agent a.toml --turns 9", "--turns cannot be combined with --agent"),
        ("--agent silent.toml", "command needs {prompt}"),
        ("--agent free.toml", "needs price or estimate"),
        ("--agent leaky.toml", "Name MY_API_KEY in key_env instead"),
        ("--agent a.toml --questions edited.toml", "the key has changed since it was hashed"),
        ("--agent a.toml --questions outside.toml", "from the root of the repository"),
        ("--agent a.toml --questions elsewhere.toml", 'needs a repository "jqq"'),
        ("--agent a.toml --questions twice.toml", 'the question "q" is there twice'),
    ],
)
def test_a_refusal_names_the_cause_and_never_a_key(run, line, problem):
    with pytest.raises(ThriceError, match=re.escape(problem)) as refusal:
        run(line)
    assert "sk-secret" not in str(refusal.value)


def test_trials_run_round_by_round_and_are_chosen_by_any_of_their_names(tmp_path):
    agent = load_agent(write(tmp_path, FILES) / "a.toml")
    study = Study(questions=load_questions(), arms=["mcp"], trials=2, agent=agent)
    only = ["jq", "scaffold-heirs", "response-read.mcp.2"]
    assert list(Variance(study=study).jobs(load_corpus("full"), only).items()) == [
        ("scaffold-heirs.mcp.1", ["flask"]),
        ("parser-reach.mcp.1", ["jq"]),
        ("response-read.mcp.2", ["httpx"]),
        ("scaffold-heirs.mcp.2", ["flask"]),
        ("parser-reach.mcp.2", ["jq"]),
    ]


def test_the_manuals_files_are_accepted(run, tmp_path):
    page = (ROOT / "docs/reference/variance.md").read_text()
    agent, questions = re.findall(r"```toml\n(format = 1\n.*?)```", page, re.DOTALL)
    write(tmp_path, {"agent.toml": agent, "questions.toml": questions})
    done = run("--agent agent.toml --questions questions.toml --estimate --json")
    assert json.loads(done.stdout)["trials"] == 30
