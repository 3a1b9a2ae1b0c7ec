"""The prefixes with which a reader asks `linking/extended.py` about a type's extensions."""

from __future__ import annotations

from typing import Final

# A reader puts one of these before a type's name, and the resolver answers with a definition.
# The definition with the extension members that this file can see.
EXTENDED: Final = "=\0"
# The definition that other files attach their extension members to.
HOLDER: Final = "^\0"
# Each file's added bases are in one definition. These ask for the first, and for the next file's.
FIRST_LINK: Final = "+\0"
NEXT_LINK: Final = ">\0"

# A file exports its view of an extended type, and its link in that chain, under these prefixes.
VIEW: Final = "="
LINK: Final = "+"
