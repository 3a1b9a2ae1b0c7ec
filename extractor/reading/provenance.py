"""Tell the files that a repository's authors did not write. In doubt, a file is theirs."""

import re

_HEAD_BYTES = 4096
_COMMENTS = rb"(?s)(?:\s++|//[^\n]*+|/\*.*?(?:\*/|\Z)|<\?php)*+"
_GENERATED = (
    rb"(?s)@generated\b|<auto-?generated"
    rb"|(?:file|code) (?:is|was) (?:auto-?|automatically )generated"
    rb"|generated\b.{0,200}\bdo not (?:edit|modify)|\bdo not (?:edit|modify)\b.{0,80}generated"
)
# A shop has a folder of `vendors`, and a server one of `deps`, so those count only in some places.
_VENDORED = re.compile(
    r"/(?:(?i:third[-_]?party|3rd[-_]?party)|bower_components|wwwroot/lib|vendor/(?:assets|javascript)"
    r"|(?:assets|static|public)/(?:[^/]+/){0,2}vendors?)/"
    r"|\A/(?:vendor|deps/[^/]+|(?:ios/|macos/)?Pods|Carthage)/"
)


def is_vendored(path: str) -> bool:
    return _VENDORED.search(f"/{path}") is not None


def is_generated(source: bytes) -> bool:
    """Whether the comments that come before any code say so."""
    head = source[:_HEAD_BYTES].lower()
    comments = re.match(_COMMENTS, head) if b"generated" in head else None
    return comments is not None and re.search(_GENERATED, comments[0]) is not None
