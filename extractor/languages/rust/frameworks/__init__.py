"""Routes, outbound calls and tables in Rust."""

# The slots of a function that attributes make routes of. One may describe it and another serve it.
HANDLER = "handler"
DOCUMENTED = "documented"
