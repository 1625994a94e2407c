"""Networks from data."""
