"""Corpus files, and fetching and caching their sources."""
