"""The static site that `thrice report` writes."""
