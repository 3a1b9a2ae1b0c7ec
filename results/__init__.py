"""Records, the store that keeps them, and the graders that judge them."""
