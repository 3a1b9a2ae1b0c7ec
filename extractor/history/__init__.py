"""Recorded snapshots of a repository, and questions about them."""
