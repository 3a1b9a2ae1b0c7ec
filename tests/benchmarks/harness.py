"""The harness's own speed, memory and sensitivity. Exits 1 if a target is missed.

make bench ARGS="quick calibration"
"""

import os
import sys
import tempfile
from pathlib import Path

from tests.benchmarks import harness_load, harness_sensitivity
from tests.support.machine import use_test_settings
from thrice.results.disk import cache_folder

BENCHMARKS = {
    "quick": harness_load.quick,
    "many": harness_load.many,
    "large-output": harness_load.large_output,
    "compare": harness_load.compare,
    "calibration": harness_sensitivity.calibration,
    "regression": harness_sensitivity.regression,
}


def main(names):
    if unknown := set(names) - set(BENCHMARKS):
        return f"Unknown: {', '.join(unknown)}. Choose from {', '.join(BENCHMARKS)}."
    cache, missed = cache_folder(), False
    for name in names or BENCHMARKS:
        with tempfile.TemporaryDirectory(prefix="thrice-bench-") as folder:
            use_test_settings(Path(folder))
            os.environ["THRICE_CACHE"] = str(cache)
            for what, value, most in BENCHMARKS[name](Path(folder)):
                verdict = "" if most is None else f" (at most {most})" + " MISSED" * (value > most)
                missed |= "MISSED" in verdict
                shown = f"{value:.4g}" if isinstance(value, float) else value
                print(f"{name}: {what}: {shown}{verdict}", flush=True)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
