"""Fetching, converting and running pretrained models, and calling an LLM."""
