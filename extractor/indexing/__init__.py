"""The pipeline of `index`: read what the cache lacks, link, find, and write."""
