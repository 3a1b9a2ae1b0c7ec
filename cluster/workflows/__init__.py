"""Several sweeps with one purpose, and the upkeep of a machine."""
