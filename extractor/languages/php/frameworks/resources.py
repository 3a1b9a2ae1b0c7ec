"""The routes that Laravel's `resource` and `singleton` stand for."""

from __future__ import annotations

from thrice.extractor.languages.php.frameworks.inflection import singular
from thrice.extractor.languages.php.frameworks.values import later, named_class, options, strings
from thrice.extractor.native.core import Node
from thrice.extractor.reading.frameworks.calls import Invocation
from thrice.extractor.reading.frameworks.records import Text
from thrice.extractor.reading.frameworks.scan import Scan

NAMES = rb"(?:r|apiR)esources?|(?:s|apiS)ingletons?"

# Each action's methods, whether it is about one member, and how its path ends.
_ACTIONS = {
    "index": (("GET",), False, ""),
    "create": (("GET",), False, "/create"),
    "store": (("POST",), False, ""),
    "show": (("GET",), True, ""),
    "edit": (("GET",), True, "/edit"),
    "update": (("PUT", "PATCH"), True, ""),
    "destroy": (("DELETE",), True, ""),
}

_Settings = dict[str, list[Node]]


def routes(scan: Scan, call: Invocation) -> list[tuple[str, Text, str]]:
    """The method, the path and the action of each route."""
    if call.name.endswith("s"):
        controllers, given = options(scan, call.argument(0)), call.argument(1, "options")
    else:
        name, controller = call.argument(0, "name"), call.argument(1, "controller")
        controllers = {scan.literal(name) or "": controller} if controller else {}
        given = call.argument(2, "options")
    settings = {name: [value] for name, value in options(scan, given).items()}
    settings |= {name: it.arguments for name, it in later(scan, call).items()}
    is_single, found = "ingleton" in call.name, list[tuple[str, Text, str]]()
    actions = _chosen(scan, settings, is_single=is_single, is_api=call.name.startswith("api"))
    for resource, holder in controllers.items():
        for action in actions if resource else ():
            methods, is_member, ending = _ACTIONS[action]
            path = _path(scan, resource, settings, is_member=is_member and not is_single) + ending
            found += [(it, (path,), f"{named_class(scan, holder)}@{action}") for it in methods]
    return found


def _chosen(scan: Scan, settings: _Settings, *, is_single: bool, is_api: bool) -> list[str]:
    actions = list(_ACTIONS)
    if is_single:
        actions = ["show", "edit", "update"]
        if "creatable" in settings:
            actions += ["create", "store", "destroy"]
        elif "destroyable" in settings:
            actions.append("destroy")
    if "only" in settings:
        actions = [it for it in actions if it in strings(scan, *settings["only"])]
    elif is_api:
        actions = [it for it in actions if it not in ("create", "edit")]
    return [it for it in actions if it not in strings(scan, *settings.get("except", ()))]


def _path(scan: Scan, resource: str, settings: _Settings, *, is_member: bool) -> str:
    renamed = {
        name: scan.literal(value)
        for node in settings.get("parameters", ())
        for name, value in options(scan, node).items()
    }
    if len(pair := strings(scan, *settings.get("parameter", ()))) == 2:
        renamed[pair[0]] = pair[1]
    prefix, _, nested = resource.strip("/").rpartition("/")
    names = nested.split(".")
    is_shallow = "shallow" in settings and "false" not in map(scan.string, settings["shallow"])
    segments = [prefix]
    for name in names[-1:] if is_member and is_shallow else names:
        segments += (name, f"{{{(renamed.get(name) or singular(name)).replace('-', '_')}}}")
    return "/".join(segments if is_member else segments[:-1])
