"""The Drivers page."""
