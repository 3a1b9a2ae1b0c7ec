"""What bounds the work on one file. No limit is a time, so each trips alike on any machine."""

from typing import Final

SOURCE_BYTES: Final = 2 * 1024 * 1024
MANIFEST_BYTES: Final = 256 * 1024

# A file is minified when it is at least this large and its lines are this long on average.
MINIFIED_BYTES: Final = 16 * 1024
MINIFIED_LINE_BYTES: Final = 1000

# Tree-sitter reports progress after a fixed number of steps, and the budget counts those reports.
PARSE_REPORTS_BASE: Final = 2000
PARSE_BYTES_PER_REPORT: Final = 10
# How many times a file with syntax errors may be cut to be parsed again.
PARSE_PIECES: Final = 2000

# Matches that the query may hold open at once. Each level of nesting can hold a few.
OPEN_MATCHES: Final = 256

SCOPE_DEPTH: Final = 200
EXPRESSION_DEPTH: Final = 60
LINK_DEPTH: Final = 120
