"""Beliefs from a network and findings."""
