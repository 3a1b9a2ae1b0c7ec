"""Whether `thrice arch` notices a layer order that is upside down."""

import os

from tests.benchmarks.harness_sensitivity import copy_of_graph
from tests.support.machine import NOBODY_LISTENS
from thrice.checks.arch import Arch
from thrice.cluster.options import Options
from thrice.cluster.sweep.events import ignore
from thrice.cluster.sweep.session import open_session
from thrice.results.support.locations import parse_mirrors

_ORDER, _INVERTED = '[["ui"], ["domain"], ["data"]]', '[["data"], ["domain"], ["ui"]]'


def inverted_order(folder):
    subject = str(copy_of_graph(folder / "graph"))
    taxonomies = folder / "graph/extractor/layers/taxonomies.toml"
    mirrors = parse_mirrors(os.environ.get("THRICE_MIRROR", "").split())
    options = Options(
        corpus="full",
        repos=("nowinandroid",),
        store=os.environ["THRICE_STORE"],
        mirrors=mirrors,
        registry=NOBODY_LISTENS,
    )
    with open_session(options, ignore) as session:

        def graded():
            (sweep,) = session.run(Arch(), subjects=[subject])
            return Arch.of(sweep.plan.checks).grade(sweep.records[0], sweep.plan)

        upright = graded()
        text = taxonomies.read_text()
        assert text.count(_ORDER) == 1, "the Android order has changed, so this needs the new one"
        taxonomies.write_text(text.replace(_ORDER, _INVERTED))
        inverted = graded()
    yield "as shipped", upright.reason or upright.verdict, None
    yield "false alarms", int(upright.verdict != "pass"), 0
    yield "inverted", f"{inverted.verdict}: {inverted.reason}", None
    yield "misses", int((inverted.verdict, inverted.parts.get("order")) != ("fail", "fail")), 0
