"""The stack, `thrice cluster aws`, `ray up` and the autoscaler's calls, against moto.

moto's instances are only records, so ssh and rsync are stand-ins here that connect to nothing.
"""

import ast
import json
import os
import re
import shlex
import subprocess
import sys
from contextlib import ExitStack
from fnmatch import fnmatch
from pathlib import Path
from types import SimpleNamespace

import boto3
import pytest
import yaml
from cfnlint.decode import cfn_yaml

from tests.support.aws import moto
from tests.support.hosts import build_host_image, registry
from tests.support.machine import ROOT, THRICE, thrice, thrice_json, write
from tests.support.rig import private_ray_settings
from thrice.cluster.ray.autoscaler import last_error
from thrice.results.support.text import GIB

pytestmark = pytest.mark.cluster

TEMPLATE = (ROOT / "cloudformation.yaml").read_text()
DECLARED = cfn_yaml.loads(TEMPLATE)
RANGE = "203.0.113.7/32"
STAND_INS = {
    "ssh": """#!/bin/sh
printf '%s\\n' "$*" >> "$HOME/ssh.log"
case "$*" in
  *Config.Env*) echo '[]' ;;
  *'printenv HOME'*) echo /root ;;
  *'command -v docker ||'*) echo docker ;;
esac
""",
    "rsync": """#!/bin/sh
for word; do case "$word" in */ray-bootstrap-*) cp "$word" "$HOME/on-head.yaml" ;; esac; done
cp "$HOME"/.ssh/*.pem "$HOME/ray_bootstrap_key.pem"
""",
}
# What `docker pull` needs. It speaks the registry's protocol, which moto does not.
PULL = {"ecr:GetAuthorizationToken", "ecr:BatchGetImage", "ecr:GetDownloadUrlForLayer"}
S3_ACTIONS = {
    "HeadObject": "GetObject",
    "ListObjectsV2": "ListBucket",
    **dict.fromkeys(
        ("CreateMultipartUpload", "UploadPart", "CompleteMultipartUpload"), "PutObject"
    ),
}


def deploy(repository):
    """moto has none of Canonical's parameters, and its repositories' addresses are AWS's own."""
    image = boto3.client("ec2").describe_images()["Images"][0]["ImageId"]
    boto3.client("ssm").put_parameter(Name="/ubuntu", Value=image, Type="String")
    body = TEMPLATE.replace(DECLARED["Parameters"]["MachineImage"]["Default"], "/ubuntu")
    stacks = boto3.client("cloudformation")
    stacks.create_stack(
        StackName="thrice",
        TemplateBody=body.replace("!GetAtt Repository.RepositoryUri", repository),
        Parameters=[{"ParameterKey": "SshRange", "ParameterValue": RANGE}],
        Capabilities=["CAPABILITY_IAM"],
    )
    (stack,) = stacks.describe_stacks(StackName="thrice")["Stacks"]
    outputs = {it["OutputKey"]: it["OutputValue"] for it in stack["Outputs"]}
    assert outputs["Repository"] == repository
    for name in ("FirstSubnet", "SecondSubnet"):  # moto drops this property
        public = {"Value": DECLARED["Resources"][name]["Properties"]["MapPublicIpOnLaunch"]}
        boto3.client("ec2").modify_subnet_attribute(
            SubnetId=outputs[name], MapPublicIpOnLaunch=public
        )
    return outputs


@pytest.fixture(scope="module")
def cloud(engine, tmp_path_factory):
    home = tmp_path_factory.mktemp("aws")
    for path in write(home / "bin", STAND_INS).iterdir():
        path.chmod(0o755)
    source = write(
        home / "source", {"Dockerfile": "FROM scratch\nCOPY . /\n", "cluster/ray/head.py": ""}
    )
    build_host_image(engine)
    with ExitStack() as held:
        patch = held.enter_context(pytest.MonkeyPatch.context())
        for name, value in held.enter_context(moto(home)).items():
            patch.setenv(name, value)
        patch.setattr(boto3, "DEFAULT_SESSION", None)
        # A registry that takes only the login which moto's ECR hands out.
        address = held.enter_context(registry(engine, home, login="AWS:123456789012-auth-token"))
        outputs, file = deploy(f"{address}/thrice-node"), home / "cluster.yaml"
        write_file = ("cluster", "aws", "--source", source, "--out", file)
        written = thrice_json(*write_file, "--spot", "--worker-type", "m5.2xlarge")
        env = private_ray_settings(home) | {"PATH": f"{home}/bin:{os.environ['PATH']}"}

        def run(*command):
            done = subprocess.run(
                command, env=os.environ | env, cwd=ROOT, input="", capture_output=True, text=True
            )
            assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]

        run(Path(THRICE).with_name("ray"), "up", "--yes", file)
        run(
            sys.executable,
            "-m",
            "tests.support.as_head",
            home / "on-head.yaml",
            written["store"],
            home,
        )
        calls = json.loads((home / "calls.json").read_text())
        yield SimpleNamespace(
            home=home,
            file=file,
            outputs=outputs,
            write_file=write_file,
            written=written,
            env=env,
            run=run,
            calls=calls,
        )


def instances(kind):
    wanted = [{"Name": "tag:ray-node-type", "Values": [kind]}]
    found = boto3.client("ec2").describe_instances(Filters=wanted)["Reservations"]
    return [instance for group in found for instance in group["Instances"]]


def listed(value):
    return [value] if isinstance(value, str) else value


def statements(profile):
    iam = boto3.client("iam")
    found = iam.get_instance_profile(InstanceProfileName=profile.rpartition("/")[2])
    (role,) = found["InstanceProfile"]["Roles"]
    name = {"RoleName": role["RoleName"]}
    assert iam.list_attached_role_policies(**name)["AttachedPolicies"] == []
    # moto keeps a template's policy as the text of a Python value.
    documents = (
        ast.literal_eval(iam.get_role_policy(**name, PolicyName=policy)["PolicyDocument"])
        for policy in iam.list_role_policies(**name)["PolicyNames"]
    )
    return role["Arn"], [statement for it in documents for statement in it["Statement"]]


def needs(service, operation, given, worker_role):
    """What IAM would be asked for this call: actions, each with a resource and its facts."""
    ec2 = "arn:aws:ec2:us-east-1:123456789012:"
    if service == "s3":
        path = "/".join(filter(None, (given["Bucket"], given.get("Key"))))
        yield f"s3:{S3_ACTIONS.get(operation, operation)}", f"arn:aws:s3:::{path}", {}
    elif operation == "RunInstances":
        (tags,) = given["TagSpecifications"]
        asked = {f"aws:RequestTag/{it['Key']}": it["Value"] for it in tags["Tags"]}
        yield "ec2:RunInstances", f"{ec2}instance/new", asked
        yield "ec2:CreateTags", f"{ec2}instance/new", {"ec2:CreateAction": operation}
        yield "ec2:RunInstances", f"arn:aws:ec2:us-east-1::image/{given['ImageId']}", {}
        for resource in (
            *(f"security-group/{it}" for it in given["SecurityGroupIds"]),
            *(f"subnet/{given['SubnetId']}", f"key-pair/{given['KeyName']}"),
            *("network-interface/new", "volume/new", "spot-instances-request/new"),
        ):
            yield "ec2:RunInstances", ec2 + resource, {}
        yield "iam:PassRole", worker_role, {}
        yield "iam:CreateServiceLinkedRole", "new", {"iam:AWSServiceName": "spot.amazonaws.com"}
    elif operation in ("CreateTags", "TerminateInstances"):
        for name in given.get("Resources") or given["InstanceIds"]:
            tags = boto3.resource("ec2").Instance(name).tags
            facts = {f"aws:ResourceTag/{it['Key']}": it["Value"] for it in tags}
            yield f"ec2:{operation}", f"{ec2}instance/{name}", facts
    else:
        yield f"{service}:{operation}", "*", {}


def allows(policy, action, resource, facts):
    return any(
        action in listed(it["Action"])
        and any(fnmatch(resource, pattern) for pattern in listed(it["Resource"]))
        and it.get("Condition", {"StringEquals": {}})["StringEquals"].items() <= facts.items()
        for it in policy
    )


def test_the_head_may_make_each_call_that_it_made_and_no_other(cloud):
    worker_role, _ = statements(cloud.outputs["WorkerProfile"])
    head_role, policy = statements(cloud.outputs["HeadProfile"])
    asked = [need for call in cloud.calls for need in needs(*call, worker_role)]
    assert [need for need in asked if not allows(policy, *need)] == []
    granted = {action for it in policy for action in listed(it["Action"])}
    assert granted == {action for action, *_ in asked} | PULL
    others = "arn:aws:ec2:us-east-1:123456789012:instance/i-1"
    for action, resource in (
        ("iam:PassRole", head_role),
        ("ec2:TerminateInstances", others),
        ("ec2:CreateTags", others),
        ("s3:GetObject", "arn:aws:s3:::another/thrice/key"),
    ):
        assert not allows(policy, action, resource, {"aws:ResourceTag/ray-cluster-name": "other"})


def test_a_worker_may_only_pull_from_the_one_repository(cloud):
    (repository,) = boto3.client("ecr").describe_repositories()["repositories"]
    _, policy = statements(cloud.outputs["WorkerProfile"])
    assert {action: it["Resource"] for it in policy for action in listed(it["Action"])} == {
        **dict.fromkeys(PULL, repository["repositoryArn"]),
        "ecr:GetAuthorizationToken": "*",
    }


def test_after_the_launch_only_the_given_range_and_the_nodes_reach_a_node(cloud):
    group = cloud.outputs["SecurityGroup"]
    (head,) = instances("head")
    assert [it["GroupId"] for it in head["SecurityGroups"]] == [group]
    groups = boto3.client("ec2").describe_security_groups()["SecurityGroups"]
    (ours,) = (it for it in groups if it["GroupName"] != "default")
    assert [
        (
            *(rule["IpProtocol"], rule.get("FromPort"), rule.get("ToPort")),
            *(it["CidrIp"] for it in rule["IpRanges"]),
            *(it["GroupId"] for it in rule["UserIdGroupPairs"]),
            *rule["Ipv6Ranges"],
        )
        for rule in ours["IpPermissions"]
    ] == [("tcp", 22, 22, RANGE), ("-1", None, None, group)]


def test_the_template_takes_no_ssh_range_that_is_open_and_keeps_the_bucket_private():
    ssh = DECLARED["Parameters"]["SshRange"]
    ranges = ("", "0.0.0.0/0", "128.0.0.0/1", "203.0.113.7", "10.0.0.0/8", RANGE)
    assert [it for it in ranges if re.fullmatch(ssh["AllowedPattern"], it)] == list(ranges[-2:])
    assert "Default" not in ssh
    blocked = DECLARED["Resources"]["Bucket"]["Properties"]["PublicAccessBlockConfiguration"]
    assert list(blocked.values()) == [True] * 4


def test_workers_are_spot_instances_with_their_own_role_and_the_head_is_not(cloud):
    (asked,) = (given for _, operation, given in cloud.calls if operation == "RunInstances")
    assert asked["SecurityGroupIds"] == [cloud.outputs["SecurityGroup"]]
    assert asked["MetadataOptions"] == {"HttpTokens": "required", "HttpPutResponseHopLimit": 1}
    (head,) = instances("head")
    profiles = [it["IamInstanceProfile"]["Arn"] for it in (head, asked)]
    assert profiles == [cloud.outputs["HeadProfile"], cloud.outputs["WorkerProfile"]]
    found = [
        (it["InstanceType"], it.get("InstanceLifecycle")) for it in (head, *instances("worker"))
    ]
    assert found == [("m7a.large", None), ("m5.2xlarge", "spot")]


def test_the_file_has_physical_cores_and_the_pushed_image_by_digest(cloud, engine):
    written = yaml.safe_load(cloud.file.read_text())
    assert written["available_node_types"]["worker"]["resources"] == {"CPU": 4, "memory": 26 * GIB}
    image = engine.images.get(written["docker"]["image"])
    assert image.attrs["RepoDigests"] == [cloud.written["image"]]
    show = f". {shlex.quote(cloud.written['variables'])}; printenv THRICE_ADDRESS THRICE_STORE"
    assert subprocess.check_output(["sh", "-c", show], text=True).splitlines() == [
        str(cloud.file),
        f"s3://{cloud.outputs['Bucket']}/thrice",
    ]


def test_a_refused_launch_is_the_autoscalers_last_error(cloud):
    assert re.fullmatch(
        r"Failed to launch 1 nodes of type worker: .*InvalidSubnetID.NotFound.*",
        last_error(cloud.home),
    )


def test_the_file_as_an_address_leads_to_the_head_with_rays_key(cloud):
    done = thrice("attach", "--address", cloud.file, env=cloud.env)
    assert (done.returncode, done.stdout, "refused the SSH login" in done.stderr) == (2, "", True)
    (head,) = instances("head")
    asked = (cloud.home / "ssh.log").read_text().splitlines()[-1]
    assert f"-i {cloud.home}/.ssh/{head['KeyName']}.pem -l ubuntu " in asked
    assert f":127.0.0.1:8265 -- {head['PublicIpAddress']} " in asked


@pytest.mark.parametrize(
    ("flags", "complaint"),
    [
        (("--stack", "absent"), "absent does not exist"),
        (("--worker-type", "m7g.large"), "m7g.large is not x86-64"),
        (("--head-type", "m7a.lrage"), "m7a.lrage"),
    ],
)
def test_what_aws_does_not_have_is_named(cloud, flags, complaint):
    assert complaint in thrice_json(*cloud.write_file, *flags, code=2)["error"]


def test_ray_down_ends_the_head(cloud):
    cloud.run(Path(THRICE).with_name("ray"), "down", "--yes", cloud.file)
    assert [it["State"]["Name"] for it in instances("head")] == ["terminated"]
    refused = thrice_json("attach", "--address", cloud.file, env=cloud.env, code=2)
    assert refused["error"] == f"The cluster of {cloud.file} has no head node. Run `ray up`."
