"""The first process of a sandbox: it writes the repository, starts each run and measures it.

Its source is sent over standard input, so it needs nothing but Python 3.9 and its standard
library. It exits when that input closes, which is why a sandbox cannot outlive its job.
"""
