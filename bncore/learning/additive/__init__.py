"""Additive nodes from data: which parents a target gets, in which bins, and with what effects."""
