"""An entry's Python requirements: what it asks for, and the pins that answer it."""

import re
from collections.abc import Iterable, Mapping, Sequence

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

MEND = "`thrice corpus update --dependencies-only` writes the pins"

_OWN = re.compile(r"\.(?:\[([\w, .-]*)\])?")


def own_extras(text: str) -> list[str] | None:
    """The extras in `.` or `.[a,b]`, which stand for what the project declares. Otherwise None."""
    found = _OWN.fullmatch(text)
    return re.findall(r"[\w.-]+", found[1] or "") if found else None


def parsed(text: str) -> Requirement:
    try:
        requirement = Requirement(text)
    except InvalidRequirement:
        raise ValueError(f'"{text}" is not a requirement. Write it like attrs==25.3.0') from None
    if requirement.url:
        raise ValueError(f"{requirement.name} comes from a URL. Install it with a setup command")
    return requirement


def version_in(requirement: Requirement) -> str | None:
    """The one version that it allows, if it is a pin."""
    exact = [it.version for it in requirement.specifier if it.operator in ("==", "===")]
    return next((version for version in exact if "*" not in version), None)


def checked_pin(text: str) -> str:
    if not version_in(parsed(text)):
        raise ValueError(f'"{text}" is not pinned to one version. {MEND}')
    return text


def checked_wish(text: str) -> str:
    if own_extras(text) is None:
        parsed(text)
    return text


def require_met(wishes: Sequence[str], pins: Sequence[str] | None) -> None:
    if pins is None:
        raise ValueError(f"has requires, but no dependencies that pin them. {MEND}")
    releases = [(canonicalize_name(it.name), version_in(it) or "") for it in map(parsed, pins)]
    for wish in (parsed(text) for text in wishes if own_extras(text) is None):
        versions = [version for name, version in releases if name == canonicalize_name(wish.name)]
        if not wish.marker and not any(wish.specifier.filter(versions, prereleases=True)):
            raise ValueError(f'requires "{wish}", which none of its dependencies meets. {MEND}')


def applying(pins: Iterable[str], markers: Mapping[str, str]) -> tuple[str, ...]:
    """The pins for the Python that `markers` describes, in one spelling and order."""
    found = set()
    for pin in map(parsed, pins):
        if not pin.marker or pin.marker.evaluate(dict(markers)):
            extras = f"[{','.join(sorted(pin.extras))}]" if pin.extras else ""
            found.add(f"{canonicalize_name(pin.name)}{extras}=={version_in(pin)}")
    return tuple(sorted(found))
