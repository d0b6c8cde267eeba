"""Answers from memory, and the read-time layer of the guard."""
