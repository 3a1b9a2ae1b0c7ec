"""Routes, outbound calls and tables: linked across files, and followed to what they reach."""
