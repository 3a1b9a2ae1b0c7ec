"""Sweeps at rest, in a folder or a bucket."""
