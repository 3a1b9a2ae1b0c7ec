"""Reaching the dashboard of a cluster that is named by its file. It listens only on the head."""

import io
import socket
import subprocess
from contextlib import redirect_stdout
from functools import cache
from pathlib import Path

import click
import yaml

from thrice.cluster.launch.file import DASHBOARD_PORT
from thrice.cluster.launch.ssh import Login
from thrice.results.errors import ThriceError
from thrice.results.support.programs import last_lines

_READY = "thrice-tunnel"


class NoTunnelError(ThriceError):
    pass


class Tunnel:
    """An ssh whose input is a pipe from this process, so it ends when we do, however we end."""

    def __init__(self, file: Path) -> None:
        self._login, self._host = _head_of(file)
        self._ssh: subprocess.Popen[str] | None = None
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self._near = f"127.0.0.1:{probe.getsockname()[1]}"
        self.url = f"http://{self._near}"

    def keep_open(self) -> None:
        """Opens it again after a laptop's sleep."""
        if self._ssh and self._ssh.poll() is None:
            return
        forward = ("-L", f"{self._near}:127.0.0.1:{DASHBOARD_PORT}")
        try:
            self._ssh = subprocess.Popen(
                self._login.command(self._host, f"echo {_READY}; cat", *forward),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                errors="replace",
                start_new_session=True,
            )
        except FileNotFoundError as error:
            raise ThriceError("ssh was not found. Install it.") from error
        said = ""
        for line in self._ssh.stdout or ():
            if _READY in line:
                return
            said += line
        self._ssh.wait()
        raise NoTunnelError(f"The head node {self._host} refused the SSH login: {last_lines(said)}")


@cache
def tunnel_to(file: Path) -> Tunnel:
    return Tunnel(file)


def _head_of(file: Path) -> tuple[Login, str]:
    from botocore import exceptions  # slow to import, and every command imports this module

    try:
        config = yaml.safe_load(file.read_bytes())
        provider = config["provider"]
        if provider["type"] == "local":  # Ray would know the head only where `ray up` was run
            host = provider.get("external_head_ip") or provider["head_ip"]
        else:
            from ray.autoscaler import sdk

            with redirect_stdout(io.StringIO()):
                host = sdk.get_head_node_ip(str(file))
                config = sdk.bootstrap_config(config)  # finds the key that `ray up` made
        auth = config["auth"]
        return Login(user=auth["ssh_user"], key=Path(auth["ssh_private_key"]).expanduser()), host
    except OSError as error:
        raise ThriceError(f"{file} cannot be read: {error.strerror}.") from error
    except (yaml.YAMLError, KeyError, TypeError) as error:
        raise ThriceError(f"{file} is not a cluster file. `thrice cluster` writes one.") from error
    except RuntimeError as error:
        raise ThriceError(f"The cluster of {file} has no head node. Run `ray up`.") from error
    except (click.ClickException, exceptions.BotoCoreError, exceptions.ClientError) as error:
        raise ThriceError(f"The head node of {file} was not found: {error}") from error
