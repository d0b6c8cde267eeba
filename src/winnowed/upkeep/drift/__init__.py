"""Notice when what a brain is learning has changed."""
