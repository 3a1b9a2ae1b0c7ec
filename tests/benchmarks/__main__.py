"""Speed, memory, sensitivity and accuracy. Exits 1 if a target is missed.

    make bench ARGS="quick calibration"

Those that read the full corpus honour THRICE_MIRROR, THRICE_SLOTS and THRICE_LEASES. THRICE_REPOS
restricts those that sweep all of it, and THRICE_STORE keeps their sweeps.
"""

import os
import sys
import tempfile
from pathlib import Path

from tests.benchmarks import (
    agent_tokens,
    extractor_accuracy,
    extractor_architectures,
    extractor_compiled,
    extractor_edits,
    extractor_endpoints,
    extractor_fuzz,
    extractor_load,
    extractor_peer,
    extractor_queries,
    extractor_shares,
    harness_conclusions,
    harness_heaps,
    harness_instructions,
    harness_load,
    harness_sensitivity,
    report_changes,
    report_load,
    store_load,
)
from tests.support.machine import use_test_settings
from thrice.results.support.disk import cache_folder

HARNESS = {
    "quick": harness_load.quick,
    "many": harness_load.many,
    "large-output": harness_load.large_output,
    "compare": harness_load.compare,
    "calibration": harness_sensitivity.calibration,
    "regression": harness_sensitivity.regression,
    "known-heaps": harness_heaps.known,
    "report": report_load.opening,
    "changes": report_changes.changes,
    "list": store_load.listing,
}
# These read repositories of the full corpus.
ON_THE_CORPUS = {
    "real-heaps": harness_heaps.real,
    "native-instructions": harness_instructions.native,
    "python-instructions": harness_instructions.python,
}
EXTRACTOR = {
    "inverted-order": harness_conclusions.inverted_order,
    "architectures": extractor_architectures.set_aside,
    "architectures-in-view": extractor_architectures.in_view,
    "drift": extractor_load.drift,
    "speed": extractor_load.speed,
    "edit-speed": extractor_peer.after_an_edit,
    "shares": extractor_shares.shares,
    "two-cores": extractor_peer.on_two_cores,
    "kernel": extractor_load.kernel,
    "scaling": extractor_load.scaling,
    "queries": extractor_queries.latency,
    "query-start-up": extractor_queries.start_up,
    "query-growth": extractor_queries.growth,
    "kernel-queries": extractor_queries.kernel,
    "incremental": extractor_edits.incremental,
    "renames": extractor_compiled.compiled,
    "fuzz": extractor_fuzz.fuzz,
    "jedi": extractor_accuracy.jedi,
    "typescript": extractor_accuracy.typescript,
    "go": extractor_accuracy.go,
    "java": extractor_accuracy.java,
    "ctags": extractor_accuracy.ctags,
    "routes": extractor_accuracy.routes,
    "calls": extractor_accuracy.calls,
    "tokens": agent_tokens.tokens,
    "endpoints": extractor_endpoints.endpoints,
}
HONOURED = ("THRICE_MIRROR", "THRICE_SLOTS", "THRICE_REPOS", "THRICE_STORE", "THRICE_LEASES")


def main(names):
    benchmarks = HARNESS | ON_THE_CORPUS | EXTRACTOR
    if unknown := set(names) - set(benchmarks):
        return f"Unknown: {', '.join(unknown)}. Choose from {', '.join(benchmarks)}."
    cache, missed = cache_folder(), False
    settings = {name: os.environ[name] for name in HONOURED if name in os.environ}
    for name in names or benchmarks:
        with tempfile.TemporaryDirectory(prefix="thrice-bench-") as folder:
            use_test_settings(Path(folder))
            os.environ.update({} if name in HARNESS else settings, THRICE_CACHE=str(cache))
            for what, value, most in benchmarks[name](Path(folder)):
                verdict = "" if most is None else f" (at most {most})" + " MISSED" * (value > most)
                missed |= "MISSED" in verdict
                shown = f"{value:.4g}" if isinstance(value, float) else value
                print(f"{name}: {what}: {shown}{verdict}", flush=True)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
