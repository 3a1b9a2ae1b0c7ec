import json
from pathlib import Path

import jsonschema
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from tests.support.machine import ROOT
from tests.support.sweeps import job, stored
from thrice.cluster.options import Options
from thrice.cluster.ray.nodes import NodeKind, Nodes, startable_kinds
from thrice.cluster.sweep.order import last_durations, weigh
from thrice.cluster.workflows.bisect import Mark, search
from thrice.corpus.files import Repo
from thrice.corpus.groups import Group
from thrice.jobs.spec import JobSpec
from thrice.results.errors import ThriceError

GIB = 1 << 30
CLUSTER = yaml.safe_load((ROOT / "ray-cluster.yaml").read_text())


def spec(cpus=1, memory=2 * GIB, slots=None):
    asked = Options(cpus=cpus, memory=memory, slots=slots).invocation()
    group = Group(name="big", repos=())
    return JobSpec(group=group, sides=(), label="big", task=None, invocation=asked, mirrors={})


def test_the_largest_goes_first_and_known_times_outrank_sizes():
    sizes = {"small": 10, "large": 1000, "new": 505}
    assert list(weigh(["small", "new", "large", "unknown"], {}, sizes)) == [
        "unknown",
        "large",
        "new",
        "small",
    ]
    weights = weigh(["large", "new", "small"], {"small": 90, "large": 11}, sizes)
    assert list(weights.items()) == [("small", 90), ("new", 50.5), ("large", 11)]


def test_times_come_from_the_last_sweep_of_the_same_subject(store):
    stored(store, job(store), job(store, "two"))
    repos = [Group(name=name, repos=[Repo(name=name, path="x")]) for name in ("one", "new")]
    assert (last_durations(store, "tool", repos), last_durations(store, "other", repos)) == (
        {"one": 4},
        {},
    )


def test_ray_is_asked_for_a_slots_share_of_a_node():
    nodes = Nodes(alive=(NodeKind(cpus=16, memory_bytes=64 * GIB, threads_per_core=2),))
    asked = [(nodes.slots(s), nodes.cpus_to_ask(s)) for s in (spec(), spec(cpus=2), spec(slots=2))]
    assert asked == [(8, 2), (4, 4), (2, 8)]


def test_nodes_that_the_autoscaler_can_start_count_as_room():
    nodes = Nodes(alive=(), startable=startable_kinds(ROOT / "ray-cluster.yaml"))
    nodes.require_room([spec(cpus=8, memory=26 * GIB)])
    assert nodes.slots(spec()) == 32
    with pytest.raises(ThriceError, match=r"No node can ever fit big.*offer 8 cores and 26.0 GiB"):
        nodes.require_room([spec(memory=27 * GIB)])


def test_the_cluster_file_fits_rays_schema():
    import ray

    schema = Path(ray.__file__).parent / "autoscaler/ray-schema.json"
    jsonschema.validate(CLUSTER, json.loads(schema.read_text()))


@given(
    st.integers(2, 40).flatmap(lambda n: st.tuples(st.just(n), st.integers(1, n - 1))),
    st.sets(st.integers(1, 38)),
)
def test_bisection_narrows_to_the_culprit_and_the_skipped_ones_beside_it(sizes, broken):
    count, culprit = sizes
    broken, tested = broken - {count - 1}, []

    def test(index):
        tested.append(index)
        return Mark.SKIPPED if index in broken else Mark.BAD if index >= culprit else Mark.GOOD

    *doubtful, last = search(count, test)
    assert culprit in (*doubtful, last)
    assert set(doubtful) <= broken
    assert len(tested) == len(set(tested))
    assert broken or len(tested) <= count.bit_length()
