"""Reading a tool's output as facts."""
