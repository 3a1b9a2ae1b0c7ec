"""What a framework's reader is given to find routes, calls and tables in one file."""
