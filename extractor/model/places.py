"""What each name in a file means, by its offset. Facts hold only lines, and a plan needs more.

These records are private, and are written beside the facts.
"""

from array import array
from collections.abc import Callable, Sequence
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


class Positions(Struct, frozen=True, array_like=True, gc=False):
    """Where a file's names stand, as packed C ints. No other file's facts depend on this."""

    # (line, term, role, owner) for each use.
    uses: bytes = b""
    # Where the reader knows them: the offset of each use's name, or -1; those of the names that
    # are locals; and (offset, definition) for each name that defines something.
    use_offsets: bytes = b""
    local_offsets: bytes = b""
    defining_offsets: bytes = b""

    def moved(self, move: Callable[[Sequence[int]], list[int]]) -> "Positions":
        """With other offsets."""
        defining = array("i", self.defining_offsets)
        defining[::2] = array("i", move(defining[::2]))
        uses, locals_ = (
            array("i", move(array("i", it))) for it in (self.use_offsets, self.local_offsets)
        )
        return Positions(self.uses, uses.tobytes(), locals_.tobytes(), defining.tobytes())


class Places(Struct, frozen=True, array_like=True, gc=False):
    # By term: the id of a symbol, a mark from above, or candidates. An absent one is not known.
    meanings: dict[int, str | Candidates] = {}
    # Each definition's id after the colon.
    paths: list[str] = []
