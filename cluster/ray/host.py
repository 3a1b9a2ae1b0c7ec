"""The program that holds a private Ray. It prints the address, and ends when its input does.

Its arguments are the CPUs, the memory and the size of the object store. `private.py` gives it the
home and the settings that keep Ray from contacting anything.
"""

import logging
import os
import signal
import sys
from unittest import mock

ADDRESS_PREFIX = "ray-address "


def main(cpus: int, memory_bytes: int, object_store_bytes: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the command decides when Ray ends
    import ray
    from ray._private import node, utils

    # One machine needs no autoscaler, dashboard, log monitor or metrics, which are a third of Ray's
    # start. `ray.init` has no switch for them, so this rests on the exact version that we pin.
    unused = {
        name: mock.Mock() for name in ("start_monitor", "start_api_server", "start_log_monitor")
    }
    with (
        mock.patch.multiple(node.Node, **unused),
        mock.patch.object(utils, "get_dashboard_dependency_error", return_value=ImportError()),
    ):
        ray.init(
            address="local",
            include_dashboard=False,
            num_cpus=cpus,
            num_gpus=0,
            object_store_memory=object_store_bytes,
            logging_level=logging.ERROR,
            log_to_driver=False,
            _memory=memory_bytes,
            _temp_dir=os.getcwd(),
        )
    print(f"\n{ADDRESS_PREFIX}{ray.get_runtime_context().gcs_address}", flush=True)
    sys.stdin.read()


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
