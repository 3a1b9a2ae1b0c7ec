"""`thrice variance` in containers, against a scripted endpoint. One Ray runs all of its sweeps."""

import json
import re
import zipfile
from types import SimpleNamespace

import psutil
import pytest

from tests.support.endpoint import calling, saying, scripted
from tests.support.machine import NOBODY_LISTENS, thrice, thrice_json, write
from tests.support.requests import request_for
from tests.support.subjects import recipe_of
from thrice.checks.variance import Variance
from thrice.checks.variance.agents import Price
from thrice.checks.variance.equipment import built_in_agent, load_agent, with_agent
from thrice.checks.variance.records import Allowance, Arm, Study, load_questions
from thrice.cluster.options import Options
from thrice.cluster.ray.upload import pack
from thrice.cluster.sweep.events import Planned
from thrice.cluster.sweep.session import open_session
from thrice.jobs.container import SWEEP_LABEL
from thrice.results.errors import ThriceError
from thrice.results.store.sweeps import open_store

KEY, WRONG_KEY = "sk-right/4f1d9a7c", "sk-wrong/0b3e55d2"
REFERENCES = "mcp__thrice-graph__references"
FILES = {
    "shop/prices.py": "def total():\n    return 1\n",
    "shop/cart.py": "from prices import total\n\ndef show():\n    return total()\n",
    "shop/order.py": "from prices import total\n\ndef send():\n    return total()\n",
    "shop/votes.py": "def count(tally):\n    return tally.total()\n",
    "shop/CLAUDE.md": "The repository's own rules.\n",
    "corpus.toml": '[[repo]]\nname = "shop"\npath = "shop"\n',
    "questions.toml": '[[question]]\nname = "callers"\nrepo = "shop"\nask = "Who calls {name}?"\n'
    'key = ["cart.py", "order.py"]\nmethod = "by construction"\n',
    "shop/AGENTS.md": "The repository's own rules.\n",
    # As Codex does, it needs the project to be trusted, and passes a server few variables.
    "wary.py": """
import json, os, subprocess, tomllib
from pathlib import Path
user = tomllib.loads((Path.home() / ".codex/config.toml").read_text())
assert user["projects"][os.getcwd()]["trust_level"] == "trusted"
[it] = tomllib.loads(Path(".codex/config.toml").read_text())["mcp_servers"].values()
few = {name: os.environ[name] for name in ("HOME", "PATH")}
server = subprocess.Popen([it["command"], *it["args"]], stdin=-1, stdout=-1, env=few, text=True)
hello = {"protocolVersion": "2025-06-18", "capabilities": {}}
hello["clientInfo"] = {"name": "wary", "version": "1"}
for message in (
    {"id": 1, "method": "initialize", "params": hello},
    {"method": "notifications/initialized"},
    {"id": 2, "method": "tools/list"},
):
    print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)
    answer = "id" in message and server.stdout.readline()
server.communicate()
print(json.dumps({"type": "said", "text": "FILES: cart.py" * ("references" in answer)}))
""",
    "wary.toml": """
name = "wary"
reads = "codex"
files = ["wary.py"]
command = ["python3", "-I", "{files}/wary.py", "{prompt}"]
estimate = 0.1
""",
    # It reads no rules, starts no server, runs no hook, and prints its key.
    "deaf.sh": """echo "my key is $AGENT_KEY" >&2
echo '{"result": "'$AGENT_KEY'\\nFILES: cart.py", "num_turns": 3, "usd": 0.25}'""",
    "deaf.toml": """
name = "deaf"
reads = "claude"
files = ["deaf.sh"]
command = ["bash", "{files}/deaf.sh", "{prompt}"]
key_env = ["AGENT_KEY"]
estimate = 0.5
transcript = { said.value = "result", turns.value = "num_turns", cost.value = "usd" }
""",
}


class Model:
    """It asks the graph when told of it or left no choice. Otherwise it searches, carelessly."""

    def __init__(self, engine):
        self._engine, self.sweep_id = engine, None
        self.openings, self.in_sight = [], []

    def __call__(self, request, authorization):
        if authorization != f"Bearer {KEY}":
            return 401, {"error": f"refused {authorization}"}
        system, user, *rest = (message.get("content") for message in request["messages"])
        tools = [tool["function"]["name"] for tool in request["tools"]]
        if rest:
            found = sorted(set(re.findall(r"\w+\.py", rest[-1])) - {"prices.py"})
            kept = found if REFERENCES in json.dumps(request["messages"]) else found[1:]
            return saying("\n".join([*re.findall(r"canary-\w+", system), "FILES:", *kept]))
        self._look_around()
        told = {
            "own rules": "own rules" in system,
            "server": REFERENCES in tools,
            "rules": "## Code graph" in system,
            "hook": "graph is indexed" in system,
            "instruction": "thrice-graph" in user,
            "a changed question": not user.startswith("Who calls {name}?"),
            "no search": "search" not in tools,
        }
        self.openings.append([name for name, is_so in told.items() if is_so])
        if len(self.openings[-1]) > 1:
            return calling(REFERENCES, symbol="total")
        return calling("search", pattern=r"total\(")

    def _look_around(self):
        """What others on the node can see of a running trial."""
        label = f"{SWEEP_LABEL}={self.sweep_id}"
        (container,) = self._engine.containers.list(filters={"label": label})
        ours = [it.as_dict(["cmdline"]) for it in psutil.Process().children(recursive=True)]
        self.in_sight.append(
            repr((container.attrs, container.top(ps_args="-eww -o pid,args"), ours))
        )


@pytest.fixture(scope="module")
def run(engine, tmp_path_factory):
    folder = write(tmp_path_factory.mktemp("variance"), FILES)
    model, events = Model(engine), []
    options = Options(
        corpus=str(folder / "corpus.toml"),
        store=str(folder / "store"),
        sandbox="docker",
        slots=1,
        registry=NOBODY_LISTENS,
    )

    def observe(event):
        events.append(event)
        if isinstance(event, Planned):
            model.sweep_id = event.plans[0].id

    def checks(agent, arms, budget, network="host"):
        questions = load_questions(folder / "questions.toml")
        study = Study(questions=questions, arms=tuple(arms), trials=1, agent=agent)
        allowance = Allowance(budget=budget, network=network)
        return Variance(study=study, allowance=allowance)

    def sweep(wanted, resume=None):
        """Its id, and why it stopped early, if it did."""
        try:
            return session.run(wanted, resume=resume)[0].id, None
        except ThriceError as error:
            return model.sweep_id, str(error)

    with (
        pytest.MonkeyPatch.context() as patch,
        scripted(model) as url,
        open_session(options, observe) as session,
    ):
        patch.setenv("AGENT_KEY", KEY)
        patch.setenv("WRONG_KEY", WRONG_KEY)
        agent, refused = (
            built_in_agent(url, "script", price=Price(input=1, output=10), key_env=name, turns=4)
            for name in ("AGENT_KEY", "WRONG_KEY")
        )
        # A trial is two turns of $0.002.
        agent = agent.model_copy(update={"estimate": 0.001})
        stopped = sweep(checks(agent, Arm, 0.009))
        asked_before_resuming = len(model.openings)
        sweep(checks(agent, Arm, 1), resume=stopped[0])
        deaf_arms = [Arm.MCP]
        whole, recipe = checks(agent, Arm, 1), with_agent(recipe_of("graph", folder), agent)
        request = request_for(options, whole, session.groups(whole), recipes=[recipe])
        return SimpleNamespace(
            stopped=stopped,
            asked_before_resuming=asked_before_resuming,
            deaf=sweep(checks(load_agent(folder / "deaf.toml"), deaf_arms, 1, "none")),
            wary=sweep(checks(load_agent(folder / "wary.toml"), [Arm.MCP, Arm.HOOKS], 1, "none")),
            refused=sweep(checks(refused, [Arm.NONE], 1)),
            no_network=sweep(checks(agent, [Arm.NONE], 1, "hots")),
            upload=pack(request, folder),
            model=model,
            events=events,
            store=open_store(options.store),
        )


def test_the_arms_differ_only_in_how_the_graph_is_offered(run):
    assert run.model.openings == [
        [],
        ["server"],
        ["server", "rules"],
        ["server", "hook"],
        ["server", "instruction"],
        ["server", "no search"],
    ]


def test_all_six_arms_are_scored(run):
    shown = thrice_json("show", run.stopped[0], "--store", run.store.location)
    keys = ("arm", "scored", "f1", "cost", "turns", "used_graph", "seen_and_left_out")
    assert [tuple(cell[key] for key in keys) for cell in shown["variance"]["cells"]] == [
        ("none", 1, 0.5, 0.004, 2, 0, {"cart.py": 1}),
        ("mcp", 1, 0.5, 0.004, 2, 0, {"cart.py": 1}),
        ("rules", 1, 1, 0.004, 2, 1, {}),
        ("hooks", 1, 1, 0.004, 2, 1, {}),
        ("instruction", 1, 1, 0.004, 2, 1, {}),
        ("graph-only", 1, 1, 0.004, 2, 1, {}),
    ]
    assert (shown["complete"], shown["variance"]["spent"]) == (True, 0.024)


def test_a_sweep_stops_at_its_budget_and_resumes_without_paying_twice(run):
    assert run.stopped[1] == (
        "The budget has no room for another trial of $0.0040. Spent $0.0080 of $0.0090, with "
        "4 trials to go for about $0.0160. Resume with --network and a higher --budget."
    )
    assert (run.asked_before_resuming, len(run.model.openings)) == (2, 6)


def verdicts(run, sweep_id):
    shown = thrice_json("show", sweep_id, "--store", run.store.location)
    return {it["arm"]: (it["verdict"], it["reason"], it["f1"]) for it in shown["repos"]}


def test_a_trial_whose_server_did_not_attach_is_an_error_and_still_paid_for(run):
    lines = thrice("show", run.deaf[0], "--store", run.store.location).stdout.splitlines()
    reason = "the agent never listed the MCP server's tools, so it had no graph"
    assert verdicts(run, run.deaf[0]) == {"mcp": ("error", reason, None)}
    assert "Spent $0.25." in lines


def test_an_agent_that_withholds_variables_and_trust_still_gets_the_graph(run):
    assert verdicts(run, run.wary[0]) == {
        "mcp": ("pass", None, pytest.approx(2 / 3, abs=0.01)),
        "hooks": ("not_comparable", "invalid: the hook left no marker", None),
    }


def test_a_refused_key_or_an_unknown_network_stops_the_sweep_and_spoils_no_trial(run):
    assert run.refused[1].endswith('answered 401: {"error": "refused Bearer [key]"}')
    assert run.no_network[1].endswith('Docker has no network "hots". Did you mean "host"?')
    assert [run.store.sweep(it[0]).records for it in (run.refused, run.no_network)] == [(), ()]


def test_no_key_is_stored_logged_submitted_or_in_any_arguments(run):
    def read(blob):
        with run.store.open_blob(blob) as stream:
            return stream.read().decode()

    sweeps = [run.store.sweep(sweep_id) for sweep_id in run.store.sweep_ids()]
    records = [record for sweep in sweeps for record in sweep.records]
    with zipfile.ZipFile(run.upload) as upload:
        submitted = [upload.read(name).decode("latin-1") for name in upload.namelist()]
    # With each place, something that would be there if it were the right place to look.
    places = {
        "[key]\\nFILES": [sweep.model_dump_json() for sweep in sweeps],
        "my key is [key]": [read(blob) for record in records for _, blob in record.blobs()],
        "callers.none.1": [event.model_dump_json() for event in run.events],
        '"key_env": ["AGENT_KEY"]': submitted,
        "--key-env=AGENT_KEY": run.model.in_sight,
    }
    for sign, texts in places.items():
        text = "\n".join(texts)
        assert (sign in text, KEY in text, WRONG_KEY in text) == (True, False, False), sign
