"""Ray's mechanics: starting or joining it, submitting, shipping files, and watching nodes."""
