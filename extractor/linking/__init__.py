"""Linking: from the readings of all files to facts, without touching the file system."""
