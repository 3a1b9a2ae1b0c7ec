"""The `thrice` command: parse arguments, call one function, render."""
