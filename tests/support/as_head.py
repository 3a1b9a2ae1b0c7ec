"""Does on AWS what a head node does, with Ray's and our own code, and prints each call made.

Run as a program, with a cluster file as `ray up` left it on the head, and a folder for logs.
"""

import io
import json
import logging
import sys
from contextlib import redirect_stdout, suppress
from pathlib import Path

import boto3
import botocore.handlers
from ray._private.ray_constants import LOGGER_FORMAT
from ray.autoscaler._private.providers import _get_node_provider
from ray.autoscaler.v2.instance_manager import node_provider
from ray.autoscaler.v2.instance_manager.config import FileConfigReader
from ray.autoscaler.v2.instance_manager.ray_installer import RayInstaller
from ray.core.generated.instance_manager_pb2 import Instance, NodeKind

from tests.support.machine import eventually
from tests.support.sweeps import job, stored
from thrice.cluster.options import Options
from thrice.cluster.workflows.doctor import try_store
from thrice.results.store.s3 import PART_SIZE
from thrice.results.store.sweeps import open_store

calls = []


def record(params, model, **_):
    plain = {key: value for key, value in params.items() if key != "Body"}
    calls.append([model.service_model.service_name, model.name, plain])


def autoscale(reader, provider):
    cloud = node_provider.NodeProviderAdapter(provider, reader)

    def workers():
        return [
            k for k, it in cloud.get_non_terminated().items() if it.node_kind == NodeKind.WORKER
        ]

    cloud.launch({"worker": 1}, "first")
    eventually(workers)
    worker = Instance(instance_type="worker", cloud_instance_id=workers()[0])
    RayInstaller(provider, reader.get_cached_autoscaling_config()).install_ray(worker, "127.0.0.1")
    cloud.terminate(workers(), "second")
    eventually(lambda: not workers())
    return cloud


class Breaks(io.BytesIO):
    def seekable(self):
        return False

    def read(self, size=-1):
        if self.tell() >= 2 * PART_SIZE:
            raise OSError("the disk failed")
        return super().read(size)


def keep_results(location):
    store = open_store(location)
    try_store(Options(store=location))
    stored(store, job(store))
    store.backend.put("large", io.BytesIO(bytes(2 * PART_SIZE)))
    with suppress(OSError):
        store.backend.put("broken", Breaks(bytes(3 * PART_SIZE)))


def fail_to_launch(reader, cloud, logs):
    log = logging.FileHandler(logs / "monitor.log")
    log.setFormatter(logging.Formatter(LOGGER_FORMAT))
    node_provider.logger.addHandler(log)
    types = reader.get_cached_autoscaling_config().get_config("available_node_types")
    types["worker"]["node_config"]["SubnetIds"] = ["subnet-00000000"]
    cloud.launch({"worker": 1}, "third")
    eventually(cloud.poll_errors)


if __name__ == "__main__":
    botocore.handlers.BUILTIN_HANDLERS.append(("provide-client-params", record))
    boto3.setup_default_session()
    file, location, logs = sys.argv[1:]
    with redirect_stdout(sys.stderr):
        reader = FileConfigReader(file)
        config = reader.get_cached_autoscaling_config()
        provider = _get_node_provider(
            config.get_provider_config(), config.get_config("cluster_name")
        )
        cloud = autoscale(reader, provider)
        keep_results(location)
        made = json.dumps(calls, default=str)
        fail_to_launch(reader, cloud, Path(logs))
    Path(logs, "calls.json").write_text(made)
