"""What goes with a target in a table: its rate by each column, and by a few together."""
