"""Each report as lines and tables, ready for the terminal or for Markdown."""
