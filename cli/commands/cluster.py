"""The commands that write the file from which `ray up` launches a cluster."""

import functools
import getpass
import shlex
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from thrice.cli.output import print_result
from thrice.cli.settings import json_option, split_list
from thrice.cluster.launch import file as files
from thrice.cluster.launch import machines
from thrice.cluster.launch.file import ClusterFile, Settings
from thrice.cluster.launch.image import NodeImage
from thrice.cluster.launch.ssh import Login
from thrice.results.errors import ThriceError
from thrice.results.records.sweep import ExitCode
from thrice.results.report.blocks import Line
from thrice.results.report.terminal import show
from thrice.results.support.text import format_size, plural

_SHARED = (
    click.option(
        "--idle-minutes",
        type=click.FloatRange(0, 10_000, min_open=True),
        default=5.0,
        metavar="N",
        show_default=True,
        help="A worker is removed after this long without a job.",
    ),
    click.option(
        "--env",
        metavar="NAME=VALUE",
        multiple=True,
        help="Set a variable, such as THRICE_MIRROR, on every node. Can be repeated.",
    ),
    click.option(
        "--node-base",
        metavar="IMAGE",
        help="The base of the node image. [default: python:3.13-slim-bookworm]",
    ),
    click.option(
        "--source",
        type=click.Path(path_type=Path),
        metavar="DIR",
        help="A clone of thrice to build from. [default: the one that this thrice runs from]",
    ),
    click.option(
        "--out",
        type=click.Path(dir_okay=False, path_type=Path),
        default="thrice-cluster.yaml",
        metavar="FILE",
        show_default=True,
        help="The cluster file to write. Its shell variables go beside it, in a .env file.",
    ),
    json_option,
)


def _writes_the_file(command: Callable[..., tuple[ClusterFile, str]]) -> Callable[..., ExitCode]:
    """The command gets `image` and `settings`, and returns the file's content and the store."""

    @functools.wraps(command)
    def wrapped(
        idle_minutes: float,
        env: tuple[str, ...],
        node_base: str | None,
        source: Path | None,
        out: Path,
        as_json: bool,
        **own: Any,
    ) -> ExitCode:
        files.require_writable(out)
        settings = Settings(idle_minutes=idle_minutes, environment=files.parse_environment(env))
        content, store = command(NodeImage(source=source, base=node_base), settings, **own)
        files.write_files(out, content, store)
        _report(out, content, store, as_json)
        return ExitCode.PASS

    for option in reversed(_SHARED):
        wrapped = option(wrapped)
    return wrapped


def _report(out: Path, content: ClusterFile, store: str, as_json: bool) -> None:
    variables, image = files.variables_file(out).absolute(), content["docker"]["image"]
    each = content["available_node_types"]["worker"]["resources"]
    lines = (
        Line(
            f"Wrote {out}: up to {plural(content['max_workers'], 'worker')}, each with "
            f"{plural(each['CPU'], 'core')} and {format_size(each['memory'])} for jobs. "
            "Launch it, and point thrice at it:"
        ),
        Line(f"  ray up --yes {shlex.quote(str(out))}", "bold"),
        Line(f"  . {shlex.quote(str(variables))}", "bold"),
    )
    document = {"file": out.absolute(), "variables": variables, "image": image, "store": store}
    print_result(as_json, document, lines)


def _notify(text: str) -> None:
    show([Line(text, "dim")], stderr=True)


@click.group("cluster")
def command() -> None:
    """Publish the Docker image of a cluster's nodes, and write the file for `ray up`.

    \b
    thrice cluster aws --stack thrice --spot
    """


@command.command()
@click.option(
    "--stack",
    default="thrice",
    metavar="NAME",
    show_default=True,
    help="The name of the CloudFormation stack, which the cluster gets too.",
)
@click.option(
    "--region", metavar="NAME", help="The stack's region. [default: that of your AWS settings]"
)
@click.option(
    "--workers",
    type=click.IntRange(1),
    default=4,
    metavar="N",
    show_default=True,
    help="The most workers that run at once.",
)
@click.option(
    "--worker-type",
    default="m7a.2xlarge",
    metavar="TYPE",
    show_default=True,
    help="The x86-64 instance type of all workers.",
)
@click.option(
    "--head-type",
    default="m7a.large",
    metavar="TYPE",
    show_default=True,
    help="The x86-64 instance type of the head node.",
)
@click.option(
    "--spot", is_flag=True, help="Use spot instances for the workers, though not for the head node."
)
@click.option(
    "--disk",
    type=click.IntRange(20),
    default=100,
    metavar="GIB",
    show_default=True,
    help="The size of each node's disk.",
)
@_writes_the_file
def aws(
    image: NodeImage,
    settings: Settings,
    stack: str,
    region: str | None,
    workers: int,
    worker_type: str,
    head_type: str,
    spot: bool,
    disk: int,
) -> tuple[ClusterFile, str]:
    """Prepare a cluster in the AWS stack that was deployed from cloudformation.yaml.

    \b
    thrice cluster aws --stack thrice --workers 8 --spot
    """
    from thrice.cluster.launch import aws as cloud

    account = cloud.Account(region)
    found = account.stack(stack)
    instances = cloud.Instances(
        head_type=head_type, worker_type=worker_type, spot=spot, disk_gib=disk
    )
    sized = account.workers(instances, workers)
    pushed = image.publish(found.repository, cloud.PLATFORM, account.registry_login(), _notify)
    return cloud.cluster_file(found, pushed, instances, sized, settings), found.store


@command.command()
@click.option(
    "--head",
    metavar="HOST",
    required=True,
    help="The head node, which schedules jobs and runs none.",
)
@click.option(
    "--workers", metavar="HOST,HOST", required=True, help="The machines that run the jobs."
)
@click.option(
    "--user", metavar="NAME", help="The user to log in as on all machines. [default: yours]"
)
@click.option(
    "--key",
    type=click.Path(path_type=Path),
    metavar="FILE",
    required=True,
    help="That user's private key, with no passphrase. Ray copies it to the head node.",
)
@click.option(
    "--repository",
    metavar="HOST/NAME",
    required=True,
    help="The image repository that the node image is pushed to.",
)
@click.option(
    "--store", metavar="DIR|s3://...", required=True, help="Where the head node keeps the sweeps."
)
@click.option(
    "--name", default="thrice", metavar="NAME", show_default=True, help="The name of the cluster."
)
@_writes_the_file
def ssh(
    image: NodeImage,
    settings: Settings,
    head: str,
    workers: str,
    user: str | None,
    key: Path,
    repository: str,
    store: str,
    name: str,
) -> tuple[ClusterFile, str]:
    """Prepare a cluster on your own machines, each of which has sshd, rsync and Docker.

    \b
    thrice cluster ssh --head lab1 --workers lab2,lab3 --key ~/.ssh/lab \\
        --repository registry.example/thrice-node --store s3://bucket/thrice
    """
    login = Login(user=user or getpass.getuser(), key=key.expanduser().resolve())
    machines.require_usable(name, store, login)
    if not split_list(workers):
        raise ThriceError("--workers names no machine, and the head runs no jobs.")
    found = machines.survey([head, *split_list(workers)], login)
    pushed = image.publish(repository, found[0].platform, None, _notify)
    return machines.cluster_file(name, found, login, pushed, store, settings), store
