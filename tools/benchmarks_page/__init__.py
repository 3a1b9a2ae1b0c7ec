"""The publisher of docs/benchmarks.md and of the README's pictures."""
