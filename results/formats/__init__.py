"""Reading a tool's output as facts or diagnostics."""
