"""Plumbing that knows nothing of code graphs."""
