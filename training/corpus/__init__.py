"""Labelled talk: its records, and the readers of each source."""
