"""`thrice tokens` as a user runs it, on a subject that caps its answers in silence."""

import json

import pytest

from tests.support.corpora import MOODY
from tests.support.machine import commit, thrice, thrice_json, write

CAPPED = MOODY.with_name("capped.toml")
LIBRARY = "def often(): ...\ndef endless(): ...\ndef secret(): ...\ndef unused(): ...\n"
# The last use is of something else.
USES = "import b\n" + "b.often()\n" * 799 + "print.often()\n" + "b.endless()\n" * 2 + "b.secret()\n"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("tokens")


@pytest.fixture(scope="module")
def sweep(engine, folder):
    commit(folder / "shop", {"b.py": LIBRARY, "a.py": USES, "often.md": "often\n"})
    write(folder / "shop", {"uncommitted.py": "often()\n"})
    return thrice_json(
        *("tokens", "--repo", folder / "shop", "--ref", "HEAD", "--subject", CAPPED, "--no-probe"),
        *("--queries", 3, "--out", folder / "new/report.json", "--store", folder / "store"),
    )


def test_widening_prevents_the_figure_that_a_capped_answer_would_give(sweep):
    (repo,) = sweep["repos"]
    often = repo["tokens"]["probes"][0]
    reply = often["replies"]["references"]
    assert [(it["limit"], it["total"]) for it in reply["asks"]] == [(500, 500), (2000, 800)]
    lines = [f"a.py:{n}:{text}\n" for n, text in enumerate(USES.split("\n"), 1) if "often" in text]
    grep = len("".join(lines) + "b.py:1:def often(): ...\n") / 4
    per_row = len("a.py:001\n") / 4
    assert (often["baselines"]["grep-only"], reply["tokens"]) == (grep, 800 * per_row)
    first, whole = (round(100 * (1 - rows * per_row / grep), 1) for rows in (500, 800))
    assert (first, whole) == (70.2, 52.4)
    assert repo["summary"]["grep-only"]["references"] == {
        **dict.fromkeys(("median_savings_pct", "mean_savings_pct", "min_savings_pct"), whole),
        "unbudgeted_median_savings_pct": whole,
        "precision": round(799 / 800, 4),
        "recall": 1,
        "shown_recall": 1,
        "scored": 1,
        "skipped": 2,
        "sampled": 0,
        "losses": 0,
        "queries_to_repay": 1,
    }


def test_what_was_cut_off_refused_or_never_asked_is_counted_and_not_scored(sweep):
    (repo,) = sweep["repos"]
    assert [(it["symbol"], it["ordinary"], it["completeness"]) for it in repo["scores"]] == [
        ("often", False, "complete"),
        ("endless", False, "incomplete"),
        ("secret", False, "incomplete"),
        ("unused", True, "complete"),
    ]
    assert (repo["name"], repo["verdict"], repo["reason"]) == (
        "shop",
        "partial",
        "the subject file has no impact or rename-plan query; "
        "2 of 4 answers cut off or refused, not scored",
    )
    assert repo["summary"]["read-all"]["impact"]["median_savings_pct"] is None
    assert repo["tokens"]["instruction_tokens"] == len("Ask me.\n") / 4


def test_the_report_is_written_and_can_be_shown_again(sweep, folder):
    assert json.loads((folder / "new/report.json").read_text()) == sweep
    shown = thrice("show", sweep["id"], "--store", folder / "store")
    rows = [" ".join(line.split()) for line in shown.stdout.splitlines()]
    assert shown.returncode == 0
    assert "grep-only 52.4% 52.4% 52.4% 52.4% 0.999 1.000 1.000 1 0 2 0 1" in rows
    assert "secret 134 references refused - - - - - - - -" in rows
