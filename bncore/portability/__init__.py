"""A model as plain data, for an interpreter that can plan nothing itself."""

lazy from bncore.portability.portable import Portable, portable

__all__ = ["Portable", "portable"]
