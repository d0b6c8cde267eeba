"""Data in and out: importers, export and backup."""
