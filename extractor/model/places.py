"""What each name in a file means, by its offset. Facts hold only lines, and a plan needs more.

These records are private, and are written beside the facts.
"""

from typing import Final

from msgspec import Struct

# A name that is known to be a library's, or a parameter's.
ELSEWHERE: Final = ""
# A name that is taken for a library's, without proof.
BEYOND: Final = "?"
# The key of a literal whose declared type was not seen to have it.
UNSEEN: Final = "!"


class Candidates(Struct, frozen=True, array_like=True, gc=False):
    ids: tuple[str, ...]
    # Whether the name means each of them in some build, and not just one of them.
    are_certain: bool


class Places(Struct, frozen=True, array_like=True, gc=False):
    # Packed C ints, with an entry for each use.
    offsets: bytes = b""
    terms: bytes = b""
    roles: bytes = b""
    # By term: the id of a symbol, a mark from above, or candidates. An absent one is not known.
    meanings: dict[int, str | Candidates] = {}
    # As in a reading. `paths` has each definition's id after the colon.
    local_offsets: bytes = b""
    defining_offsets: bytes = b""
    paths: list[str] = []
