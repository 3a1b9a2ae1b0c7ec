"""A trial of `thrice variance`: one agent, one question, and one way of offering the graph."""
