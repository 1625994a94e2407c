"""Algorithms on graphs alone; no probabilities."""
