"""The colours of all charts."""

BLUE = "#3b82f6"
AMBER = "#f59e0b"
GREY = "#94a3b8"
RED = "#ef4444"
SERIES = (BLUE, AMBER, "#10b981", "#ec4899", "#8b5cf6", "#64748b", RED, "#06b6d4")
