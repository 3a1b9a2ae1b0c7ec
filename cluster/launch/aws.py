"""The cluster file for AWS, from the outputs of the stack that cloudformation.yaml makes."""

import base64
import json
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import boto3
from botocore import exceptions
from pydantic import ConfigDict, ValidationError
from pydantic.alias_generators import to_pascal

from thrice.cluster.launch.file import ClusterFile, Settings, Workers, common_part, node_types
from thrice.images.in_docker import JOB_USER
from thrice.results.errors import ThriceError
from thrice.results.records.base import Record
from thrice.results.support.text import MIB

PLATFORM = "linux/amd64"

_METADATA_ADDRESS = "169.254.169.254"


class Stack(Record):
    model_config = ConfigDict(alias_generator=to_pascal, populate_by_name=True)

    name: str
    region: str
    bucket: str
    repository: str
    head_profile: str
    worker_profile: str
    security_group: str
    first_subnet: str
    second_subnet: str
    machine_image: str

    @property
    def store(self) -> str:
        return f"s3://{self.bucket}/thrice"


@dataclass(frozen=True, kw_only=True)
class Instances:
    head_type: str
    worker_type: str
    """One type, because the CPU model is part of a sweep's shape."""
    spot: bool
    disk_gib: int


class Account:
    def __init__(self, region: str | None) -> None:
        with _translated():
            self._session: Any = boto3.Session(region_name=region)
            self._region: str = self._session.region_name
        if not self._region:
            raise ThriceError("AWS has no region set. Name the stack's with --region.")

    def stack(self, name: str) -> Stack:
        with _translated():
            (found,) = self._session.client("cloudformation").describe_stacks(StackName=name)[
                "Stacks"
            ]
        outputs = {it["OutputKey"]: it["OutputValue"] for it in found.get("Outputs", ())}
        try:
            return Stack(name=found["StackName"], region=self._region, **outputs)
        except ValidationError as error:
            lacking = ", ".join(str(problem["loc"][0]) for problem in error.errors())
            raise ThriceError(
                f"The stack {name} is {found['StackStatus']}, and has no output {lacking}. "
                "Deploy thrice's cloudformation.yaml, and wait until that has finished."
            ) from error

    def workers(self, instances: Instances, count: int) -> Workers:
        self._described(instances.head_type)
        found = self._described(instances.worker_type)
        return Workers(
            count=count,
            cores=found["VCpuInfo"]["DefaultCores"],
            memory_bytes=found["MemoryInfo"]["SizeInMiB"] * MIB,
        )

    def registry_login(self) -> dict[str, str]:
        with _translated():
            answer = self._session.client("ecr").get_authorization_token()
        token = base64.b64decode(answer["authorizationData"][0]["authorizationToken"])
        username, _, password = token.decode().partition(":")
        return {"username": username, "password": password}

    def _described(self, instance_type: str) -> Any:
        with _translated():
            answer = self._session.client("ec2").describe_instance_types(
                InstanceTypes=[instance_type]
            )
        (found,) = answer["InstanceTypes"]
        if "x86_64" not in found["ProcessorInfo"]["SupportedArchitectures"]:
            raise ThriceError(f"{instance_type} is not x86-64, as the stack's machine image is.")
        return found


@contextmanager
def _translated() -> Iterator[None]:
    try:
        yield
    except exceptions.NoCredentialsError as error:
        raise ThriceError(
            "No AWS credentials were found. "
            "Set AWS_PROFILE, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY."
        ) from error
    except (exceptions.BotoCoreError, exceptions.ClientError) as error:
        raise ThriceError(f"AWS: {error}") from error


def cluster_file(
    stack: Stack, image: str, instances: Instances, workers: Workers, settings: Settings
) -> ClusterFile:
    head = _instance(stack, instances.head_type, stack.head_profile, instances.disk_gib)
    worker = _instance(stack, instances.worker_type, stack.worker_profile, instances.disk_gib)
    if instances.spot:
        worker["InstanceMarketOptions"] = {"MarketType": "spot"}
    return {
        **common_part(
            name=stack.name,
            image=image,
            store=stack.store,
            workers=workers,
            settings=settings,
            prepare_host=_prepare_host(stack),
            head_options=[f"--env AWS_DEFAULT_REGION={shlex.quote(stack.region)}"],
        ),
        "provider": {"type": "aws", "region": stack.region, "cache_stopped_nodes": False},
        "auth": {"ssh_user": "ubuntu"},
        **node_types("head", workers, head, worker),
    }


def _instance(stack: Stack, instance_type: str, profile: str, disk_gib: int) -> dict[str, object]:
    disk = {"VolumeSize": disk_gib, "VolumeType": "gp3", "Encrypted": True}
    return {
        "InstanceType": instance_type,
        "ImageId": stack.machine_image,
        "IamInstanceProfile": {"Arn": profile},
        "SecurityGroupIds": [stack.security_group],
        "SubnetIds": [stack.first_subnet, stack.second_subnet],
        # One hop does not reach a container on a bridge network, so the role stays out of it.
        "MetadataOptions": {"HttpTokens": "required", "HttpPutResponseHopLimit": 1},
        "BlockDeviceMappings": [{"DeviceName": "/dev/sda1", "Ebs": disk}],
    }


def _prepare_host(stack: Stack) -> list[str]:
    apt = "sudo DEBIAN_FRONTEND=noninteractive apt-get -qy -o DPkg::Lock::Timeout=600"
    # The helper logs in with the instance's role at each pull, so no login is kept or expires.
    helper = json.dumps({"credHelpers": {stack.repository.partition("/")[0]: "ecr-login"}})
    user = JOB_USER.partition(":")[0]
    rule = f"OUTPUT -d {_METADATA_ADDRESS} -m owner --uid-owner {user} -j REJECT"
    return [
        "cloud-init status --wait || true",
        # An upgrade in the middle of a sweep would be outside load, or a restart of Docker.
        "sudo systemctl disable --now unattended-upgrades apt-daily.timer apt-daily-upgrade.timer",
        f"command -v docker-credential-ecr-login || {{ {apt} update && "
        f"{apt} install docker.io amazon-ecr-credential-helper iptables rsync; }}",
        "sudo usermod -aG docker ubuntu",
        f"mkdir -p ~/.docker && echo {shlex.quote(helper)} > ~/.docker/config.json",
        # This keeps the role from an agent's trial that was given the host's network.
        f"sudo iptables -C {rule} 2>/dev/null || sudo iptables -I {rule}",
    ]
