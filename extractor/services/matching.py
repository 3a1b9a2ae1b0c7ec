"""Find the route that a call reaches. It needs only facts, so it serves clusters too."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Literal

from msgspec import Struct

from thrice.extractor.model.service_facts import Reason, RouteFact
from thrice.extractor.reading.frameworks.records import ANY
from thrice.extractor.services.paths import HOLE, SHOWN_HOLE

_ORIGIN = re.compile(r"(?:[\w\0]*:)?//([^/]*)")
_PRIVATE = re.compile(
    r"[^.]*|(?:0|10|127|192\.168|172\.(?:1[6-9]|2\d|3[01]))\.[\d.]*"
    r"|.*\.(?:local|localhost|internal|svc|lan|test)"
)
_PARAMETER = re.compile(r"\{[^{}]*\}")
_IGNORING_CASE = ("aspnet",)

# How well a segment fits, worst first.
_REST, _LOOSE, _PARAMETER_FIT, _MIXED, _SAME = range(5)


class Address(Struct, frozen=True):
    # In lower case, with its port if it has one. Empty if the URL is relative or does not say.
    host: str
    segments: tuple[str, ...]
    # Whether what comes before the segments is unknown, and so may hold more of the path.
    is_open: bool

    @property
    def name(self) -> str:
        return self.host.partition(":")[0]

    @property
    def is_public(self) -> bool:
        return not self.name.endswith(HOLE) and not _PRIVATE.fullmatch(self.name)


class Offer(Struct, frozen=True):
    service: str
    route: RouteFact


class Match(Struct, frozen=True):
    offer: Offer
    how: Literal["exact", "suffix"]


def address_of(url: str) -> Address:
    url = re.split(r"[?#]", url.replace(SHOWN_HOLE, HOLE), maxsplit=1)[0]
    if origin := _ORIGIN.match(url):
        host = origin[1].rpartition("@")[2].lower()
        path = url[origin.end() :]
        # In `https://example.com{?}` the hole is the path.
        if host.endswith(HOLE) and host[-2:-1].isalnum():
            return Address(host.rstrip(HOLE), _segments(path or HOLE), True)
        return Address("" if host[:1] == HOLE and "." not in host else host, _segments(path), False)
    rest = url.lstrip(HOLE)
    return Address("", _segments(rest), not url.startswith("/"))


def rpc_name(path: str) -> tuple[str, str]:
    """The package, and the service and method as every language's generated code spells them."""
    service, _, method = path.strip("/").rpartition("/")
    package, _, service = service.rpartition(".")
    return package, f"{service}/{method}".replace("_", "").lower()


def fit_of(request: Sequence[str], route: RouteFact) -> list[int] | None:
    """How well a whole path fits a route. Unlike a call in code, it need share no word with it."""
    served = _segments(_PARAMETER.sub(HOLE, route.path))
    if route.framework in _IGNORING_CASE:
        request, served = _folded(request), _folded(served)
    # Matching needs one shared literal segment, so the same word is put before both.
    return _fit(("/", *request), ("/", *served), route.catch_all)


class Matcher:
    def __init__(self, offers: Iterable[Offer]) -> None:
        # A call shares a literal segment with the route that it reaches, so these index them.
        self._by_word: defaultdict[tuple[str, str], list[tuple[Offer, tuple[str, ...]]]]
        self._by_word = defaultdict(list)
        for offer in offers:
            route = offer.route
            segments = _segments(_PARAMETER.sub(HOLE, route.path))
            words = dict.fromkeys(_folded(segments) or ("",))
            for word in words if route.protocol == "http" else [rpc_name(route.path)[1]]:
                self._by_word[route.protocol, word].append((offer, segments))

    def find(
        self, protocol: str, method: str, url: str, accepts: Callable[[Offer], bool]
    ) -> Match | Reason:
        """The most specific of the routes that fit, or why there is none."""
        if protocol == "http":
            address = address_of(url)
            words = [it.rstrip(HOLE) for it in address.segments if it.strip(HOLE)]
            if not words and (address.segments or address.is_open):
                return "dynamic_url"
            fits = self._by_path(address, words or [""])
        elif SHOWN_HOLE in url:
            return "dynamic_url"
        else:
            package, name = rpc_name(url)
            fits = [
                ((1,), offer)
                for offer, _ in self._by_word.get((protocol, name), ())
                if not package or rpc_name(offer.route.path)[0] in ("", package)
            ]
        fits = [(rank, offer) for rank, offer in fits if accepts(offer)]
        if not fits:
            return "no_route"
        methods = (method, ANY, "GET") if method == "HEAD" else (method, ANY)
        ranked = [
            ((rank, not offer.route.schema, offer.route.method == method), offer)
            for rank, offer in fits
            if method == ANY or offer.route.method in methods
        ]
        if not ranked:
            return "wrong_method"
        top = max(rank for rank, _ in ranked)
        best = [offer for rank, offer in ranked if rank == top]
        if len({_identity(offer) for offer in best}) > 1:
            return "ambiguous"
        return Match(best[0], "exact" if top[0][0] else "suffix")

    def _by_path(self, address: Address, words: list[str]) -> list[tuple[tuple[int, ...], Offer]]:
        fits = []
        listed = (self._by_word.get(("http", word), ()) for word in dict.fromkeys(_folded(words)))
        for offer, served in {id(it[0]): it for entries in listed for it in entries}.values():
            route, called = offer.route, address.segments
            if route.framework in _IGNORING_CASE:
                called, served = _folded(called), _folded(served)
            extra = len(served) - len(called)
            if (scores := _fit(called, served, route.catch_all)) is not None:
                fits.append(((1, *scores), offer))
            elif extra > 0 and address.is_open:
                # An unknown base URL is fixed text, so it hides no parameter.
                scores = _fit(called, served[extra:], False)
                is_sure = scores and scores[0] == _SAME and not _fills_in(called, served[extra:])
                if scores and is_sure and HOLE not in "".join(served[:extra]):
                    fits.append(((0, *scores), offer))
            elif extra < 0 and route.partial:
                scores = _fit(called[-extra:], served, False)
                if scores and scores[0] == _SAME:
                    fits.append(((0, *scores), offer))
        return fits


def _fills_in(called: Sequence[str], served: Sequence[str]) -> bool:
    """Whether fixed text meets a parameter. Below an unknown base, another server is likelier."""
    return any(HOLE not in one and other == HOLE for one, other in zip(called, served, strict=True))


def _identity(offer: Offer) -> tuple[str, str, str]:
    route = offer.route
    shape = _PARAMETER.sub("", route.path).rstrip("/")
    return offer.service, route.method, shape if route.protocol == "http" else ""


def _folded(segments: Sequence[str]) -> tuple[str, ...]:
    return tuple(map(str.lower, segments))


def _segments(path: str) -> tuple[str, ...]:
    return tuple(segment for segment in path.split("/") if segment not in ("", "."))


def _fit(called: Sequence[str], served: Sequence[str], catch_all: bool) -> list[int] | None:
    rest = 0
    if catch_all and served and served[-1] == HOLE and len(called) >= len(served):
        served = served[:-1]
        rest = len(called) - len(served)
    if len(called) - rest != len(served):
        return None
    scores = []
    for position, (one, other) in enumerate(zip(called, served, strict=False), 1):
        score = _score(one, other, position == len(called))
        if score is None:
            return None
        scores.append(score)
    shares_a_word = not called or _SAME in scores or _LOOSE in scores
    return scores + [_REST] * rest if shares_a_word else None


def _score(called: str, served: str, is_last: bool) -> int | None:
    if HOLE not in served:
        if called == served:
            return _SAME
        # A hole straight after the last word is usually a query string.
        return _LOOSE if is_last and called.rstrip(HOLE) == served else None
    if served == HOLE:
        return _PARAMETER_FIT
    before, after = served.partition(HOLE)[0], served.rpartition(HOLE)[2]
    fits = called.startswith(before) and called.endswith(after)
    return _MIXED if fits and len(called) > len(before) + len(after) else None
