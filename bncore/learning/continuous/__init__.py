"""Learning with continuous columns."""
