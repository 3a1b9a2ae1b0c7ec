"""Writing the file that `ray up` launches a cluster from, and reaching that cluster."""
