"""One module for each command: it parses arguments, calls one function, and prints."""
