"""The generated part of the manual: commands, the keys of files, and JSON Schemas."""
