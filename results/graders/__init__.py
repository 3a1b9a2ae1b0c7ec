"""Judging stored sweeps. Nothing here needs Docker or Ray."""
