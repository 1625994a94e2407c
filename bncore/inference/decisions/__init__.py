"""Influence diagrams: what to do, and what is worth finding out."""
