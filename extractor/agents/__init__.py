"""Offer the graph to coding agents: their files, and the hooks that they run."""
