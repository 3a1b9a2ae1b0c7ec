"""Before an edit: the rules that govern it, what depends on it, and the verdict it would get."""
