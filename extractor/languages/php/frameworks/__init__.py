"""PHP's web frameworks, clients and ORMs."""
