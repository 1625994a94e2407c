"""The immutable network and its tables."""
