"""Questions about an answer: why it moved, what would move it, and what it rests on."""
