"""JAX-RS: resources, their methods and locators, and where the application is served."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable

from thrice.extractor.languages.jvm.frameworks.adapter import VERBS, element
from thrice.extractor.languages.jvm.frameworks.types import is_abstract, member_of
from thrice.extractor.native.core import Node
from thrice.extractor.reading.frameworks.calls import Invocation
from thrice.extractor.reading.frameworks.records import Router, Text
from thrice.extractor.reading.frameworks.scan import Scan
from thrice.extractor.reading.nodes import children_of
from thrice.extractor.reading.records import UNKNOWN

_SERVLETS = re.compile(r"ServletContainer|HttpServlet\w*Dispatcher|CXFNonSpringJaxrsServlet")


def read(scan: Scan) -> None:
    if scan.imports("javax.ws.rs", "jakarta.ws.rs"):
        _resources(scan)
    listing = list(scan.calls(b"packages"))
    for it, item in scan.annotations(b"ApplicationPath"):
        own = (one for one in listing if item.start_byte < one.node.start_byte < item.end_byte)
        path = scan.text(element(scan, it, "value"))
        scan.add_note("jaxrs", "application", it.word, path, *_packages(scan, own))
    for call in scan.calls(b"setUrlPattern|addServlet|addMapping|serve|ServletRegistrationBean"):
        _servlet(scan, call, listing)


def _resources(scan: Scan) -> None:
    marks = defaultdict[Node, dict[str, Invocation]](dict)
    for it, item in scan.annotations(rb"Path|HttpMethod|RegisterRestClient|[A-Z]{3,12}"):
        # Retrofit has annotations of the same names.
        if not scan.written(scan.term(it.word)).startswith("retrofit2"):
            marks[item][it.name] = it
    for item, own in marks.items():
        place = member_of(scan, item)
        if place is None:
            continue
        (holder, member), at = place, next(iter(own.values())).word
        paths = [scan.text(element(scan, own["Path"], "value"))] if "Path" in own else []
        if member:
            _method(scan, item, own, holder.term, member)
        elif "HttpMethod" in own:
            given = element(scan, own["HttpMethod"], "value")
            verb = scan.literal(given) or holder.name
            scan.add_note("jaxrs", "verb", at, holder.name, verb)
        elif paths:
            kind = "abstract" if is_abstract(scan, item) else "concrete"
            kind = "client" if "RegisterRestClient" in own else kind
            scan.add_note("jaxrs", "resource", at, kind, *paths, term=holder.term)


def _method(scan: Scan, item: Node, own: dict[str, Invocation], holder: int, member: str) -> None:
    """A method with a path and no verb is a locator: it returns a further resource."""
    verbs = [name for name in own if name.isupper()]
    at = own[next((it for it in verbs if it in VERBS), next(iter(own)))].word
    paths = [scan.text(element(scan, own["Path"], "value"))] if "Path" in own else []
    result = Router(term, "type") if (term := _class_given(scan, item)) else None
    texts = ((member,), (" ".join(verbs),), *paths)
    scan.add_note("jaxrs", "method", at, *texts, term=holder, router=result)


def _class_given(scan: Scan, method: Node) -> int:
    """`Users`, for a method that returns `Class<Users>`."""
    written = method.child_by_field_name("type")
    if written is None or not scan.string(written).startswith("Class<"):
        return UNKNOWN
    return scan.term((children_of(written.named_children[-1]) or [written])[-1])


def _packages(scan: Scan, calls: Iterable[Invocation]) -> list[Text]:
    """The packages in which Jersey is told to look for resources."""
    return [scan.text(it) for call in calls for it in call.arguments]


def _servlet(scan: Scan, call: Invocation, listing: list[Invocation]) -> None:
    """A call that maps the servlet of JAX-RS, or Dropwizard's, to a pattern."""
    whole = scan.outermost(call).node
    given = [call.receiver, *call.arguments] if call.receiver else call.arguments
    seen = " ".join(scan.string(it)[:300] for it in (whole, *map(scan.assigned, given)))
    if call.arguments and (_SERVLETS.search(seen) or "jersey().setUrlPattern" in seen):
        pattern = call.arguments[call.name in ("addServlet", "ServletRegistrationBean") and -1]
        if scan.call(pattern) is None or call.name != "addServlet":
            own = (it for it in listing if f"ServletContainer({scan.string(it.receiver)})" in seen)
            scan.add_note("jaxrs", "servlet", call.word, scan.text(pattern), *_packages(scan, own))
