"""Python's web frameworks, clients and ORMs."""
