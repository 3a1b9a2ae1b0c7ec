"""The `graph` subject: a tree-sitter code graph."""
