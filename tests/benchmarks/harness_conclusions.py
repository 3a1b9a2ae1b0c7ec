"""Whether `thrice arch` notices a layer order that is upside down."""

import os

from tests.benchmarks.harness_sensitivity import copy_of_graph
from tests.support.machine import NOBODY_LISTENS
from thrice.cluster.events import ignore
from thrice.cluster.options import Options
from thrice.cluster.session import open_session
from thrice.results.graders.architecture import grade_architecture
from thrice.results.locations import parse_mirrors
from thrice.results.sweep import Checks, JobKind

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
            (sweep,) = session.run("arch", [subject], Checks(kind=JobKind.ARCH))
            return grade_architecture(sweep.records[0], sweep.plan)

        upright = graded()
        text = taxonomies.read_text()
        assert text.count(_ORDER) == 1, "the Android order has changed, so this needs the new one"
        taxonomies.write_text(text.replace(_ORDER, _INVERTED))
        inverted = graded()
    yield "as shipped", upright.reason or upright.verdict, None
    yield "false alarms", int(upright.verdict != "pass"), 0
    yield "inverted", f"{inverted.verdict}: {inverted.reason}", None
    yield "misses", int((inverted.verdict, inverted.parts.get("order")) != ("fail", "fail")), 0
