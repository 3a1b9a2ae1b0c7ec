"""Run on the head of a team's machines: enters it in the `local` provider's list of nodes.

Ray's first autoscaler did this itself. The present one does not, takes the head for terminated,
and then starts no worker.
"""

import yaml
from ray.autoscaler._private.local.node_provider import (
    LocalNodeProvider,
    record_local_head_state_if_needed,
)

from thrice.cluster.ray.nodes import launch_file

if __name__ == "__main__":
    config = yaml.safe_load(launch_file().read_text())
    provider = LocalNodeProvider(config["provider"], config["cluster_name"])  # type: ignore[no-untyped-call]
    record_local_head_state_if_needed(provider)
