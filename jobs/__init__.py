"""One repository on one node: CPU leases, sandboxes and measurement."""
