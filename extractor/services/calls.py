"""Give each outbound call its whole URL: its client's base, and what its callers pass in."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from thrice.extractor.linking.referents import Module
from thrice.extractor.reading.frameworks.records import Relay
from thrice.extractor.services.mounts import Mounts
from thrice.extractor.services.network import PARAMETER, LinkedCall, Network, is_test, owner_id
from thrice.extractor.services.paths import HOLE, join

_WRAPPER_DEPTH = 4
_CALLS_PER_WRAPPER = 4


def outbound(network: Network, mounts: Mounts) -> Iterator[LinkedCall]:
    calls = []
    for call in network.calls:
        base, prefix = mounts.base(call.client) or (None, "")
        if base is not None and base.is_client and call.protocol in ("http", base.protocol):
            if not call.framework:
                call = replace(call, framework=base.framework, protocol=base.protocol)
            is_whole = re.match(r"\w+://", call.url)
            calls.append(call if is_whole else replace(call, url=join(prefix, call.url)))
        elif call.framework:
            calls.append(call)
    relays: defaultdict[str, list[tuple[Module, Relay]]] = defaultdict(list)
    for module, wiring in network.files if calls else ():
        for relay in wiring.relays:
            if callee := network.symbol(module, relay.callee):
                relays[callee.id].append((module, relay))
    for _ in range(_WRAPPER_DEPTH):
        passed_on: list[LinkedCall] = []
        wrapped: defaultdict[str, int] = defaultdict(int)
        for call in calls:
            callers = relays.get(call.source, []) if PARAMETER in call.url else []
            wrapped[call.source] += bool(callers)
            if wrapped[call.source] > _CALLS_PER_WRAPPER:
                callers = []
            passed_on += [_from_caller(network, call, *caller) for caller in callers]
            # A wrapper's own call stands for its callers', unless all of those are tests.
            if all(is_test(module) and not is_test(call.module) for module, _ in callers):
                yield call
        calls = passed_on
    yield from calls


def _from_caller(network: Network, call: LinkedCall, module: Module, relay: Relay) -> LinkedCall:
    arguments = [network.text(module, argument) for argument in relay.arguments]
    return replace(
        call,
        module=module,
        line=relay.line,
        source=owner_id(module, relay.owner),
        method=network.text(module, relay.method) or _filled(call.method, arguments),
        url=_filled(call.url, arguments),
    )


def _filled(text: str, arguments: Sequence[str]) -> str:
    def argument(found: re.Match[str]) -> str:
        given = arguments[int(found[1])] if int(found[1]) < len(arguments) else HOLE
        # Joining the base URL put a slash before the parameter, whose text may bring its own.
        return given.removeprefix("/") if text.endswith("/", 0, found.start()) else given

    return re.sub(f"{PARAMETER}([0-9])", argument, text, count=4)
