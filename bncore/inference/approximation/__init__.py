"""Beliefs without exact inference. `methods.approximate` is the way in."""
