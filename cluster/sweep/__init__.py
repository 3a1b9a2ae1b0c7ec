"""One sweep on the head node: plan, order, dispatch, collect and resume."""
