"""Faraday resolves a path as a browser does: one that starts with a slash drops the base's path."""

import re

from msgspec.structs import replace

from thrice.extractor.services.mounts import Mounts
from thrice.extractor.services.network import Network


def link(network: Network) -> None:
    mounts = Mounts(network)
    for number, call in enumerate(network.calls):
        base, prefix = mounts.base(call.client) or (None, "")
        if base is not None and base.framework == "faraday" and call.url.startswith("/"):
            origin = re.match(r"(?:\w+://)?[^/]*", prefix)
            url = (origin[0] if origin else "") + call.url
            network.calls[number] = replace(call, framework="faraday", url=url, client=None)
