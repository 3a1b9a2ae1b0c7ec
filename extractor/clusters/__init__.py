"""Several services as one graph: which calls which, and what could not be told."""
