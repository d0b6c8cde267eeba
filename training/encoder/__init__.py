"""Trains the encoder."""
