"""Reading architectures and coverage from the JSON of the shipped subjects."""

import tomllib

import pytest
import yaml

from thrice.checks import find_subject
from thrice.checks.answers import Answer
from thrice.checks.arch.job import read_architectures
from thrice.checks.coverage.job import cluster_file, read_calls, read_services
from thrice.checks.coverage.records import Service
from thrice.jobs.workspace import RunFailedError
from thrice.results.records.job import Run

GRAPH, ENOLA = (find_subject(name).read() for name in ("graph", "enola"))
RUN = Run.model_construct(label="cold")


def answer(document):
    return Answer(RUN, "the answer", document)


def test_labels_come_from_titles_and_tiers_from_levels():
    levels = {"layer_levels": {"model": 1, "controller": 2, "job": 1}}
    insights = [
        {"title": "Architecture pattern: rails-mvc", "metrics": levels},
        {"title": "Architecture pattern: nuxt"},
        {"title": "Cycle"},
        {"title": "Layer violation: job -> controller (rails-mvc)"},
        {"title": "Layer violation: a -> b"},
    ]
    assert read_architectures(answer(insights), ENOLA.architecture).model_dump() == {
        "named": (
            {"label": "rails-mvc", "order": (("controller",), ("job", "model"))},
            {"label": "nuxt", "order": None},
        ),
        "violations": {"rails-mvc": 1, "": 1},
    }


@pytest.mark.parametrize(
    ("document", "problem"),
    [
        ({"violations": []}, 'has no list at "architectures"'),
        ({"architectures": []}, 'has no list at "violations"'),
        ({"architectures": [3]}, 'has an entry with no text at "pattern"'),
        ({"architectures": [{"pattern": "a", "order": "x"}]}, 'has no list of tiers at "order"'),
        ({"architectures": [{"pattern": "a", "order": [[1]]}]}, "that is not a name"),
    ],
)
def test_an_unreadable_answer_is_not_taken_for_nothing(document, problem):
    with pytest.raises(RunFailedError, match=problem):
        read_architectures(answer(document), GRAPH.architecture)


def test_counts_are_added_up_and_calls_are_found_within_services():
    edges = [{"detected": 2, "resolved": 1}, {"detected": 5, "resolved": 5}]
    sites = [{"method": "GET", "path": "/a\x1b", "file": "a.js", "line": 3, "reason": "unknown"}]
    busy = {"edge_coverage": edges, "unresolved_total": 1, "unresolved_sites": sites}
    said = answer(
        [
            {"service": "ui", "classification": "connected", **busy},
            {"service": "db", "classification": "isolated", "unresolved_total": 0},
        ]
    )
    seen = read_services(said, ENOLA.coverage.services, {"ui": "web", "db": "db", "x": "x"})
    assert {name: (it.classification, str(it.counts)) for name, it in seen.items()} == {
        "web": ("connected", "7 detected, 6 resolved, 1 unresolved"),
        "db": ("isolated", "0 detected, 0 resolved, 0 unresolved"),
    }
    calls = read_calls(said, ENOLA.coverage.unresolved)
    assert {name: [tuple(dict(it).values()) for it in found] for name, found in calls.items()} == {
        "ui": [("a.js", 3, "GET", "/a\\x1b", "unknown")]
    }


def test_a_cluster_file_quotes_whatever_a_folder_is_called():
    folder = 'src/"é: {name}'
    services = [Service(name="a", repo="r", folder=folder, hosts=["h:1"], expect="isolated")]
    written = [cluster_file(it.coverage.cluster, services, "/job") for it in (GRAPH, ENOLA)]
    entry = {"name": "a", "repo": "/job/r", "folder": folder, "hosts": ["h:1"], "base_urls": []}
    assert tomllib.loads(written[0]) == {"version": 1, "service": [entry]}
    assert yaml.safe_load(written[1]) == {"repos": [f"/job/r/{folder}"]}
