"""Edits, by what they change. Each takes a network and returns a new one.

`Network` has them as its methods. `families` has what they do to a single node.
"""
