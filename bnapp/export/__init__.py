"""Pages that open with no server: one file each, with its scripts inside."""
