"""The head node: start or join Ray, schedule, retry, resume, collect."""
