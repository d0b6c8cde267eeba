"""Analyse text into what the store finds it by: search entries, and entities' aliases."""
