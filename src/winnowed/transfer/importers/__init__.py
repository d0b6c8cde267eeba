"""Readers of chat files. Each format has a module, and all yield the same records."""
