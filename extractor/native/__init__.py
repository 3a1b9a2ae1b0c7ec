"""The reader's inner loops, in C. docs/contributing/native-core.md says what belongs here."""
