"""Plumbing that the layers above share."""
