"""Follow a request from its route to the tables that it reaches."""
