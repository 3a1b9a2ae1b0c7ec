"""The gate: pin a baseline, then report only what a change introduced."""
