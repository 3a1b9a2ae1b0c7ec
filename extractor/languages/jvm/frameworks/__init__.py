"""Routes, outbound calls and tables in Java and Kotlin."""
