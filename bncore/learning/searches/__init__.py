"""Ways to look for a graph. Each takes a `Search` and returns a set of parents per column."""
