"""Name a repository's architectures, and find what breaks their layer orders."""
