"""Outside programs that add facts."""
