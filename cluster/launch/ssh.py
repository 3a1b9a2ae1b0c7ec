"""Logging in to a cluster's hosts in the way that Ray's launcher does."""

import os
from dataclasses import dataclass
from pathlib import Path

_OPTIONS = (
    # The head logs in to the workers with the key alone: it has no agent, prompt or settings.
    "BatchMode=yes",
    "IdentitiesOnly=yes",
    "IdentityAgent=none",
    # A cloud gives an address to one new host after another, so Ray remembers no host's key.
    "StrictHostKeyChecking=no",
    f"UserKnownHostsFile={os.devnull}",
    "LogLevel=ERROR",
    "ControlPath=none",
    "ConnectTimeout=20",
    "ServerAliveInterval=10",
    "ExitOnForwardFailure=yes",
)


@dataclass(frozen=True, kw_only=True)
class Login:
    user: str
    key: Path

    def command(self, host: str, script: str, *flags: str) -> list[str]:
        options = [word for option in _OPTIONS for word in ("-o", option)]
        who = ("-i", str(self.key), "-l", self.user)
        return ["ssh", "-4", "-T", *options, *who, *flags, "--", host, script]
