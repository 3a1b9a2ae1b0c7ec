"""`axios.defaults.baseURL` holds for every file of its package."""

import re

from msgspec.structs import replace

from thrice.extractor.linking.resolver import ancestors, parent_of
from thrice.extractor.linking.resolver import join as join_folder
from thrice.extractor.services.mounts import Mounts
from thrice.extractor.services.network import Network, is_test
from thrice.extractor.services.paths import join


def link(network: Network) -> None:
    bases = {
        package_of(network, module.path): network.paths(module, note)[0]
        for module, note in network.notes("axios", "base")
        if not is_test(module)
    }
    if not bases:
        return
    mounts = Mounts(network)
    for number, call in enumerate(network.calls):
        is_default = call.framework == "axios" and mounts.base(call.client) is None
        if is_default and not re.match(r"\w+://", call.url):
            base = bases.get(package_of(network, call.module.path), "")
            network.calls[number] = replace(call, url=join(base, call.url))


def package_of(network: Network, file: str) -> str:
    """The nearest folder that has a `package.json`."""
    folders, manifests = ancestors(parent_of(file)), network.repository.manifests
    return next((it for it in folders if join_folder(it, "package.json") in manifests), "")
