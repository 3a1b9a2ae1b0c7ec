"""One folder per language. Each is found by being here."""
