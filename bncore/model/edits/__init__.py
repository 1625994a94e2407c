"""The methods of `Network` that return a changed copy, by what they change."""
