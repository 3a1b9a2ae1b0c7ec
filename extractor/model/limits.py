"""What bounds the work on one file. No limit is a time, so each trips alike on any machine."""

from typing import Final

SOURCE_BYTES: Final = 2 * 1024 * 1024
# How many more paths than it has files a repository's symbolic links may add.
SPARE_ALIASES: Final = 10_000
MANIFEST_BYTES: Final = 256 * 1024
# Git's own limit. With a lower one, files that git ignores would be read.
IGNORE_FILE_BYTES: Final = 100 * 1024 * 1024
# No path is longer, and the time to translate a rule grows with the square of its length.
IGNORE_RULE_BYTES: Final = 4096

# A file is minified when it is at least this large and its lines are this long on average.
MINIFIED_BYTES: Final = 16 * 1024
MINIFIED_LINE_BYTES: Final = 1000

# Longer function bodies are left out of a vendored file, and of a generated one of this size.
ABRIDGED_BODY_BYTES: Final = 1024
ABRIDGED_GENERATED_BYTES: Final = 16 * 1024

# A parse may take this many steps. A step is a progress report, which tree-sitter makes after a
# fixed amount of work, or a read of 4 KiB, which catches a scanner that looks far ahead many times.
PARSE_STEPS_BASE: Final = 20_000
PARSE_BYTES_PER_STEP: Final = 10
# How many times a file with syntax errors may be cut to be parsed again.
PARSE_PIECES: Final = 2000

# Walks from a node to its root, or along its siblings, would take too long past these.
TREE_DEPTH: Final = 2000
ERROR_WIDTH: Final = 20_000

SCOPE_DEPTH: Final = 200
EXPRESSION_DEPTH: Final = 60
# A depth must fit in a byte. A file that comes near the limit is linked twice.
LINK_DEPTH: Final = 240

# These two bound memory and skip nothing. Past the first, readings stay in the store until
# they are needed. Past the second, an estimate, linked files are unloaded.
DECODED_AT_ONCE_BYTES: Final = 128 * 1024 * 1024
LOADED_BYTES: Final = 368 * 1024 * 1024

# How many mounts deep a router may be, and how many prefixes it may be served under.
MOUNT_DEPTH: Final = 40
ROUTER_PREFIXES: Final = 64
# The things that one expression may be. With more, its uses are unresolved.
CANDIDATES: Final = 24
# A source that is too large to read for facts is still searched for a name, up to this size.
SEARCHED_BYTES: Final = 64 << 20
# How many turns of a loop a framework's reader is shown, and how many bytes it may read in all.
LOOP_TURNS: Final = 256
EXPLORED_BYTES: Final = 4 * 1024 * 1024
