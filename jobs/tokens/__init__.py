"""The job of `thrice tokens`: what a subject's answers cost, against reading the source."""
