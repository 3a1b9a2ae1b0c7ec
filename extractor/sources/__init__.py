"""What a repository holds: its files, what is ignored, which are source, and its config."""
