"""Routes, outbound calls and tables in JavaScript and TypeScript."""
