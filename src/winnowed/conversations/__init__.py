"""A conversation's way in: its two atomic steps, its jobs, and the close of its session."""
