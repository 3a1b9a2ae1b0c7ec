"""What is stored, and the files that it is graded against. A check's payload is opaque here."""
