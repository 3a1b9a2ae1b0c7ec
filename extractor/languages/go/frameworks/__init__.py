"""Routes, outbound calls and tables in Go."""
