"""The routes that a method and a URL come to."""

from __future__ import annotations

import re
from collections.abc import Sequence
from difflib import get_close_matches
from urllib.parse import unquote

from thrice.extractor.clusters.coverage import addressed
from thrice.extractor.clusters.members import Member
from thrice.extractor.model.errors import GraphError
from thrice.extractor.reading.frameworks.records import ANY
from thrice.extractor.services.matching import Offer, address_of, fit_of
from thrice.extractor.services.paths import HOLE

# As frameworks and people write them: {id}, <int:id>, :id.
_PARAMETER = re.compile(r"\{[^{}/]*\}|<[^<>/]*>|(?<=/):\w+")


def routes_for(members: Sequence[Member], method: str, url: str) -> list[Offer]:
    """The most specific that fit. There are several if the sources do not say which one wins."""
    named, path = addressed([it.service for it in members], url)
    request = [unquote(it) for it in address_of(_PARAMETER.sub(HOLE, path)).segments]
    offers = [
        Offer(member.service.name, route)
        for member in members
        for route in member.routes
        if not named or member.service.name in named
    ]
    fits = [(fit, it) for it in offers if (fit := _fit(request, it)) is not None]
    methods = (method, ANY, "GET") if method == "HEAD" else (method, ANY)
    ranked = [
        ((fit, not it.route.schema, it.route.method == method), it)
        for fit, it in fits
        if method == ANY or it.route.method in methods
    ]
    if ranked:
        top = max(rank for rank, _ in ranked)
        return [it for rank, it in ranked if rank == top]
    if fits:
        served = ", ".join(sorted({it.route.method for _, it in fits}))
        raise GraphError(f"{method} {url}: this path is served only for {served}. Ask for that.")
    paths = sorted({it.route.path for it in offers})
    near = get_close_matches("/" + "/".join(request).replace(HOLE, "{}"), paths)
    hint = f"The nearest are {', '.join(near)}." if near else "`thrice-graph routes` lists them."
    raise GraphError(f"{method} {url}: none of the {len(offers)} routes has this path. {hint}")


def _fit(request: list[str], offer: Offer) -> list[int] | None:
    """The scores of the segments, and then whether the path fits as it was written."""
    forms = [(request, 1)]
    if request and offer.route.framework == "rails":
        # Its routes take any format after a dot, and are listed without it.
        forms.append(([*request[:-1], re.sub(r"(?<=.)\.\w+$", "", request[-1])], 0))
    fits = ((fit_of(form, offer.route), is_whole) for form, is_whole in forms)
    return max(([*fit, is_whole] for fit, is_whole in fits if fit), default=None)
