"""Routes, outbound calls and tables: read from each file, then linked across files and services."""
