"""Subject files, and building a subject's image."""
