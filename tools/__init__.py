"""Programs for those who work on thrice. They are not installed."""
