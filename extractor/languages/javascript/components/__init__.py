"""Vue and Svelte single-file components, read as the JavaScript that they stand for."""
